package build

import (
	"context"
	"errors"
	"os"
	"reflect"
	"slices"

	"github.com/espalier/espalier/index/internal/source"
	"github.com/espalier/espalier/index/internal/store/manifest"
	"github.com/espalier/espalier/index/internal/store/segment"
)

// sampleSize is how many files, or members of one, decide whether a source has moved.
const sampleSize = 16

// movedTo reports whether a new source is one that has vanished, moved: most of a sample
// of the old one's pictures are there, byte for byte. Names and sizes prove nothing, as
// every camera counts from IMG_0001.
func (b *builder) movedTo(ctx context.Context, old, named manifest.Source) bool {
	own := b.filesWithPictures(old.ID)
	there := source.Source{ID: old.ID, Location: string(named.Location), Root: string(named.Root)}
	reader := source.NewReader([]source.Source{there}, source.Options(b.next.Settings.Reading), nil)
	defer reader.Close()
	found := 0
	tries := min(len(own), sampleSize)
	for i := range tries {
		if b.hasFile(ctx, reader, there, own[i*len(own)/tries]) {
			found++
		}
	}
	return 2*found > tries
}

func (b *builder) filesWithPictures(id uint32) (own []run) {
	if b.bySource == nil {
		b.bySource = map[uint32][]run{}
		for _, r := range b.pool.files {
			if b.hasPictures(b.pool.at(r)) {
				id := b.segments.Key(b.pool.rows[r.start]).Source
				b.bySource[id] = append(b.bySource[id], r)
			}
		}
	}
	own = b.bySource[id]
	slices.SortFunc(own, func(x, y run) int { return int(x.start) - int(y.start) })
	return own
}

var errSampled = errors.New("the sample is complete")

// hasFile reports whether a file has the same pictures in another source.
func (b *builder) hasFile(ctx context.Context, reader *source.Reader, there source.Source, r run) bool {
	contents := map[uint64]bool{}
	for _, ref := range b.pool.at(r) {
		if key := b.segments.Key(ref); key.State == segment.Picture {
			contents[key.Content] = true
		}
	}
	s, row := b.segments.At(b.pool.rows[r.start])
	within, _ := s.Name(row)
	info, err := os.Stat(there.Locate(within))
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	f := &source.File{Source: there.ID, Form: source.FormOf(within), Path: within, Size: info.Size()}
	if f.Form == source.Plain {
		it := source.Item{File: f, Size: f.Size}
		release, err := reader.Load(ctx, &it)
		defer release()
		return err == nil && contents[it.Content()]
	}
	found := 0
	tries := 0
	_ = reader.Expand(ctx, f, func(it source.Item) error { // what could be read decides
		if it.Skip != "" {
			return nil
		}
		if contents[it.Content()] {
			found++
		}
		if tries++; tries == sampleSize {
			return errSampled
		}
		return nil
	})
	return 2*found > tries
}

// followTables finds the tables that have moved, among those that bring no pictures of
// their own to be known by. It reports whether any has, and so the listing is out of date.
func (b *builder) followTables(listing *source.Listing, current *manifest.Manifest) (moved bool) {
	for _, old := range current.Sources {
		if !listing.UnreadTables[old.ID] || !hasVanished(old) {
			continue
		}
		at := slices.IndexFunc(b.next.Sources, func(named manifest.Source) bool {
			return b.added[named.ID] && moveKey(old) == moveKey(named) && b.saysTheSame(listing, old.ID, named.ID)
		})
		if at < 0 {
			continue
		}
		named := b.next.Sources[at]
		delete(b.added, named.ID)
		b.next.Sources = slices.Delete(b.next.Sources, at, at+1)
		named.ID = old.ID
		b.next.Sources[slices.IndexFunc(b.next.Sources, func(s manifest.Source) bool { return s.ID == old.ID })] = named
		moved = true
	}
	return moved
}

// saysTheSame reports whether a new table gives most of a sample of pictures the very
// text that an old one gave them.
func (b *builder) saysTheSame(listing *source.Listing, old, named uint32) bool {
	same := 0
	tries := 0
	for i := 0; i < len(listing.Files) && tries < sampleSize; i++ {
		r, had := b.pool.files[listing.Files[i].Key()]
		if !had {
			continue
		}
		memories := b.memories(r, map[uint32]bool{old: true})
		described := listing.Describe(listing.Files[i], nil)
		for member, memory := range memories {
			if memory.Texts == nil {
				continue
			}
			tries++
			if slices.ContainsFunc(described.TableTexts(member), func(text source.TableText) bool {
				// Adding nothing is enough: an index may not have kept a table's text apart from the rest.
				remembered := memory.Texts[0].Meta
				return text.Table == named && reflect.DeepEqual(text.Meta.Over(remembered), remembered.Over(remembered))
			}) {
				same++
			}
		}
	}
	return 2*same > tries
}
