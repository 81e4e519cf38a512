package balance

import "math"

// A rule places rows by the paper's frequency-sensitive prior:
//
//	k* = argmin_k (1-beta)*d(v_k, x) + beta*alpha*n_k
//
// The paper asks that alpha make the two terms equal on average. Here it is the
// mean distance from a row to its centroid, over the mean cluster size. Beyond
// the paper, a cluster at its capacity takes no more rows.
type rule struct {
	sizes    []int     // n_k
	penalty  []float32 // beta*alpha*n_k, or infinity at capacity
	likeness float32   // 1-beta
	perRow   float64   // beta*alpha
	capacity int
}

func newRule(k, capacity int) rule {
	return rule{sizes: make([]int, k), penalty: make([]float32, k), capacity: capacity}
}

// choose returns the cluster for a row with the given distances to the centroids.
func (r *rule) choose(d []float32) int32 {
	// Costs are not negative, so their bits sort as they do. With the cluster's
	// number below them, the minimum needs no branch for the processor to guess.
	best, likeness := uint64(math.MaxUint64), r.likeness
	d = d[:len(r.penalty)]
	for k, penalty := range r.penalty {
		best = min(best, uint64(math.Float32bits(likeness*d[k]+penalty))<<32|uint64(k))
	}
	return int32(uint32(best))
}

// weigh sets beta and alpha, for clusters that will share n rows.
func (r *rule) weigh(beta, meanDistance float64, n int) {
	alpha := meanDistance / (float64(n) / float64(len(r.sizes)))
	if alpha < 1e-30 { // all rows are the same: only sizes can decide
		alpha = 1e-30
	}
	r.likeness, r.perRow = float32(1-beta), beta*alpha
	for k := range r.sizes {
		r.add(int32(k), 0)
	}
}

func (r *rule) add(k int32, rows int) {
	r.sizes[k] += rows
	r.penalty[k] = float32(r.perRow * float64(r.sizes[k]))
	if r.sizes[k] >= r.capacity {
		r.penalty[k] = float32(math.Inf(1))
	}
}
