package arrange

import (
	"cmp"
	"context"
	"slices"

	"github.com/espalier/espalier/index/internal/stack"
	"github.com/espalier/espalier/internal/blockfile"
)

// findStacks keeps the old stacks, and looks for copies among the new pictures.
func (a *arranger) findStacks(ctx context.Context) error {
	a.Progress("Finding copies", 0, 0)
	order := make([]uint32, 0, len(a.items)) // the known pictures, then the new
	known := 0
	for _, isNew := range []bool{false, true} {
		known = len(order)
		for i := range a.items {
			if (a.items[i].newLook || !a.keepsStacks()) == isNew {
				order = append(order, uint32(i))
			}
		}
	}
	signatures := make([]stack.Signature, len(order))
	leaders := make([]uint32, len(order))
	firstOf := map[uint32]uint32{}
	for at, i := range order {
		signatures[at], leaders[at] = a.items[i].signature, uint32(at)
		if at >= known {
			continue
		}
		if number := a.Old.StackOf.At(int(a.items[i].was)); number > 0 {
			if _, met := firstOf[number]; !met {
				firstOf[number] = uint32(at)
			}
			leaders[at] = firstOf[number]
		}
	}
	err := stack.Find(ctx, signatures, leaders, known, a.Threads, func(at int) stack.Picture {
		it := &a.items[order[at]]
		s, row := a.Shelf.At(it.Ref)
		return stack.Picture{
			Content: it.Content, Fingerprint: &s.Fingerprints.Slice(row, row+1)[0], Thumb: func() []byte { return s.Thumbs.At(row) },
		}
	})
	members := map[uint32][]uint32{}
	for at, leader := range leaders {
		if uint32(at) != leader {
			members[leader] = append(members[leader], order[at])
		}
	}
	a.isCopy = make([]bool, len(a.items))
	for leader, others := range members {
		copies := a.bestFirst(append(others, order[leader]))
		for _, i := range copies[1:] {
			a.isCopy[i] = true
		}
		a.stacks = append(a.stacks, copies)
	}
	slices.SortFunc(a.stacks, func(x, y []uint32) int { return cmp.Or(len(y)-len(x), cmp.Compare(x[0], y[0])) })
	return err
}

// bestFirst orders copies by pixels, then by bytes.
func (a *arranger) bestFirst(copies []uint32) []uint32 {
	if !slices.ContainsFunc(copies, func(i uint32) bool { return a.items[i].newLook || !a.keepsStacks() }) {
		// An old stack keeps its order, which spares reading its records.
		if number := a.Old.StackOf.At(int(a.items[copies[0]].was)); number > 0 {
			rank := map[uint32]int{}
			for at, position := range blockfile.Cast[uint32](a.Old.Stacks.At(int(number - 1))) {
				rank[position] = at
			}
			slices.SortFunc(copies, func(x, y uint32) int { return rank[uint32(a.items[x].was)] - rank[uint32(a.items[y].was)] })
			return copies
		}
	}
	sizes := make(map[uint32][2]int64, len(copies))
	for _, i := range copies {
		r := a.Shelf.Record(a.items[i].Ref)
		sizes[i] = [2]int64{int64(r.Width) * int64(r.Height), r.Size}
	}
	slices.SortFunc(copies, func(x, y uint32) int {
		return cmp.Or(cmp.Compare(sizes[y][0], sizes[x][0]), cmp.Compare(sizes[y][1], sizes[x][1]), cmp.Compare(x, y))
	})
	return copies
}
