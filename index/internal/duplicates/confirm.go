package duplicates

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/espalier/espalier/internal/blockfile"
	"github.com/espalier/espalier/internal/parallel"
)

const (
	// maxRefusals is the number of originals that may differ from a picture's before
	// it gives up. Each of a thousand forms is a candidate for all the others.
	maxRefusals = 3
	// maxWitnesses bounds the pictures of a stack that a newcomer must match.
	maxWitnesses = 4
)

// A pile is what decides whether two stacks may become one. Likeness does not carry
// over: a small copy can match two forms that differ, and a stripped one two shots.
type pile struct {
	// witnesses are its sharpest pictures, which show the most that could differ.
	witnesses []uint32
	taken     string
}

// confirm joins the candidates whose originals agree.
func (f *finder) confirm(ctx context.Context) error {
	var seekers []uint32
	for n, list := range f.candidates {
		if len(list) > 0 {
			seekers = append(seekers, uint32(f.Known+n))
		}
	}
	if len(seekers) == 0 {
		return nil
	}
	piles := f.piles(seekers)
	var wanted []int
	for _, p := range piles {
		for _, i := range p.witnesses {
			wanted = append(wanted, int(i))
		}
	}
	slices.Sort(wanted)
	if err := f.Collection.Prepare(ctx, wanted); err != nil {
		return err
	}
	families := f.families(seekers)
	j := newJudge(ctx, f)
	// A family is joined in order, on one core. So that a large one does not hold
	// the others up, most of its verdicts are reached beforehand, on all of them.
	all := slices.Concat(families...)
	done := 0
	err := parallel.Ordered(ctx, j.threads, 4*j.threads,
		func(_ context.Context, emit func(uint32) error) (err error) {
			for n := 0; n < len(all) && err == nil; n++ {
				err = emit(all[n])
			}
			return err
		},
		func(_ context.Context, i uint32) (struct{}, error) {
			return struct{}{}, blockfile.Guard(func() error {
				f.foresee(j, piles, i)
				return nil
			})
		},
		func(struct{}) error {
			done++
			f.Progress(int64(done), int64(len(all)))
			return nil
		})
	if err != nil {
		return err
	}
	err = each(ctx, j.threads, len(families), 1, func(n int) {
		for _, i := range families[n] {
			f.seek(j, piles, i)
		}
	})
	return cmp.Or(err, ctx.Err())
}

func (f *finder) candidatesOf(i uint32) []candidate { return f.candidates[int(i)-f.Known] }

// piles describes, by leader, the stacks of the seekers and of their candidates.
// It leaves every picture pointing straight at its leader.
func (f *finder) piles(seekers []uint32) map[uint32]*pile {
	piles := map[uint32]*pile{}
	for _, i := range seekers {
		piles[f.leader(i)] = new(pile)
		for _, c := range f.candidatesOf(i) {
			piles[f.leader(c.picture)] = new(pile)
		}
	}
	for i := range uint32(len(f.Pictures)) {
		leader := f.leader(i)
		f.Pictures[i].Leader = leader
		if p := piles[leader]; p != nil && !f.isTwin(i) {
			f.absorb(p, &pile{witnesses: []uint32{i}, taken: f.Collection.Taken(int(i))})
		}
	}
	return piles
}

func (f *finder) absorb(p, other *pile) {
	p.taken = cmp.Or(p.taken, other.taken)
	p.witnesses = append(p.witnesses, other.witnesses...)
	slices.SortFunc(p.witnesses, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(f.Pictures[b].Sharpness, f.Pictures[a].Sharpness), cmp.Compare(a, b))
	})
	p.witnesses = p.witnesses[:min(len(p.witnesses), maxWitnesses)]
}

// families groups the seekers so that no two groups can touch the same stack.
func (f *finder) families(seekers []uint32) [][]uint32 {
	parent := map[uint32]uint32{}
	root := func(i uint32) uint32 {
		top := f.Pictures[i].Leader
		for next, found := parent[top]; found; next, found = parent[top] {
			if further, found := parent[next]; found {
				parent[top] = further
			}
			top = next
		}
		return top
	}
	for _, i := range seekers {
		for _, c := range f.candidatesOf(i) {
			a := root(i)
			b := root(c.picture)
			if a != b {
				parent[max(a, b)] = min(a, b)
			}
		}
	}
	byRoot := map[uint32][]uint32{}
	for _, i := range seekers {
		byRoot[root(i)] = append(byRoot[root(i)], i)
	}
	var families [][]uint32
	for _, top := range slices.Sorted(maps.Keys(byRoot)) {
		families = append(families, byRoot[top])
	}
	return families
}

// foresee has the judge compare a picture with its candidates' stacks as they stand.
func (f *finder) foresee(j *judge, piles map[uint32]*pile, i uint32) {
	list := f.candidatesOf(i)
	for _, c := range list[:min(len(list), maxRefusals)] {
		if j.same(i, piles[f.Pictures[c.picture].Leader].witnesses[0]) {
			return
		}
	}
}

// seek joins a picture's stack to those of its candidates that match it.
func (f *finder) seek(j *judge, piles map[uint32]*pile, i uint32) {
	var refused []uint32
	for _, c := range f.candidatesOf(i) {
		own := f.leader(i)
		other := f.leader(c.picture)
		switch {
		case len(refused) == maxRefusals:
			return
		case own == other || slices.Contains(refused, other):
		case j.samePiles(piles[own], piles[other]):
			f.absorb(piles[min(own, other)], piles[max(own, other)])
			f.join(own, other)
		default:
			refused = append(refused, other)
		}
	}
}
