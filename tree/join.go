package tree

import (
	"math"
	"slices"

	"github.com/espalier/espalier/internal/kernel"
)

// A joining merges pieces into groups, the cheapest pair first. A group goes by
// the number of one of its pieces.
type joining struct {
	groupOf []int     // for each piece
	living  []int     // the groups
	sizes   []int     // of each group
	squared []float32 // the distances between the groups' centroids, row after row
	nearest []pair    // each group's cheapest merge
	// A group is stale once its partner has gone. The cost in nearest is then a
	// lower bound, and a new partner is sought only when that bound is the lowest.
	stale []bool

	terms
}

// The terms of a joining say which merges it may make, and what they pay beside Ward's cost.
type terms struct {
	capacity int
	// A merge pays toll for each level that it adds to a row, by depthOf.
	toll    float64
	depthOf func(rows int) float64
	// If evenShare is set, a merge's cost is multiplied by the even shares that it
	// makes. Among pieces that are all as far apart, a group's centroid comes nearer
	// to the rest with each that it takes, and it would otherwise grow to its cap.
	evenShare float64
}

// A pair is a merge that could be made. Its cost is infinite if it cannot.
type pair struct {
	a, b int
	cost float64
}

func (p pair) possible() bool { return !math.IsInf(p.cost, 1) }

// newJoining starts with each piece as a group.
func newJoining(centroids []float32, sizes []int) *joining {
	n := len(sizes)
	cols := len(centroids) / n
	var block kernel.Block
	block.Reset(n, cols, centroids[:cols])
	j := &joining{sizes: slices.Clone(sizes), squared: make([]float32, 0, n*n)}
	for i := range n {
		block.Set(i, centroids[i*cols:])
		j.groupOf = append(j.groupOf, i)
	}
	j.living = slices.Clone(j.groupOf)
	distances := tabulate(&block)
	for i := range n {
		for _, d := range distances.from(i)[:n] {
			j.squared = append(j.squared, d*d)
		}
	}
	return j
}

// under returns a copy of j that goes on under the given terms.
func (j *joining) under(t terms) *joining {
	next := &joining{
		groupOf: slices.Clone(j.groupOf), living: slices.Clone(j.living), sizes: slices.Clone(j.sizes),
		squared: slices.Clone(j.squared), nearest: make([]pair, len(j.sizes)), stale: make([]bool, len(j.sizes)),
		terms: t,
	}
	for _, a := range next.living {
		next.nearest[a] = next.cheapestFor(a)
	}
	return next
}

// wardCost is what merging two groups adds to the squared error, with their
// sizes counting to the power 3/4. At full weight, the halves of a large subject
// cost more to join than two small subjects that have nothing in common.
func wardCost(a, b int, squared float32) float64 {
	root := math.Sqrt(float64(a) * float64(b) / float64(a+b))
	return root * math.Sqrt(root) * float64(squared)
}

func (j *joining) price(a, b int) pair {
	size := j.sizes[a] + j.sizes[b]
	if size > j.capacity {
		return pair{a, b, math.Inf(1)}
	}
	cost := wardCost(j.sizes[a], j.sizes[b], j.squared[a*len(j.sizes)+b])
	if j.evenShare > 0 {
		cost *= float64(size) / j.evenShare
	}
	if j.toll > 0 {
		levels := func(rows int) float64 { return float64(rows) * j.depthOf(rows) }
		cost += j.toll * (levels(size) - levels(j.sizes[a]) - levels(j.sizes[b]))
	}
	return pair{a, b, cost}
}

func (j *joining) cheapestFor(a int) pair {
	best := pair{a, a, math.Inf(1)}
	for _, b := range j.living {
		if b == a {
			continue
		}
		if p := j.price(a, b); p.cost < best.cost {
			best = p
		}
	}
	return best
}

func (j *joining) cheapest() pair { return j.cheapestUnder(math.MaxInt) }

// cheapestUnder returns the cheapest merge of a group that has fewer than the given rows.
func (j *joining) cheapestUnder(rows int) pair {
	for {
		best := pair{cost: math.Inf(1)}
		for _, a := range j.living {
			if j.sizes[a] < rows && j.nearest[a].cost < best.cost {
				best = j.nearest[a]
			}
		}
		if !best.possible() || !j.stale[best.a] {
			return best
		}
		j.refresh(best.a)
	}
}

func (j *joining) refresh(group int) {
	j.nearest[group] = j.cheapestFor(group)
	j.stale[group] = false
}

// merge makes a pair one group. Its distances follow from those of its halves,
// by the formula of Lance and Williams.
func (j *joining) merge(p pair) {
	n := len(j.sizes)
	shareA := float32(j.sizes[p.a]) / float32(j.sizes[p.a]+j.sizes[p.b])
	shareB := 1 - shareA
	within := shareA * shareB * j.squared[p.a*n+p.b]
	j.drop(p.b)
	for _, c := range j.living {
		d := max(0, shareA*j.squared[p.a*n+c]+shareB*j.squared[p.b*n+c]-within)
		j.squared[p.a*n+c] = d
		j.squared[c*n+p.a] = d
	}
	j.sizes[p.a] += j.sizes[p.b]
	for piece, group := range j.groupOf {
		if group == p.b {
			j.groupOf[piece] = p.a
		}
	}
	j.refresh(p.a)
	for _, c := range j.living {
		if c == p.a {
			continue
		}
		if merged := j.price(c, p.a); merged.cost < j.nearest[c].cost {
			j.nearest[c] = merged
			j.stale[c] = false
		} else if j.nearest[c].b == p.a {
			j.stale[c] = true
		}
	}
}

// drop takes a group out of the joining.
func (j *joining) drop(group int) {
	j.living = slices.DeleteFunc(j.living, func(other int) bool { return other == group })
	for _, c := range j.living {
		if j.nearest[c].b == group {
			j.stale[c] = true
		}
	}
}

// downTo merges until at most k groups are left, none of fewer than floor rows,
// and reports whether the capacity allowed it. Small groups wait for their turn
// as long as they can, since they may yet grow by joining each other.
func (j *joining) downTo(k, floor int) bool {
	for {
		crumbs := 0
		for _, a := range j.living {
			if j.sizes[a] < floor {
				crumbs++
			}
		}
		if crumbs == 0 && len(j.living) <= k {
			return true
		}
		next := j.cheapest()
		lastChance := len(j.living)-crumbs == k || len(j.living) <= k+1
		if crumbs > 0 && lastChance {
			next = j.cheapestUnder(floor)
		}
		if !next.possible() {
			return false
		}
		j.merge(next)
	}
}

func (j *joining) groupSizes() []int {
	sizes := make([]int, len(j.living))
	for i, group := range j.living {
		sizes[i] = j.sizes[group]
	}
	return sizes
}

// divide gives each row the group of its piece.
func (j *joining) divide(pieceOf []int32) division {
	childOf := make([]int32, len(j.groupOf))
	for piece, group := range j.groupOf {
		childOf[piece] = int32(slices.Index(j.living, group))
	}
	labels := make([]int32, len(pieceOf))
	for i, piece := range pieceOf {
		labels[i] = childOf[piece]
	}
	return division{labels, j.groupSizes()}
}
