package tree

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/internal/fixture"
)

func TestWholeCountsTheLargestPartOfEachClass(t *testing.T) {
	m := balance.Matrix{Cols: 1, Data: []float32{0, 1, 2, 6, 7, 8, 9, 10}}
	// Class 0 is torn two and two, class 1 is whole, and class 2 is torn one and one.
	q, err := twoLeaves.Evaluate(t.Context(), m, []int32{0, 0, 1, 2, 0, 0, 2, -1})
	fixture.Must(t, err)
	if whole := *q.Levels[0].Whole; whole != 4.0/7 || q.MeanDepth != 1 {
		t.Errorf("whole is %v, and the mean depth %v", whole, q.MeanDepth)
	}
}

func TestNeighboursKeptAgreesWithSortingAllRows(t *testing.T) {
	m := blobs(3, 501, 6, 7, 0.8)
	tree, err := Build(t.Context(), m, Options{Fanout: 4, LeafSize: 30})
	fixture.Must(t, err)
	q, err := tree.Evaluate(t.Context(), m, nil)
	fixture.Must(t, err)
	vector := func(position uint32) []float32 { return m.Data[int(tree.Order[position])*m.Cols:][:m.Cols] }
	kept := make([]float64, q.Depth)
	for _, position := range upTo(m.Len()) {
		others := upTo(m.Len())
		slices.SortFunc(others, func(a, b uint32) int {
			return cmp.Compare(distance(vector(position), vector(a)), distance(vector(position), vector(b)))
		})
		own := tree.Path(int(position))
		for _, other := range others[1:11] {
			theirs := tree.Path(int(other))
			for level := range kept {
				if own[min(level+1, len(own)-1)] == theirs[min(level+1, len(theirs)-1)] {
					kept[level] += 1 / (10 * float64(m.Len()))
				}
			}
		}
	}
	for level, want := range kept {
		if got := q.Levels[level].NeighboursKept; math.Abs(got-want) > 0.001 || want > 0.99 {
			t.Errorf("level %d keeps %v of the neighbours, not %v", level+1, got, want)
		}
	}
}
