package index

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/espalier/espalier/index/internal/generation"
	"github.com/espalier/espalier/internal/npy"
)

// selected returns the positions of a selection, in tree order.
func (v *view) selected(ctx context.Context, s Selection) (positions []uint32, err error) {
	for _, id := range s.IDs {
		position, err := v.find(id)
		if err != nil {
			return nil, err
		}
		positions = append(positions, uint32(position))
	}
	if len(s.IDs)+len(s.Nodes) == 0 {
		s.Nodes = []string{s.Query.In}
	}
	for _, node := range s.Nodes {
		s.Query.In, s.Query.Sort = node, "tree"
		hits, list, err := v.list(ctx, s.Query)
		if err != nil {
			return nil, err
		}
		for at := range list.len() {
			positions = append(positions, uint32(hits.at(list.at(at))))
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions), nil
}

// each visits positions until the context ends.
func each(ctx context.Context, positions []uint32, visit func(position int) error) error {
	for _, position := range positions {
		if err := cmp.Or(visit(int(position)), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// Each visits the pictures of a selection, in tree order.
func (x *Index) Each(ctx context.Context, s Selection, visit func(Detail) error) error {
	_, err := answer(x, func(v *view) (any, error) {
		positions, err := v.selected(ctx, s)
		return nil, cmp.Or(err, each(ctx, positions, func(position int) error { return visit(v.detail(position)) }))
	})
	return err
}

var writers = map[string]func(v *view, ctx context.Context, w io.Writer, positions []uint32) error{
	"jsonl": (*view).writeLines, "csv": (*view).writeCSV, "parquet": (*view).writeParquet,
	"npy": (*view).writeVectors, "paths": (*view).writePaths, "zip": (*view).writeZip,
}

// Export writes a selection in tree order, and returns the number of pictures.
// The format is "jsonl", "csv", "parquet", "paths", "npy" (the tree's vectors) or
// "zip" (the originals). Nothing is written if the request is wrong.
func (x *Index) Export(ctx context.Context, w io.Writer, format string, s Selection) (int, error) {
	write := writers[format]
	if write == nil {
		return 0, errorf(ErrInvalid, "the format %q is not known", format)
	}
	return answer(x, func(v *view) (int, error) {
		positions, err := v.selected(ctx, s)
		if err != nil {
			return 0, err
		}
		out := bufio.NewWriterSize(w, 1<<16)
		return len(positions), cmp.Or(write(v, ctx, out, positions), out.Flush())
	})
}

func (v *view) writeLines(ctx context.Context, w io.Writer, positions []uint32) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return each(ctx, positions, func(position int) error { return encoder.Encode(v.detail(position)) })
}

func (v *view) writePaths(ctx context.Context, w io.Writer, positions []uint32) error {
	return each(ctx, positions, func(position int) error {
		_, err := io.WriteString(w, v.item(position).Source+"\n")
		return err
	})
}

func (v *view) writeVectors(ctx context.Context, w io.Writer, positions []uint32) error {
	array := npy.NewWriter[float32](w, len(positions), v.Meta.Dims)
	row := make([]float32, v.Meta.Dims)
	err := each(ctx, positions, func(position int) error { return array.Write(v.Rows(position, position+1).Row(0, row)) })
	return cmp.Or(err, array.Close())
}

// asText keeps a spreadsheet from running a cell as a formula.
func asText(cell string) string {
	if trimmed := strings.TrimLeft(cell, " \n"); trimmed != "" && strings.ContainsRune("=+-@\t\r", rune(trimmed[0])) {
		return "'" + cell
	}
	return cell
}

func (v *view) writeCSV(ctx context.Context, w io.Writer, positions []uint32) error {
	header := strings.Fields("id source node branch title caption tags taken width height label machine_tags camera")
	columns := v.Meta.Fields[len(generation.OwnFields):]
	for _, name := range columns {
		if slices.Contains(header, name) {
			name += " (column)"
		}
		header = append(header, asText(name))
	}
	out := csv.NewWriter(w)
	_ = out.Write(header) // Error reports it
	err := each(ctx, positions, func(position int) error {
		d := v.detail(position)
		cells := append(make([]string, 0, len(header)), d.ID, d.Source, d.Node, strings.Join(d.Branch, "/"),
			d.Title, d.Caption, strings.Join(d.Tags, "; "),
			d.Taken, strconv.Itoa(d.Width), strconv.Itoa(d.Height), d.Label, strings.Join(d.MachineTags, "; "), d.Camera)
		own := len(cells)
		cells = cells[:len(header)]
		for _, f := range d.Fields {
			if at := slices.Index(columns, generation.FieldName(f.Name)); at >= 0 {
				cells[own+at] = strings.TrimPrefix(cells[own+at]+"; "+f.Value, "; ")
			}
		}
		for i := range cells {
			cells[i] = asText(cells[i])
		}
		return out.Write(cells)
	})
	out.Flush()
	return cmp.Or(err, out.Error())
}

func (v *view) writeParquet(ctx context.Context, w io.Writer, positions []uint32) error {
	type field struct {
		Name  string `parquet:"name"`
		Value string `parquet:"value"`
	}
	type row struct {
		ID          string   `parquet:"id"`
		Source      string   `parquet:"source"`
		Node        string   `parquet:"node"`
		Branch      []string `parquet:"branch,list"`
		Title       string   `parquet:"title"`
		Caption     string   `parquet:"caption"`
		Tags        []string `parquet:"tags,list"`
		Taken       string   `parquet:"taken"`
		Width       int32    `parquet:"width"`
		Height      int32    `parquet:"height"`
		Label       string   `parquet:"label"`
		MachineTags []string `parquet:"machine_tags,list"`
		Camera      string   `parquet:"camera"`
		Fields      []field  `parquet:"fields,list"`
	}
	out := parquet.NewGenericWriter[row](w, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(100_000))
	err := each(ctx, positions, func(position int) error {
		d := v.detail(position)
		r := row{
			d.ID, strings.ToValidUTF8(d.Source, "\uFFFD"), d.Node, d.Branch, d.Title, d.Caption, d.Tags, d.Taken,
			int32(d.Width), int32(d.Height), d.Label, d.MachineTags, d.Camera, nil,
		}
		for _, f := range d.Fields {
			r.Fields = append(r.Fields, field(f))
		}
		_, err := out.Write([]row{r})
		return err
	})
	return errors.Join(err, out.Close())
}
