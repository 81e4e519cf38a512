package source

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/espalier/espalier/internal/half"
)

// A parquetFile is a table that is read a few rows at a time.
type parquetFile struct {
	layout
	file    *os.File
	parquet *parquet.File
	types   []parquet.Type
	picture int // the column of pictures' bytes, or -1
}

// guard turns the library's panics on damaged files into errors.
func guard(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("it is damaged: %v", r)
	}
}

func openParquet(location string, o *Options) (_ *parquetFile, err error) {
	t := &parquetFile{picture: -1}
	if t.file, err = os.Open(location); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			t.close()
		}
	}()
	defer guard(&err)
	info, err := t.file.Stat()
	if err != nil {
		return nil, err
	}
	if t.parquet, err = parquet.OpenFile(t.file, info.Size(), parquet.SkipBloomFilters(true),
		parquet.SkipPageIndex(true)); err != nil {
		return nil, fmt.Errorf("it is not a whole Parquet file: %w", err)
	}
	var header []string
	for i, path := range t.parquet.Schema().Columns() {
		leaf, _ := t.parquet.Schema().Lookup(path...)
		name := strings.Join(slices.DeleteFunc(slices.Clone(path), func(part string) bool {
			return len(path) > 2 && (part == "list" || part == "element" || part == "item")
		}), ".")
		kind, asked := leaf.Node.Type(), o.Columns["picture"]
		if kind.Kind() == parquet.ByteArray && kind.LogicalType() == nil {
			if bare(path[0]) == bare(asked) ||
				asked == "" && t.picture < 0 && (path[len(path)-1] == "bytes" || slices.Contains(usualNames[rolePicture], bare(name))) {
				t.picture = i
			}
			if t.picture == i {
				name = "" // so that it takes no other role
			}
		}
		header = append(header, name)
		t.types = append(t.types, kind)
	}
	rest := *o
	rest.Columns = maps.Clone(o.Columns)
	delete(rest.Columns, "picture")
	if t.layout, err = newLayout(header, &rest); err != nil {
		return nil, err
	}
	if at := t.roles[roleVector]; at >= 0 && !isFloat(t.types[at]) {
		t.roles[roleVector] = -1
	}
	return t, nil
}

func isFloat(t parquet.Type) bool {
	return t.Kind() == parquet.Float || t.Kind() == parquet.Double || t.Kind() == parquet.FixedLenByteArray && t.Length() == 2
}

func (t *parquetFile) close() { _ = t.file.Close() }

// each visits the rows from first on, numbered from 1, with their pictures' bytes.
func (t *parquetFile) each(first int64, visit func(r record, picture []byte) error) (err error) {
	defer guard(&err)
	number := int64(0)
	for _, group := range t.parquet.RowGroups() {
		if number+group.NumRows() <= first {
			number += group.NumRows()
			continue
		}
		rows, batch := group.Rows(), make([]parquet.Row, 16)
		for err == nil {
			var n int
			n, err = rows.ReadRows(batch)
			for _, row := range batch[:n] {
				number++
				if number <= first {
					continue
				}
				if stop := visit(t.record(row, int(number))); stop != nil {
					return errors.Join(stop, rows.Close())
				}
			}
		}
		_ = rows.Close()
		if !errors.Is(err, io.EOF) {
			return err
		}
		err = nil
	}
	return nil
}

func (t *parquetFile) record(row parquet.Row, number int) (r record, picture []byte) {
	r = record{line: number, cells: make([]string, len(t.header))}
	for _, value := range row {
		switch column := value.Column(); {
		case value.IsNull():
		case column == t.picture:
			picture = slices.Clone(value.ByteArray())
		case column == t.roles[roleVector]:
			if r.vector == nil {
				r.vector = new(Row)
			}
			r.vector.Vector = append(r.vector.Vector, floatOf(value))
		case r.cells[column] == "":
			r.cells[column] = textOf(value, t.types[column])
		case len(r.cells[column]) < 2048: // a long list is data, not text
			r.cells[column] += several + textOf(value, t.types[column])
		}
	}
	return r, picture
}

func floatOf(v parquet.Value) float32 {
	switch v.Kind() {
	case parquet.Float:
		return v.Float()
	case parquet.Double:
		return float32(v.Double())
	}
	return half.To(binary.LittleEndian.Uint16(v.ByteArray()))
}

func textOf(v parquet.Value, t parquet.Type) string {
	switch name := t.String(); {
	case name == "DATE":
		return time.Unix(int64(v.Int32())*86400, 0).UTC().Format(time.DateOnly)
	case strings.HasPrefix(name, "TIMESTAMP"):
		when := time.Unix(0, v.Int64())
		if strings.Contains(name, "MILLIS") {
			when = time.UnixMilli(v.Int64())
		} else if strings.Contains(name, "MICROS") {
			when = time.UnixMicro(v.Int64())
		}
		return when.UTC().Format("2006-01-02T15:04:05")
	case v.Kind() == parquet.Double:
		return strconv.FormatFloat(v.Double(), 'f', -1, 64)
	case v.Kind() == parquet.ByteArray && !utf8.Valid(v.ByteArray()):
		return ""
	}
	return v.String()
}

func readParquet(location string, o *Options) (*table, error) {
	file, err := openParquet(location, o)
	if err != nil {
		return nil, err
	}
	defer file.close()
	if file.roles[rolePath] < 0 {
		return nil, errNoPathColumn
	}
	t := &table{layout: file.layout}
	return t, file.each(0, func(r record, _ []byte) error {
		t.rows = append(t.rows, r)
		return nil
	})
}

// expandParquet gives the pictures that a Parquet file holds. A row's number is
// its member name, after which comes the file name that the row gives, if any.
func (r *Reader) expandParquet(local string, f *File, emit func(Item) error) error {
	t, err := openParquet(local, &r.Options)
	if err != nil {
		return err
	}
	defer t.close()
	if t.picture < 0 {
		return nil
	}
	return t.each(0, func(row record, picture []byte) error {
		it := Item{File: f, Member: strconv.Itoa(row.line), Offset: int64(row.line - 1), Size: int64(len(picture)), Data: picture}
		if name := t.cell(row.cells, rolePath); name != "" {
			it.Member += "/" + name
		}
		it.Row.Meta = t.metadata(row.cells, dateOrders[r.DateOrder])
		if row.vector != nil {
			it.Row.Vector = row.vector.Vector
		}
		if f.Extra != nil && f.Row != nil {
			it.Row.VectorFile, it.Row.VectorRow = f.Row.VectorFile, f.Row.VectorRow+row.line-1
		}
		if picture == nil {
			it.Skip = "the row has no picture"
		}
		return emit(it)
	})
}
