package tree

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/internal/parallel"
)

// Quality says how good a tree is to browse.
type Quality struct {
	Depth int `json:"depth"`
	// Findability is the share of rows reached with no wrong turn by someone who
	// always opens the child with the cover nearest to the row.
	Findability float64 `json:"findability"`
	// SquaredError is the mean squared distance from a row to its leaf's centroid.
	SquaredError float64 `json:"squared_error"`
	Levels       []Level `json:"levels"`
}

// A Level is the clusters at one depth. A leaf counts at every depth below its own too.
type Level struct {
	Depth    int `json:"depth"`
	Clusters int `json:"clusters"`
	// SizeDeviation is the paper's SDCS, the standard deviation of cluster sizes.
	SizeDeviation float64 `json:"size_deviation"`
	MinSize       int     `json:"min_size"`
	MaxSize       int     `json:"max_size"`
	// Findability counts the rows that are still on their way after this level.
	Findability float64 `json:"findability"`
	// Purity, weighted by size, and VMeasure are set when classes are given.
	Purity   *float64 `json:"purity,omitempty"`
	VMeasure *float64 `json:"v_measure,omitempty"`
}

// maxTargets bounds the rows that findability looks for.
const maxTargets = 20000

// Evaluate measures t. Classes is nil, or has each row's class: negative for none.
func (t *Tree) Evaluate(ctx context.Context, m balance.Matrix, classes []int32) (Quality, error) {
	q := Quality{Depth: t.Depth(), Levels: []Level{}}
	targets := min(len(t.Order), maxTargets)
	onWay := make([]atomic.Int64, q.Depth+1)
	squared := make([]float64, targets)
	err := parallel.Ranges(ctx, 0, targets, 256, func(_, lo, hi int) error {
		x := make([]float32, m.Cols)
		for i := lo; i < hi; i++ {
			position := i * len(t.Order) / targets
			path := t.Path(position)
			m.Row(int(t.Order[position]), x)
			squared[i] = math.Pow(float64(distance(x, t.centroid(path[len(path)-1]))), 2)
			for depth := 0; depth <= q.Depth; depth++ {
				if depth > 0 && depth < len(path) && t.likeliest(path[depth-1], x, m) != path[depth] {
					break
				}
				onWay[depth].Add(1)
			}
		}
		return nil
	})
	q.SquaredError = stat.Mean(squared, nil)
	q.Findability = float64(onWay[q.Depth].Load()) / float64(targets)
	clusters := t.Nodes[:1]
	for depth := 1; depth <= max(q.Depth, 1); depth++ {
		var next []Node
		for _, n := range clusters {
			next = append(next, t.Nodes[n.First:][:n.Children]...)
			if n.Children == 0 {
				next = append(next, n)
			}
		}
		clusters = next
		level := t.level(clusters, classes)
		level.Depth = depth
		level.Findability = float64(onWay[min(depth, q.Depth)].Load()) / float64(targets)
		q.Levels = append(q.Levels, level)
	}
	return q, err
}

// likeliest returns the child of a node that has the cover nearest to x.
func (t *Tree) likeliest(node int, x []float32, m balance.Matrix) (best int) {
	n, least := t.Nodes[node], float32(math.Inf(1))
	for c := n.First; c < n.First+n.Children; c++ {
		for _, cover := range t.Nodes[c].Covers[:t.Nodes[c].NumCovers] {
			if d := squaredTo(x, m, int(t.Order[cover])); d < least {
				best, least = int(c), d
			}
		}
	}
	return best
}

func (t *Tree) level(clusters []Node, classes []int32) Level {
	var sizes, byCluster, byBoth []float64
	byClass, majority := map[int32]float64{}, 0.0
	for _, n := range clusters {
		sizes = append(sizes, float64(n.Len()))
		counts := map[int32]float64{}
		for i := n.Start; classes != nil && i < n.End; i++ {
			if class := classes[t.Order[i]]; class >= 0 {
				counts[class]++
				byClass[class]++
			}
		}
		if cells := slices.Sorted(maps.Values(counts)); len(cells) > 0 {
			byBoth = append(byBoth, cells...)
			byCluster = append(byCluster, floats.Sum(cells))
			majority += cells[len(cells)-1]
		}
	}
	level := Level{
		Clusters: len(sizes), SizeDeviation: stat.PopStdDev(sizes, nil),
		MinSize: int(slices.Min(sizes)), MaxSize: int(slices.Max(sizes)),
	}
	if total := floats.Sum(byCluster); total > 0 {
		entropy := func(counts []float64) float64 {
			floats.Scale(1/total, counts)
			return stat.Entropy(counts)
		}
		// The V-measure, the harmonic mean of homogeneity and completeness, is
		// twice the mutual information over the sum of the two entropies.
		level.Purity = new(majority / total)
		level.VMeasure = new(1.0)
		if both := entropy(byCluster) + entropy(slices.Sorted(maps.Values(byClass))); both > 1e-12 {
			*level.VMeasure = max(0, 2*(both-entropy(byBoth))/both)
		}
	}
	return level
}
