package build

import (
	"bytes"
	"image"
	"image/jpeg"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/features/descriptor"
	"github.com/espalier/espalier/index/internal/source"
	"github.com/espalier/espalier/index/internal/store/segment"
	"github.com/espalier/espalier/internal/blockfile"
	"github.com/espalier/espalier/internal/disk"
)

// A mender makes a generation's rows whole again, as far as that can be done without
// their files.
type mender struct {
	*builder
	damagedSegments map[uint32]*segment.Damaged // of the damaged segments that can be opened at all
	// pictures has a hash of each identity in the ledger, which vouches for unchecked keys.
	pictures map[uint64]bool
	blank    segment.Row
}

// mend returns the rows of a generation without its damage. A file with a damaged row is
// written anew from the parts that can be read, to be extracted again. So if its source
// is away, its pictures stay, and lack only what the damage took. A row is lost only if
// the very bytes of its key or its name are.
func (b *builder) mend(released []segment.Ref) (mended []segment.Ref, err error) {
	if err := disk.Mkdir(b.segments.Dir); err != nil {
		return nil, err
	}
	m := &mender{builder: b, damagedSegments: map[uint32]*segment.Damaged{}, pictures: map[uint64]bool{}, blank: b.blankRow(released)}
	for number := range b.damaged {
		if damaged, err := segment.OpenDamaged(b.segments.Path(number), b.next.Recipe); err == nil {
			defer damaged.Close()
			m.damagedSegments[number] = damaged
		}
	}
	for _, p := range b.ledger.Identities {
		m.pictures[source.Mix(p.Place, p.Content, uint64(p.Source))] = true
	}
	out := &segmentWriter{builder: b, limit: maxRows}
	defer out.finish() //nolint:errcheck // after a failure; the call below reports
	for _, file := range m.filesOf(released) {
		refs := file.refs
		if !file.whole || !file.ended {
			refs, err = out.addUnsettled(refs, m.salvageRow)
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
	key  uint64
	refs []segment.Ref
	// whole is set if they are undamaged and none is missing before the last, and ended if none is after.
	whole, ended bool
}

func (m *mender) filesOf(released []segment.Ref) (files []survivor) {
	afterLoss := false
	for _, ref := range released {
		key, known := m.keyOf(ref)
		if !known {
			afterLoss = true
			m.lostRows++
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
		file.whole = file.whole && (!m.damaged[ref.Segment] || m.pool.intact(ref))
		file.ended = key.Last
	}
	return files
}

// keyOf returns a row's key, if that and the row's name are sure to be right.
func (m *mender) keyOf(ref segment.Ref) (key segment.Key, known bool) {
	if !m.damaged[ref.Segment] {
		return m.segments.Key(ref), true
	}
	damaged := m.damagedSegments[ref.Segment]
	if damaged == nil {
		return key, false
	}
	var within, member string
	readFrom := func(s *segment.Segment) bool {
		return readable(func() {
			key = s.Keys.At(int(ref.Row))
			within, member = s.Name(int(ref.Row))
		})
	}
	if readFrom(damaged.Segment) {
		return key, true
	}
	if !readFrom(damaged.Unchecked) {
		return key, false
	}
	key.State = segment.Picture
	key.File = (&source.File{Source: key.Source, Path: within}).Key()
	inLedger := m.pictures[source.Mix(key.Place, source.Mix(key.Content, uint64(key.Frame)), uint64(key.Source))]
	return key, inLedger && key.Place == segment.Place(within, member, key.Frame)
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
	blank := segment.Row{Thumb: thumb.Bytes(), Features: make([]byte, len(descriptor.Descriptor{}))}
	blank.Record.Decoded = segment.Decoded{Kind: features.Photo, Width: side, Height: side}
	if b.next.Recipe.Pixels.UsesDescriptor() {
		return blank
	}
	// A vector must be as long as the others.
	blank.Features = nil
	for i := 0; i < len(released) && blank.Features == nil; i++ {
		readable(func() {
			if s, row := b.segments.At(released[i]); s.Keys.At(row).State == segment.Picture {
				blank.Features = make([]byte, len(s.Features.At(row)))
			}
		})
	}
	if blank.Features == nil && b.old != nil {
		if fitted, err := b.old.Space(); err == nil && fitted != nil {
			blank.Features = segment.Quantise(make([]float32, fitted.Inputs))
		}
	}
	return blank
}

// salvageRow returns a row whose key is known, with blanks for what cannot be read.
func (m *mender) salvageRow(ref segment.Ref) (row segment.Row, recipe segment.Recipe) {
	if !m.damaged[ref.Segment] {
		return m.storedRow(ref)
	}
	s := m.damagedSegments[ref.Segment]
	at := int(ref.Row)
	if readable(func() { row = s.Row(at) }) {
		return row, s.Recipe
	}
	row = m.blank
	row.Key, _ = m.keyOf(ref)
	row.Record.Path, row.Record.Member = s.Unchecked.Name(at)
	readable(func() { row.Record = *s.Record(at) })
	if row.Key.State != segment.Picture {
		return segment.Row{Key: row.Key, Record: row.Record}, s.Recipe
	}
	readable(func() { row.Features = s.Features.At(at) })
	readable(func() {
		row.Thumb = s.Thumbs.At(at)
		row.Fingerprint = s.Fingerprints.At(at) // without its thumbnail it could confirm no copy
	})
	readable(func() {
		text := s.Text(at)
		row.Text = text.Own
		row.PageText = text.Page
	})
	row.Record.Damaged = true
	row.Record.Warning = "the index lost a part of this picture, and will read it again once its file can be reached"
	// Both hashes change, so that all that is made of the blanks is made again later.
	row.Key.Text++
	row.Key.Features = uint32(xxh3.Hash(slices.Concat(row.Features, row.Thumb)))
	return row, s.Recipe
}

// warnOfLosses says what a repair could not read again, once it has taken effect.
func (b *builder) warnOfLosses(live []segment.Ref) {
	waiting := 0
	for _, ref := range live {
		if s, row := b.segments.At(ref); s.Awaits(row) {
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
