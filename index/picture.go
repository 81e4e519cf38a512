package index

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"sort"
	"strconv"
	"strings"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/index/internal/gist"
	"github.com/espalier/espalier/index/internal/segment"
	"github.com/espalier/espalier/index/internal/source"
)

// id spells a picture's id. The letter keeps spreadsheets from taking it for a number.
func (v *view) id(position int) string {
	return "p" + strconv.FormatUint(v.Identities.At(position).ID, 36)
}

func (v *view) find(id string) (position int, err error) {
	if wanted, err := strconv.ParseUint(strings.TrimPrefix(id, "p"), 36, 64); err == nil && id[0] == 'p' {
		if at, found := sort.Find(v.Len(),
			func(i int) int { return cmp.Compare(wanted, v.Identities.At(int(v.ByID.At(i))).ID) }); found {
			return int(v.ByID.At(at)), nil
		}
	}
	return 0, errorf(ErrNotFound, "there is no picture %q in this index", id)
}

// about is answer for a query on one picture.
func about[T any](x *Index, id string, query func(v *view, position int) (T, error)) (T, error) {
	return answer(x, func(v *view) (result T, err error) {
		position, err := v.find(id)
		if err != nil {
			return result, err
		}
		return query(v, position)
	})
}

func (v *view) record(position int) *segment.Record {
	return v.Shelf.Record(v.Entries.At(position).Ref)
}

func (v *view) gist(position int) gist.Item {
	s, row := v.Shelf.At(v.Entries.At(position).Ref)
	return s.Gist(row)
}

// location is a picture's path or URL. A member follows its container after a "#".
func (v *view) location(src uint32, r *segment.Record) string {
	if strings.Contains(r.Member, "://") && !strings.HasSuffix(strings.ToLower(r.Path), ".parquet") {
		return r.Member
	}
	if r.Member != "" {
		return v.sources[src].Locate(r.Path) + "#" + r.Member
	}
	return v.sources[src].Locate(r.Path)
}

func nameOf(r *segment.Record) string {
	if strings.Contains(r.Member, "://") {
		address, _, _ := strings.Cut(r.Member, "?")
		return path.Base(address)
	}
	return path.Base(cmp.Or(r.Member, r.Path))
}

func (v *view) item(position int) Item { return v.itemOf(position, v.record(position)) }

func (v *view) itemOf(position int, r *segment.Record) Item {
	meta := r.Meta()
	key := v.Shelf.Key(v.Entries.At(position).Ref)
	it := Item{
		ID: v.id(position), Source: v.location(key.Source, r), Node: "root", Branch: []string{}, Label: v.label(0),
		Title: cmp.Or(meta.Title, meta.Alt), Caption: meta.Caption, Tags: append([]string{}, meta.Tags...), Taken: meta.Taken,
		Width: r.Width, Height: r.Height,
		Name: nameOf(r), Kind: string(r.Kind), MachineTags: r.MachineTags, Frame: int(key.Frame), Time: r.Time,
	}
	for _, node := range v.shape().Path(position)[1:] {
		it.Node = nodeID(v.Nodes.At(node))
		it.Label = v.label(node)
		it.Branch = append(it.Branch, it.Node)
	}
	if stack := v.StackOf.At(position); stack > 0 {
		it.Stack = len(v.stack(int(stack - 1)))
	}
	return it
}

func (v *view) detail(position int) Detail {
	r := v.record(position)
	src := v.sources[v.Identities.At(position).Source]
	meta := r.Meta()
	d := Detail{
		Item: v.itemOf(position, r), Path: path.Join(r.Path, r.Member), Format: r.Format, Bytes: r.Size, Alt: meta.Alt,
		Camera: meta.Camera, GPS: meta.GPS,
		Fields: append([]features.Field{}, meta.Fields...), Companions: r.Companions, Page: r.Page, PageTitle: r.PageTitle,
		Context:  r.Context,
		Concepts: append([]string{}, gist.Concepts(v.gist(position))...), Warning: strings.Trim(r.Warning+"; "+r.OuterWarning, "; "),
	}
	if r.Page != "" && !strings.Contains(r.Page, "://") {
		d.Page = src.Locate(r.Page)
	}
	for _, node := range v.shape().Path(position) {
		d.Trail = append(d.Trail, v.crumb(node))
		d.Position = position - int(v.Nodes.At(node).Start)
	}
	return d
}

// Item returns all that is known of a picture.
func (x *Index) Item(id string) (Detail, error) {
	return about(x, id, func(v *view, position int) (Detail, error) {
		d := v.detail(position)
		if _, _, err := v.local(position); err != nil {
			d.Unavailable = err.Error()
		}
		vocabulary, err := v.Vocabulary()
		if err == nil && len(d.Concepts) == 0 && d.Context != "" { // with no knowledge base, the collection's own terms
			terms := vocabulary.Terms(v.gist(position))
			for _, term := range terms[:min(len(terms), 10)] {
				d.Concepts = append(d.Concepts, term.Text)
			}
		}
		return d, err
	})
}

// Thumb returns a picture's thumbnail, a JPEG. A side above 0 may shrink it further.
func (x *Index) Thumb(ctx context.Context, id string, side int) ([]byte, error) {
	return about(x, id, func(v *view, position int) ([]byte, error) {
		s, row := v.Shelf.At(v.Entries.At(position).Ref)
		if side <= 0 || side >= s.Recipe.Pixels.ThumbSize || len(s.Thumbs.At(row)) < 3000 {
			return bytes.Clone(s.Thumbs.At(row)), nil
		}
		return x.decoder().Render(ctx, features.Input{Data: bytes.Clone(s.Thumbs.At(row))}, 0, 0, side)
	})
}

// local returns the file that holds a picture.
func (v *view) local(position int) (location string, info fs.FileInfo, err error) {
	r := v.record(position)
	key := v.Shelf.Key(v.Entries.At(position).Ref)
	location = v.sources[key.Source].Locate(r.Path)
	for prefix, folder := range v.x.opts.Mounts {
		if rest, found := strings.CutPrefix(location, strings.TrimSuffix(prefix, "/")+"/"); found {
			location = source.Source{Root: folder}.Locate(path.Clean("/" + rest)[1:])
		}
	}
	if source.IsRemote(location) {
		return "", nil, errorf(ErrUnreachable,
			"the original is in object storage: mount the bucket as a folder and serve with --mount")
	}
	if info, err = os.Stat(location); err != nil {
		return "", nil, errorf(ErrUnreachable, "the original cannot be reached (%v): its drive may be away, or the file moved",
			errors.Unwrap(err))
	} else if !info.Mode().IsRegular() {
		return "", nil, errorf(ErrUnreachable, "the original is no longer a file")
	}
	return location, info, nil
}

func (v *view) original(ctx context.Context, position int) (Original, error) {
	location, info, err := v.local(position)
	if err != nil {
		return Original{}, err
	}
	r := v.record(position)
	o := Original{Name: nameOf(r), Format: r.Format, Size: r.Size, ModTime: info.ModTime()}
	if r.Member == "" {
		o.Size = info.Size()
	}
	if o.ReadSeekCloser, err = source.Open(ctx, location, r.Member, r.Offset, r.Size, &v.Manifest.Settings.Reading); err != nil {
		return Original{}, errorf(ErrUnreachable, "the original cannot be read: %v", err)
	}
	// An archive that was written again has other bytes at the old offset.
	head := make([]byte, features.SniffBytes)
	n, _ := io.ReadFull(o, head)
	format, _ := features.Sniff(head[:n])
	if _, err := o.Seek(0, io.SeekStart); err != nil || format == "" {
		return Original{}, errors.Join(errorf(ErrUnreachable, "the original has changed: run `espalier build`"), o.Close())
	}
	if o.Format != "raw" {
		o.Format = format
	}
	return o, nil
}

// Original opens a picture's own bytes.
func (x *Index) Original(ctx context.Context, id string) (Original, error) {
	return about(x, id, func(v *view, position int) (Original, error) { return v.original(ctx, position) })
}

// Preview returns a picture as an upright JPEG without metadata that fits a square
// of side pixels, whatever its format.
func (x *Index) Preview(ctx context.Context, id string, side int) ([]byte, error) {
	if side < 1 || side > 8192 {
		return nil, errorf(ErrInvalid, "the size must be from 1 to 8,192")
	}
	return about(x, id, func(v *view, position int) ([]byte, error) {
		o, err := v.original(ctx, position)
		if err != nil {
			return nil, err
		}
		defer o.Close()
		it := v.item(position)
		in := features.Input{Name: o.Name}
		limit := int64(source.MaxFileBytes)
		if file, plain := o.ReadSeekCloser.(*os.File); plain && it.Kind == string(features.Video) {
			in.Path, limit = file.Name(), features.SniffBytes
		}
		if in.Data, err = io.ReadAll(io.LimitReader(o, limit)); err == nil {
			in.Data, err = x.decoder().Render(ctx, in, it.Frame, it.Time, side)
		}
		if err != nil && ctx.Err() == nil {
			return nil, errorf(ErrUnreachable, "the original cannot be shown: %v", err)
		}
		return in.Data, err
	})
}
