package arrange

import (
	"cmp"
	"slices"
	"sort"

	"github.com/espalier/espalier/index/internal/generation"
	"github.com/espalier/espalier/index/internal/segment"
	"github.com/espalier/espalier/index/internal/source"
	"github.com/espalier/espalier/internal/blockfile"
)

// likenesses are the ways in which a picture can be one that the old generation
// had, from the surest: untouched, moved, renamed, and edited in place.
var likenesses = []func(*generation.Identity) uint64{
	func(p *generation.Identity) uint64 { return source.Mix(p.Place, p.Content, uint64(p.Source)) },
	func(p *generation.Identity) uint64 { return source.Mix(p.Place, p.Content) },
	func(p *generation.Identity) uint64 { return source.Mix(p.Content, uint64(p.Name)) },
	func(p *generation.Identity) uint64 { return p.Content },
	func(p *generation.Identity) uint64 { return source.Mix(p.Place, uint64(p.Source)) },
}

// identify lists the pictures, and gives each its old id or a new one.
func (a *arranger) identify() (c Changes) {
	var old []generation.Identity
	var byID []uint32
	if a.Old != nil {
		// Ids are minted from places, so most come back even if these are lost.
		_ = blockfile.Guard(func() error {
			old = a.Old.Identities.All()
			byID = a.Old.ByID.All()
			a.retired = slices.Clone(a.Old.RetiredIDs.All())
			return nil
		})
		a.Salvage = a.Salvage || len(old) != a.Old.Len()
	}
	a.items = make([]item, 0, len(a.Live))
	for _, ref := range a.Live {
		if key := a.Shelf.Key(ref); key.State == segment.Picture {
			a.items = append(a.items, item{was: -1, newText: true, newLook: true, Entry: generation.Entry{Ref: ref},
				Identity: generation.Identity{
					Place: key.Place, Content: source.Mix(key.Content, uint64(key.Frame)), Text: key.Text, Look: key.Look,
					Name: key.Name, Source: key.Source,
				}})
		} else if key.State != segment.Marker {
			a.skips = append(a.skips, ref)
		}
	}
	a.match(old)
	var fresh []*item
	for i := range a.items {
		it := &a.items[i]
		if it.was < 0 {
			fresh = append(fresh, it)
			continue
		}
		was := &old[it.was]
		if it.Place != was.Place || it.Source != was.Source {
			c.Moved++
		} else if it.Text != was.Text || it.Look != was.Look || it.Content != was.Content {
			c.Updated++
		}
		it.ID = was.ID
		it.newText = it.Text != was.Text || a.Salvage
		it.newLook = it.Look != was.Look || it.Content != was.Content || a.Salvage
	}
	for _, position := range a.gone {
		a.retired = append(a.retired, old[position].ID)
	}
	slices.Sort(a.retired)
	a.mint(fresh, old, byID)
	a.sortByID()
	c.Items = len(a.items)
	c.Added = len(fresh)
	c.Removed = len(a.gone)
	return c
}

// match sets was, and lists the old positions that no picture took.
func (a *arranger) match(old []generation.Identity) {
	taken := make([]bool, len(old))
	next := make([]int32, len(old))
	if a.reuses() { // nearly all still have the very same row, which needs no hashing
		positions := map[uint32][]int32{}
		for position, e := range a.Old.Entries.All() {
			rows := positions[e.Segment]
			if int(e.Row) >= len(rows) {
				rows = append(rows, make([]int32, 2*int(e.Row)+1-len(rows))...)
				positions[e.Segment] = rows
			}
			rows[e.Row] = int32(position) + 1
		}
		for i := range a.items {
			if it, rows := &a.items[i], positions[a.items[i].Segment]; int(it.Row) < len(rows) && rows[it.Row] > 0 {
				it.was, taken[rows[it.Row]-1] = rows[it.Row]-1, true
			}
		}
	}
	for position, found := range taken {
		if !found {
			a.gone = append(a.gone, uint32(position))
		}
	}
	for _, likeness := range likenesses {
		first := make(map[uint64]int32, len(a.gone)) // the head of a chain of equals, counting from 1
		for _, position := range a.gone {
			key := likeness(&old[position])
			next[position], first[key] = first[key], int32(position)+1
		}
		for i := 0; i < len(a.items) && len(first) > 0; i++ {
			if it := &a.items[i]; it.was < 0 {
				if key := likeness(&it.Identity); first[key] > 0 {
					it.was = first[key] - 1
					first[key], taken[it.was] = next[it.was], true
				}
			}
		}
		a.gone = slices.DeleteFunc(a.gone, func(position uint32) bool { return taken[position] })
	}
}

// mint gives each new picture the hash of its place, or the next hash that no
// picture has ever had.
func (a *arranger) mint(fresh []*item, old []generation.Identity, byID []uint32) {
	used := func(id uint64) bool {
		_, retired := slices.BinarySearch(a.retired, id)
		_, living := sort.Find(len(byID), func(i int) int { return cmp.Compare(id, old[byID[i]].ID) })
		return retired || living
	}
	slices.SortStableFunc(fresh, func(x, y *item) int {
		return cmp.Or(cmp.Compare(x.Place, y.Place), cmp.Compare(x.Content, y.Content))
	})
	for i, it := range fresh {
		it.ID = it.Place
		if i > 0 && fresh[i-1].Place == it.Place { // in another source
			it.ID = source.Mix(fresh[i-1].ID)
		}
		for used(it.ID) {
			it.ID = source.Mix(it.ID)
		}
	}
}

// sortByID puts the items in an order that does not depend on how they were
// extracted. It sorts small keys, then moves each large item once.
func (a *arranger) sortByID() {
	order := make([][2]uint64, len(a.items))
	for i := range order {
		order[i] = [2]uint64{a.items[i].ID, uint64(i)}
	}
	slices.SortFunc(order, func(x, y [2]uint64) int { return cmp.Compare(x[0], y[0]) })
	for start := range order {
		held, to := a.items[start], start
		for from := int(order[to][1]); from != start; from = int(order[to][1]) {
			a.items[to], order[to][1], to = a.items[from], uint64(to), from
		}
		a.items[to], order[to][1] = held, uint64(to)
	}
}
