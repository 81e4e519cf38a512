package build

import (
	"bytes"
	"image"
	"image/jpeg"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/features/descriptor"
	"github.com/espalier/espalier/index/internal/disk"
	"github.com/espalier/espalier/index/internal/segment"
	"github.com/espalier/espalier/internal/blockfile"
)

// mend returns the rows of a generation without its damage. A file with a damaged row is
// written anew from the parts that can be read, to be extracted again. So if its source
// is away, its pictures stay, and lack only what the damage took. A row is lost only
// with its key or its name.
func (b *builder) mend(released []segment.Ref) (mended []segment.Ref, err error) {
	if err := disk.Mkdir(b.shelf.Dir); err != nil {
		return nil, err
	}
	out := &shelver{builder: b, limit: maxRows}
	defer out.finish() //nolint:errcheck // after a failure; the call below reports
	blank := b.blankRow(released)
	for _, file := range b.filesOf(released) {
		refs := file.refs
		if !file.whole {
			refs, err = out.addUnsettled(refs, func(s *segment.Segment, row int) segment.Row { return salvageRow(s, row, &blank) })
		}
		if err != nil {
			return nil, err
		}
		mended = append(mended, refs...)
	}
	return mended, out.finish()
}

// A survivor is the rows of one file that can still be told to be its own.
type survivor struct {
	key   uint64
	refs  []segment.Ref
	whole bool
}

func (b *builder) filesOf(released []segment.Ref) (files []survivor) {
	afterLoss := false
	for _, ref := range released {
		var key segment.Key
		named := readable(func() {
			s, row := b.shelf.At(ref)
			key = s.Keys.At(row)
			s.Name(row)
		})
		if !named {
			afterLoss = true
			b.lostRows++
			continue
		}
		if len(files) == 0 || files[len(files)-1].key != key.File {
			files = append(files, survivor{key: key.File, whole: key.First})
		} else if afterLoss {
			files[len(files)-1].whole = false
		}
		afterLoss = false
		file := &files[len(files)-1]
		file.refs = append(file.refs, ref)
		file.whole = file.whole && (!b.damaged[ref.Segment] || b.stock.intact(ref))
	}
	for i := range files {
		files[i].whole = files[i].whole && b.shelf.Key(files[i].refs[len(files[i].refs)-1]).Last
	}
	return files
}

// readable runs read, and reports whether it met no damage.
func readable(read func()) bool {
	return blockfile.Guard(func() error {
		read()
		return nil
	}) == nil
}

// blankRow returns what stands in for the parts of a row that are lost. A blank fingerprint
// makes it a copy of nothing but its own bytes.
func (b *builder) blankRow(released []segment.Ref) segment.Row {
	const side = 8
	var thumb bytes.Buffer
	_ = jpeg.Encode(&thumb, image.NewGray(image.Rect(0, 0, side, side)), nil) // a buffer takes any write
	blank := segment.Row{Thumb: thumb.Bytes(), Look: make([]byte, len(descriptor.Descriptor{}))}
	blank.Record.Decoded = segment.Decoded{Kind: features.Photo, Width: side, Height: side}
	if b.next.Recipe.Pixels.Described() {
		return blank
	}
	// A vector must be as long as the others.
	blank.Look = nil
	for i := 0; i < len(released) && blank.Look == nil; i++ {
		readable(func() {
			if s, row := b.shelf.At(released[i]); s.Keys.At(row).State == segment.Picture {
				blank.Look = make([]byte, len(s.Looks.At(row)))
			}
		})
	}
	if blank.Look == nil && b.old != nil {
		if fitted, err := b.old.Space(); err == nil && fitted != nil {
			blank.Look = segment.Quantise(make([]float32, fitted.Inputs))
		}
	}
	return blank
}

// salvageRow returns a row whose key and name can be read, with blanks for what cannot.
func salvageRow(s *segment.Segment, at int, blank *segment.Row) segment.Row {
	var row segment.Row
	if readable(func() { row = s.Row(at) }) {
		return row
	}
	row = *blank
	row.Key = s.Keys.At(at)
	row.Record.Path, row.Record.Member = s.Name(at)
	readable(func() { row.Record = *s.Record(at) })
	if row.Key.State != segment.Picture {
		return segment.Row{Key: row.Key, Record: row.Record}
	}
	readable(func() { row.Look = s.Looks.At(at) })
	readable(func() {
		row.Thumb = s.Thumbs.At(at)
		row.Fingerprint = s.Fingerprints.At(at) // without its thumbnail it could confirm no copy
	})
	readable(func() {
		text := s.Gist(at)
		row.Gist = text.Own
		row.PageGist = text.Page
	})
	row.Record.Damaged = true
	row.Record.Warning = "the index lost a part of this picture, and will read it again once its file can be reached"
	// Both hashes change, so that all that is made of the blanks is made again later.
	row.Key.Text++
	row.Key.Look = uint32(xxh3.Hash(slices.Concat(row.Look, row.Thumb)))
	return row
}

// warnOfLosses says what a repair could not read again, once it has taken effect.
func (b *builder) warnOfLosses(live []segment.Ref) {
	waiting := 0
	for _, ref := range live {
		if s, row := b.shelf.At(ref); s.Awaits(row) {
			waiting++
		}
	}
	if waiting > 0 {
		b.warnf("%d damaged pictures cannot be read again just now: they stay, with their ids, and the first build "+
			"that can reach their files mends them", waiting)
	}
	if lost := min(b.lostRows, b.report.Removed); lost > 0 {
		b.warnf("%d pictures cannot be read again just now, and the damage took their names: the first build "+
			"that can reach their files brings them back, with their ids", lost)
	}
}
