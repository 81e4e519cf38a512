package source

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier/espalier/internal/date"
)

// IsTable reports a file that is read as a table when it is named as a source.
func IsTable(name string) bool {
	return slices.Contains([]string{
		".csv", ".tsv", ".tab", ".txt", ".xlsx", ".jsonl", ".ndjson", ".json", ".parquet",
	}, strings.ToLower(path.Ext(name)))
}

// A table is read whole, since any row may belong to any picture.
type table struct {
	layout
	src  Source
	rows []record
	// onlyVectors marks the metadata of --vectors, whose rows add no pictures.
	onlyVectors bool
	vectorStamp uint64
	order       date.Order
}

type record struct {
	line   int
	cells  []string
	vector *Row
}

func (s *Scanner) scanTable(src Source, info os.FileInfo) error {
	e := entryOf(info.Name(), info)
	if formOf(e.name) == Parquet && s.holdsPictures(filepath.Dir(src.Location), e) {
		if s.firstSight(realPath(src.Location)) {
			s.Files = append(s.Files, File{
				Source: src.ID, Form: Parquet, Path: relative(src.Root, src.Location), Size: e.size, Stamp: e.stamp,
			})
		}
		return nil
	}
	read := s.reading[src.ID]
	if read == nil {
		read = func() (*table, error) { return readTable(src.Location, &s.Options) }
	}
	t, err := read()
	if err != nil {
		return err
	}
	t.src, s.tables = src, append(s.tables, t)
	s.Listing.Vectors = s.Listing.Vectors || t.roles[roleVector] >= 0
	s.TextUnknown = s.TextUnknown || len(t.rows) == 0
	return nil
}

func readTable(location string, o *Options) (t *table, err error) {
	switch strings.ToLower(path.Ext(location)) {
	case ".parquet":
		t, err = readParquet(location, o)
	case ".xlsx":
		t, err = readWorkbook(location, o)
	default:
		var text string
		if text, err = readText(location, o.Encoding); err == nil {
			t, err = parseText(text, strings.Contains(strings.ToLower(path.Ext(location)), "json"), o)
		}
	}
	if err == nil {
		err = t.parseVectors()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return t, nil
}

// headerReach is how many rows of title may stand above a header.
const headerReach = 20

var errNoPathColumn = errors.New("no column names the pictures: give the header a column called path or filename, or name one with --key")

// findHeader makes a table of rows, among the first of which is the header.
func findHeader(rows []record, o *Options) (*table, error) {
	rows = slices.DeleteFunc(rows, func(r record) bool { return filled(r.cells) == 0 })
	problem := errNoPathColumn
	var best *table
	for i, row := range rows[:min(len(rows), headerReach)] {
		if slices.ContainsFunc(row.cells, func(cell string) bool { return isMedia(strings.TrimSpace(cell)) }) {
			break // the data has begun
		}
		l, err := newLayout(row.cells, o)
		if err != nil {
			if filled(row.cells) > 1 || errors.Is(problem, errNoPathColumn) {
				problem = err
			}
			continue
		}
		// A column of file names, whatever it is called, is better than one of ids.
		if i+1 < len(rows) && o.Columns["path"] == "" && (o.Key == "" || slices.Contains(joinModes, o.Key)) &&
			!isMedia(l.cell(rows[i+1].cells, rolePath)) {
			named := slices.IndexFunc(rows[i+1].cells, func(cell string) bool {
				return isMedia(strings.TrimSpace(cell)) && !strings.Contains(cell, "://")
			})
			if named >= 0 && named < len(l.header) && !slices.Contains(l.roles[roleTitle:rolePicture], named) &&
				(filled(row.cells) > 1 || filled(rows[i+1].cells) == 1) {
				l.roles[rolePath] = named
			}
		}
		// "Photo" alone on a line may be a title: a wider header below it wins.
		if l.roles[rolePath] >= 0 &&
			(best == nil || filled(row.cells) > filled(best.header) && (l.known() > best.known() || filled(best.header) == 1)) {
			best = &table{layout: l, rows: rows[i+1:]}
		}
	}
	if best == nil {
		return nil, problem
	}
	return best, nil
}

func (l *layout) known() (n int) {
	for _, at := range l.roles[:rolePicture] {
		if at >= 0 {
			n++
		}
	}
	return n
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// parseVectors reads a vector column that is text. A column of that name which
// holds something else is an ordinary one.
func (t *table) parseVectors() error {
	sure := slices.ContainsFunc(t.rows, func(r record) bool { return r.vector != nil })
	for i := 0; t.roles[roleVector] >= 0 && i < len(t.rows); i++ {
		numbers := strings.FieldsFunc(t.cell(t.rows[i].cells, roleVector), func(r rune) bool {
			return strings.ContainsRune("[], \n"+several, r)
		})
		var vector []float32
		for _, number := range numbers {
			x, err := strconv.ParseFloat(number, 32)
			if (err != nil || len(numbers) < 2) && !sure {
				t.roles[roleVector] = -1
				return nil
			} else if err != nil {
				return fmt.Errorf("line %d: %q in the vector is not a number", t.rows[i].line, number)
			}
			vector = append(vector, float32(x))
		}
		if vector != nil {
			t.rows[i].vector, t.rows[i].cells[t.roles[roleVector]], sure = &Row{Vector: vector}, "", true
		}
	}
	if !sure {
		t.roles[roleVector] = -1
	}
	return nil
}

var dateOrders = map[string]date.Order{"dmy": date.DayFirst, "mdy": date.MonthFirst}

// dateOrder decides how the table writes a date such as 04/05/2019: as the user
// says, or as any of its rows proves.
func (t *table) dateOrder(o *Options) (order date.Order, err error) {
	order = dateOrders[o.DateOrder]
	if order != date.Unknown || t.roles[roleDate] < 0 {
		return order, nil
	}
	for _, row := range t.rows {
		cell := t.cell(row.cells, roleDate)
		if len(cell) < 5 || !strings.ContainsAny(cell[:3], "/.- ") {
			continue
		}
		if proved := date.OrderOf(cell); proved != date.Unknown && order != date.Unknown && proved != order {
			return order, fmt.Errorf("%s: line %d: %q has its day and month the other way round from the rows above",
				t.src.Location, row.line, cell)
		} else if proved != date.Unknown {
			order = proved
		} else if _, problem := date.Parse(cell); err == nil && errors.Is(problem, date.ErrAmbiguous) {
			err = fmt.Errorf("%s: line %d: %q %w: pass --date-order dmy or mdy", t.src.Location, row.line, cell, date.ErrAmbiguous)
		}
	}
	if order != date.Unknown {
		err = nil
	}
	return order, err
}

// name returns what a row calls its picture.
func (t *table) name(row int) string {
	name := t.cell(t.rows[row].cells, rolePath)
	if strings.HasPrefix(name, "file://") {
		if address, err := url.Parse(name); err == nil {
			return address.Path
		}
	}
	return strings.ReplaceAll(name, `\`, "/")
}

// row turns a record into what it says.
func (t *table) row(r record) *Row {
	row := cmp.Or(r.vector, new(Row))
	row.Meta = t.metadata(r.cells, t.order)
	return row
}
