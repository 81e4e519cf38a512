package build

import (
	"maps"
	"slices"

	"github.com/espalier/espalier/index/internal/source"
	"github.com/espalier/espalier/index/internal/store/segment"
)

// unreadTables are those that cannot be read just now, and whose text the index remembers.
type unreadTables struct {
	ids  map[uint32]bool
	hash uint64 // of the ids
}

func (b *builder) unreadOf(listing *source.Listing) (unread unreadTables) {
	if b.Prune {
		return unread
	}
	unread.ids = listing.UnreadTables
	for _, id := range slices.Sorted(maps.Keys(unread.ids)) {
		unread.hash = source.Mix(unread.hash, uint64(id))
	}
	return unread
}

// stamp returns the stamp of text that is partly remembered. It is no scan's stamp,
// so the text is made again once any of the tables is back, forgotten or pruned.
func (u unreadTables) stamp(f *source.File) uint64 { return source.Mix(f.TextStamp, u.hash) }

// sameText reports whether a file's old rows have the text that new ones would.
func (u unreadTables) sameText(old segment.Key, f *source.File) bool {
	// Vectors are given to a Parquet file as a whole, so it waits for them as a whole.
	awaitsVectors := f.Form == source.Parquet && u.ids[source.VectorTables]
	return old.TextStamp == f.TextStamp || len(u.ids) > 0 && old.TextStamp == u.stamp(f) || awaitsVectors
}

// memories returns, by member, what a file's rows have from tables that cannot be read now.
func (b *builder) memories(r run, unread map[uint32]bool) map[string]source.Memory {
	memories := map[string]source.Memory{}
	for _, ref := range b.pool.at(r) {
		s, row := b.segments.At(ref)
		if s.Keys.At(row).State != segment.Picture {
			continue
		}
		record := s.Record(row)
		var memory source.Memory
		for _, share := range record.TableShares(s.Recipe, unread) {
			memory.Texts = append(memory.Texts, source.TableText{Table: share.Table, Meta: *share.Meta})
		}
		if s.Recipe.Pixels.OwnVectors {
			memory.Vector = s.Recipe.Pixels.Numbers(s.Features.At(row))
		}
		if memory.Texts != nil || memory.Vector != nil {
			memories[record.Member] = memory
		}
	}
	return memories
}
