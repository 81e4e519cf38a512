package query

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/espalier/espalier/internal/blockfile"
)

// A List is the hits within a node, in the order asked for.
type List struct {
	Hits   *Hits
	lo, hi int     // a plain range of Hits, if
	picks  []int32 // this is nil
}

// Len returns the length of the list.
func (l List) Len() int { return max(l.hi-l.lo, len(l.picks)) }

// Hit returns the index in Hits of the list's element i.
func (l List) Hit(i int) int {
	if l.picks == nil {
		return l.lo + i
	}
	return int(l.picks[i])
}

// Position returns the position in the tree of the list's element i.
func (l List) Position(i int) int { return l.Hits.At(l.Hit(i)) }

// List returns a query's hits within its node, in its order.
func (s *Searcher) List(ctx context.Context, q Query) (List, error) {
	node, err := s.FindNode(q.In)
	if err != nil {
		return List{}, err
	}
	hits, err := s.Match(ctx, q)
	if err != nil {
		return List{}, err
	}
	if !slices.Contains([]string{"", "relevance", "tree", "date", "-date"}, q.Sort) {
		return List{}, Errorf(ErrInvalid, "the order is %q: it must be relevance, tree, date or -date", q.Sort)
	}
	byRelevance := cmp.Or(q.Sort, "relevance") == "relevance" && hits.Scores != nil
	byDate := q.Sort == "date" || q.Sort == "-date"
	q.Stacked = q.Stacked && s.g.Stacks.Len() > 0
	q.In = NodeID(s.g.Nodes.At(node)) // which has several names
	lo, hi := hits.Within(s.g.Nodes.At(node))
	if !byRelevance && !byDate && !q.Stacked {
		return List{Hits: hits, lo: lo, hi: hi}, nil
	}
	picks, err := Remember(s, "order", q, func() ([]int32, int, error) {
		picks := make([]int32, 0, hi-lo)
		for i := lo; i < hi; i++ {
			picks = append(picks, int32(i))
		}
		if q.Stacked {
			picks = s.oneOfEachStack(hits, picks)
		}
		switch {
		case byDate:
			s.sortByDate(hits, picks, q.Sort == "-date")
		case byRelevance:
			sortByRelevance(hits, picks)
		}
		return picks, 4 * len(picks), nil
	})
	return List{Hits: hits, picks: picks}, err
}

const (
	// tieBits is how many of a score's lowest bits are given up to break ties.
	tieBits = 12
	// goldenRatio is the multiplier of Fibonacci hashing, which scatters neighbouring numbers.
	goldenRatio = 0x9e3779b1
)

// rank is lower for a better hit. Equal scores are dealt from all over the tree, so
// that a page shows every meaning of a word, not its first branch.
func rank(score float32, position int) uint32 {
	descending := ^math.Float32bits(score) // the bits of positive floats sort as the floats do
	scattered := uint32(position) * goldenRatio >> (32 - tieBits)
	return descending>>tieBits<<tieBits | scattered
}

func sortByRelevance(hits *Hits, picks []int32) {
	keys := make([]uint64, len(picks)) // a rank above its pick
	for at, i := range picks {
		keys[at] = uint64(rank(hits.Scores[i], hits.At(int(i))))<<32 | uint64(i)
	}
	slices.Sort(keys)
	for at, key := range keys {
		picks[at] = int32(key)
	}
}

// oneOfEachStack keeps the best copy of each stack if that is a hit, and else the first.
func (s *Searcher) oneOfEachStack(hits *Hits, picks []int32) []int32 {
	stackOf := s.g.StackOf.All()
	shown := map[uint32]int32{}
	for _, i := range picks {
		position := hits.At(int(i))
		stack := stackOf[position]
		if stack == 0 {
			continue
		}
		best := blockfile.Cast[uint32](s.g.Stacks.At(int(stack - 1)))[0]
		if _, met := shown[stack]; !met || int(best) == position {
			shown[stack] = i
		}
	}
	return slices.DeleteFunc(picks, func(i int32) bool {
		stack := stackOf[hits.At(int(i))]
		return stack != 0 && shown[stack] != i
	})
}

// sortByDate puts undated pictures last, in either direction.
func (s *Searcher) sortByDate(hits *Hits, picks []int32, newestFirst bool) {
	type dated struct {
		order int64
		pick  int32
	}
	keys := make([]dated, len(picks))
	for at, i := range picks {
		e := s.g.Entries.At(hits.At(int(i)))
		keys[at] = dated{e.Taken, i}
		if e.Span == 0 {
			keys[at].order = math.MaxInt64
		} else if newestFirst {
			keys[at].order = -e.Taken
		}
	}
	slices.SortFunc(keys, func(a, b dated) int { return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.pick, b.pick)) })
	for at, key := range keys {
		picks[at] = key.pick
	}
}
