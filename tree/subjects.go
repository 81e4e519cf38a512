package tree

import (
	"context"
	"math"
	"slices"

	"github.com/espalier/espalier/balance"
)

// A node is split by subject in two steps. Bo-k-means cuts it into many pieces,
// each small enough to hold one subject, and the pieces are then joined by Ward's
// cost. Clustering straight into children would not do: with balance it tears a
// large subject up to fill the gaps beside small ones, and without it k-means
// still gains more by halving a large subject than by setting a small one apart.

const (
	// No child holds over maxShares even shares of its parent, or under minShares.
	maxShares = 3
	minShares = 1.0 / 16
	// A new node keeps clear of those bounds, so that a small update does not break them.
	builtMaxShares = 2.9
	builtMinShares = 1.0 / 10
	// minGroup is the fewest rows in a child, where an even share is over four times that.
	minGroup = 4
)

// fewestRows returns the floor on the size of each of k children of n rows.
func fewestRows(n, k int, shares float64) int {
	share := float64(n) / float64(k)
	return int(math.Ceil(max(shares*share, min(minGroup, share/4))))
}

// mostRows returns the cap on the size of each of k new children.
func (o *Options) mostRows(g goal, k int) int {
	tightness := max(0, *o.Balance-balance.DefaultBeta) / (1 - balance.DefaultBeta)
	shares := builtMaxShares - tightness*(builtMaxShares-1)
	evenShare := (g.rows + k - 1) / k
	return min(g.capacity, max(evenShare, int(shares*float64(g.rows)/float64(k))))
}

// inProportion reports whether children of n rows in all hold no giant and no crumb.
func inProportion(n int, sizes []int) bool {
	k := len(sizes)
	return slices.Max(sizes)*k <= maxShares*n && slices.Min(sizes) >= fewestRows(n, k, minShares)
}

const (
	// Each row is measured against every piece, so their number follows the
	// effort: it is the most from an effort of 2, and falls only for a huge matrix.
	minPiecesPerChild = 3
	maxPiecesPerChild = 8
	piecesPerEffort   = 4
	rowsPerPiece      = 5 // at least, on average
	// Joining takes time and memory by the square of the pieces. There are at most
	// maxPieces, or two for each child, so the fan-out has a limit too.
	maxPieces        = 1024
	maxSubjectFanout = 1000
	// Pieces get this share of the balance. With more, small subjects are mixed
	// to fill a piece before joining can keep them apart.
	pieceBalance = 0.25
	// pieceRatio bounds a piece, in even shares.
	pieceRatio = 3
	// Pieces get this share of the effort: joining makes up for a rough cut.
	pieceEffort = 0.2
)

// divideBySubject makes children that follow the data as far as the goal allows.
func (s *splitter) divideBySubject(ctx context.Context, p part, g goal) (division, error) {
	perChild := int(min(max(piecesPerEffort*s.Effort, minPiecesPerChild), maxPiecesPerChild))
	count := min(g.rows/rowsPerPiece, perChild*g.most, maxPieces)
	count = min(max(count, 2*g.most), g.rows)
	clusters, err := s.makePieces(ctx, p, count, s.mostRows(g, g.most))
	if err != nil {
		return division{}, err
	}
	pieces := newJoining(clusters.Centroids, clusters.Sizes)
	cut := s.chooseCut(pieces, g)
	joined := s.join(pieces, g, cut)
	if joined == nil {
		return s.divideTightly(ctx, p, g)
	}
	if g.roomy && !cut.distinct() {
		s.reunite(joined, g)
	}
	d := joined.divide(clusters.Labels)
	links, err := s.link(ctx, p, clusters.Labels, pieces)
	if err != nil {
		return division{}, err
	}
	k := len(d.sizes)
	caps := slices.Repeat([]int{s.mostRows(g, k)}, k)
	for c, size := range d.sizes {
		if g.room.limited() && size <= s.LeafSize { // a leaf stays one
			caps[c] = min(caps[c], s.LeafSize)
		}
	}
	links.vote(d, fewestRows(g.rows, k, builtMinShares), caps)
	if lastLevel := int(g.room.mean) == 1; lastLevel {
		links.trim(d, s.LeafSize, caps)
	}
	return d, nil
}

// makePieces makes count pieces of at most capacity rows.
func (s *splitter) makePieces(ctx context.Context, p part, count, capacity int) (*balance.Result, error) {
	return p.cluster(ctx, count, balance.Options{
		Beta:     new(*s.Balance * pieceBalance),
		Rough:    true,
		MaxRatio: pieceRatio,
		Capacity: capacity,
		Effort:   s.Effort * pieceEffort,
	})
}

// divideTightly is for a node whose pieces cannot be packed into its room.
func (s *splitter) divideTightly(ctx context.Context, p part, g goal) (division, error) {
	k := g.usual
	capacity := g.capacity
	if s.fitsEvenly(g) {
		capacity = min(capacity, int(s.holds(int(g.room.mean)-1)))
		k = max(k, (g.rows+capacity-1)/capacity)
	}
	d, err := s.divideEvenly(ctx, p, k, capacity, max(*s.Balance, balance.DefaultBeta))
	if err != nil || inProportion(g.rows, d.sizes) {
		return d, err
	}
	return s.divideEvenly(ctx, p, k, capacity, 1)
}

// fitsEvenly reports whether an even split keeps to the mean depth of a goal.
func (o *Options) fitsEvenly(g goal) bool {
	return g.room.limited() && float64(g.rows) <= o.holds(int(g.room.mean))
}

// maxTries bounds the joinings of one node's pieces.
const maxTries = 12

// join returns groups of pieces that meet the goal, or nil if an even split would
// come nearer to it. Where the natural groups make the tree too deep, it tries
// again with a rising toll on depth, so that the loosest groups give way first.
// At the root, distinct subjects are kept whatever they cost in depth.
func (s *splitter) join(pieces *joining, g goal, cut cut) *joining {
	k := cut.groups
	toll := 0.0
	var shallowest *joining
	leastDepth := math.Inf(1)
	for try := range maxTries {
		t := terms{capacity: s.mostRows(g, k), toll: toll, depthOf: s.depthOf}
		if cut.flat {
			t.evenShare = float64(g.rows) / float64(k)
		}
		j := pieces.under(t)
		packed := j.downTo(k, fewestRows(g.rows, k, builtMinShares))
		if sizes := j.groupSizes(); packed && len(sizes) >= g.fewest && inProportion(g.rows, sizes) {
			depth := s.meanDepth(sizes)
			distinct := try == 0 && g.room.root && cut.distinct()
			if !g.room.limited() || depth <= g.room.mean || distinct {
				return j
			}
			if depth < leastDepth {
				shallowest = j
				leastDepth = depth
			}
		}
		if k < g.usual {
			k = g.usual
			continue
		}
		if toll > 0 && k < g.most {
			k++
		}
		toll = max(2*toll, cut.cost/float64(2*g.rows))
	}
	if s.fitsEvenly(g) {
		return nil
	}
	return shallowest
}
