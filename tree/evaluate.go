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
	// MeanDepth is the number of steps from the root to the average row's leaf.
	MeanDepth float64 `json:"mean_depth"`
	// Findability is the share of rows reached with no wrong turn by someone who
	// always opens the child with the cover nearest to the row.
	Findability float64 `json:"findability"`
	// SquaredError is the mean squared distance from a row to its leaf's centroid.
	SquaredError float64 `json:"squared_error"`
	Levels       []Level `json:"levels"`
	// Labels is set by an index, whose tree has them.
	Labels []LabelQuality `json:"labels,omitempty"`
}

// A LabelQuality says how true one node's label is.
type LabelQuality struct {
	Node  string `json:"node"`
	Depth int    `json:"depth"`
	Label string `json:"label"`
	Size  int    `json:"size"`
	// Coverage is the share of the node's rows that carry one of the label's terms,
	// or a narrower word of one.
	Coverage float64 `json:"coverage"`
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
	// NeighboursKept is the share of each row's ten nearest that lie in its own cluster.
	NeighboursKept float64 `json:"neighbours_kept"`
	// LabelCoverage, set with Quality.Labels, is the share of rows that their cluster's label covers.
	LabelCoverage *float64 `json:"label_coverage,omitempty"`
	// The rest are set when classes are given. Purity is the share of rows that are
	// of their cluster's commonest class, and Whole the share that lie in the
	// cluster which holds most of their class.
	Purity   *float64 `json:"purity,omitempty"`
	Whole    *float64 `json:"whole,omitempty"`
	VMeasure *float64 `json:"v_measure,omitempty"`
}

// maxTargets bounds the rows that findability looks for.
const maxTargets = 20000

// Evaluate measures t. Classes is nil, or has each row's class: negative for none.
func (t *Tree) Evaluate(ctx context.Context, m balance.Matrix, classes []int32) (Quality, error) {
	q := Quality{Depth: t.Depth(), MeanDepth: t.meanDepth()}
	onWay, squaredError, err := t.lookForRows(ctx, m)
	if err != nil {
		return Quality{}, err
	}
	q.Findability = onWay[q.Depth]
	q.SquaredError = squaredError
	probes, err := t.neighbourhoods(ctx, m)
	if err != nil {
		return Quality{}, err
	}
	clusters := t.Nodes[:1]
	for depth := 1; depth <= max(q.Depth, 1); depth++ {
		clusters = t.levelBelow(clusters)
		level := sizesOf(clusters)
		level.Depth = depth
		level.Findability = onWay[min(depth, q.Depth)]
		level.NeighboursKept = t.neighboursKept(probes, depth)
		if classes != nil {
			t.scoreClasses(&level, clusters, classes)
		}
		q.Levels = append(q.Levels, level)
	}
	return q, nil
}

func (t *Tree) meanDepth() float64 {
	steps := 0
	for _, n := range t.Nodes[1:] { // each row takes one step into each node that holds it
		steps += n.Len()
	}
	return float64(steps) / float64(len(t.Order))
}

// levelBelow replaces each inner node by its children.
func (t *Tree) levelBelow(clusters []Node) (next []Node) {
	for _, n := range clusters {
		if n.Children == 0 {
			next = append(next, n)
		}
		next = append(next, t.Nodes[n.First:][:n.Children]...)
	}
	return next
}

// lookForRows follows the covers towards a sample of rows. It returns the share
// still on their way at each depth, and the sample's squared error.
func (t *Tree) lookForRows(ctx context.Context, m balance.Matrix) (onWay []float64, squaredError float64, err error) {
	targets := min(len(t.Order), maxTargets)
	counts := make([]atomic.Int64, t.Depth()+1)
	squared := make([]float64, targets)
	err = parallel.Ranges(ctx, 0, targets, 256, func(_, lo, hi int) error {
		x := make([]float32, m.Cols)
		for i := lo; i < hi; i++ {
			position := i * len(t.Order) / targets
			path := t.Path(position)
			m.Row(int(t.Order[position]), x)
			squared[i] = math.Pow(float64(distance(x, t.centroid(path[len(path)-1]))), 2)
			for depth := range counts {
				mustChoose := depth > 0 && depth < len(path)
				if mustChoose && t.likeliest(path[depth-1], x, m) != path[depth] {
					break
				}
				counts[depth].Add(1)
			}
		}
		return nil
	})
	for depth := range counts {
		onWay = append(onWay, float64(counts[depth].Load())/float64(targets))
	}
	return onWay, stat.Mean(squared, nil), err
}

// likeliest returns the child of a node that has the cover nearest to x.
func (t *Tree) likeliest(node int, x []float32, m balance.Matrix) (best int) {
	n := t.Nodes[node]
	least := float32(math.Inf(1))
	for c := n.First; c < n.First+n.Children; c++ {
		for _, cover := range t.Nodes[c].Covers[:t.Nodes[c].NumCovers] {
			if d := squaredTo(x, m, int(t.Order[cover])); d < least {
				best = int(c)
				least = d
			}
		}
	}
	return best
}

func sizesOf(clusters []Node) Level {
	var sizes []float64
	for _, n := range clusters {
		sizes = append(sizes, float64(n.Len()))
	}
	return Level{
		Clusters: len(sizes), SizeDeviation: stat.PopStdDev(sizes, nil),
		MinSize: int(slices.Min(sizes)), MaxSize: int(slices.Max(sizes)),
	}
}

// scoreClasses fills in the measures that come from the table of clusters by classes.
func (t *Tree) scoreClasses(level *Level, clusters []Node, classes []int32) {
	var byCluster, byBoth []float64
	byClass := map[int32]float64{}
	largestPart := map[int32]float64{} // of each class, in any one cluster
	majority := 0.0
	for _, n := range clusters {
		counts := map[int32]float64{}
		for _, row := range t.Order[n.Start:n.End] {
			if class := classes[row]; class >= 0 {
				counts[class]++
			}
		}
		for class, count := range counts {
			byClass[class] += count
			largestPart[class] = max(largestPart[class], count)
		}
		if cells := sortedCounts(counts); len(cells) > 0 {
			byBoth = append(byBoth, cells...)
			byCluster = append(byCluster, floats.Sum(cells))
			majority += slices.Max(cells)
		}
	}
	total := floats.Sum(byCluster)
	if total == 0 {
		return
	}
	level.Purity = new(majority / total)
	level.Whole = new(floats.Sum(sortedCounts(largestPart)) / total)
	level.VMeasure = new(vMeasure(byCluster, sortedCounts(byClass), byBoth))
}

// sortedCounts gives a map's counts an order, so that their sums round alike in every run.
func sortedCounts(counts map[int32]float64) []float64 { return slices.Sorted(maps.Values(counts)) }

// vMeasure is the harmonic mean of homogeneity and completeness, which comes to
// twice the mutual information over the sum of the two entropies.
func vMeasure(byCluster, byClass, byBoth []float64) float64 {
	const noEntropy = 1e-12
	apart := entropy(byCluster) + entropy(byClass)
	if apart < noEntropy {
		return 1
	}
	return max(0, 2*(apart-entropy(byBoth))/apart)
}

func entropy(counts []float64) float64 {
	shares := slices.Clone(counts)
	floats.Scale(1/floats.Sum(counts), shares)
	return stat.Entropy(shares)
}
