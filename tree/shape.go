package tree

import "math"

// A new leaf is planned to be this full, which leaves it room to grow. To save
// a level, leaves may be planned as full as tightFill.
const (
	fill      = 0.72
	tightFill = 0.9
)

// holds returns the most rows under a node with the given levels below it.
func (o *Options) holds(levels int) float64 {
	return float64(o.LeafSize) * math.Pow(float64(o.Fanout), float64(levels))
}

// maxDepth is the promise: ceil(log_fanout(n / leaf size)) + 1.
func (o *Options) maxDepth(n int) int {
	if n <= o.LeafSize {
		return 0
	}
	levels := 1
	for o.holds(levels) < float64(n) {
		levels++
	}
	return levels + 1
}

// plan shapes a node of n rows, more than fit in a leaf, that has room for at
// most the given levels below it. No child of the capacity returned needs more
// than levels-1, so the depth is bounded whatever the data and the balance.
func (o *Options) plan(n, room int) (children, capacity, levels int) {
	rows := float64(n)
	for levels = 1; levels < room && o.holds(levels)*tightFill < rows; {
		levels++
	}
	most := o.holds(levels - 1)
	// A wide node is quicker to look through than a deep one, but a child that
	// is not a leaf should have about three leaves or more.
	wanted := math.Round(rows / (fill * float64(o.LeafSize)))
	if levels > 1 {
		wanted = math.Floor(wanted / 3)
	}
	children = int(max(2, wanted, math.Ceil(rows/(tightFill*most))))
	return min(children, o.Fanout, n), int(min(most, rows-1)), levels
}
