// Package balance splits the rows of a matrix into clusters of similar size by
// balanced online k-means (bo-k-means), from Althoff, Ulges and Dengel,
// "Balanced Clustering for Content-based Image Browsing" (2011).
//
// Centroids are trained online on a sample. The distances of all rows are then
// computed in blocks on every core, and the size-penalised choice runs over the
// stored distances. The result depends on the seed, not on the number of threads.
package balance

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/espalier/espalier/internal/kernel"
)

// DefaultBeta is the balance that the paper found best.
const DefaultBeta = 0.4

// Options tunes Cluster. The zero value is a good choice.
type Options struct {
	// Beta trades likeness against balance: 0 is plain k-means, 1 gives equal
	// sizes. Nil means DefaultBeta.
	Beta *float64
	// MaxRatio bounds clusters at ceil(MaxRatio * n/k) rows when Beta is above 0.
	// Zero means 1.5.
	MaxRatio float64
	// Rough is for many small clusters that will be joined afterwards. Alpha stays
	// as the paper has it, where it is otherwise raised until sizes are as even as
	// Beta asks, and less work goes into the last few rows' places.
	Rough bool
	// Capacity, if set, bounds clusters at any Beta.
	Capacity int
	// Rows, if set, picks the rows to cluster. Ascending order reads fastest.
	Rows []uint32
	// Effort is about how often training may visit each row. It buys a larger
	// sample, then more passes, then restarts. Zero chooses from the size.
	Effort float64
	Seed   uint64
	// Threads is the number of cores to use. Zero means all.
	Threads int
}

// Result is one split. No cluster is empty.
type Result struct {
	// Labels holds each row's cluster, in the order of Options.Rows.
	Labels []int32
	Sizes  []int
	// Centroids holds k rows: the means of the training sample's clusters.
	Centroids []float32
}

// Cluster splits the rows of m into k clusters.
func Cluster(ctx context.Context, m Matrix, k int, opts Options) (*Result, error) {
	s := splits.Get().(*split)
	defer s.release()
	if err := s.prepare(m, k, opts); err != nil {
		return nil, err
	}
	best, err := s.train(ctx)
	if err != nil {
		return nil, err
	}
	result := &Result{Labels: make([]int32, s.n), Centroids: make([]float32, 0, k*m.Cols)}
	if len(s.picks) == s.n {
		result.Sizes = best.sizes
		for i, pick := range s.picks {
			result.Labels[pick] = best.labels[i]
		}
	} else if result.Sizes, err = s.assign(ctx, best, result.Labels); err != nil {
		return nil, err
	}
	result.fillEmpty()
	for c := range k {
		for j, x := range best.centroids.Row(c)[:m.Cols] {
			result.Centroids = append(result.Centroids, x+s.centre[j])
		}
	}
	return result, nil
}

// A split is the state of one call of Cluster.
type split struct {
	view
	k, capacity, threads int
	beta, effort         float64
	seed                 uint64
	rough                bool

	centre    []float32
	picks     []int // the sample's rows, shuffled
	sample    kernel.Block
	distances []float32
}

// A tree makes thousands of splits, which share their buffers through this pool.
var splits = sync.Pool{New: func() any { return new(split) }}

func (s *split) release() {
	s.view = view{}
	splits.Put(s)
}

func (s *split) prepare(m Matrix, k int, opts Options) error {
	if err := m.Check(); err != nil {
		return err
	}
	s.view = view{m, opts.Rows, m.Len()}
	s.beta = DefaultBeta
	for _, row := range opts.Rows {
		if int(row) >= s.n {
			return fmt.Errorf("there is no row %d in a matrix of %d", row, s.n)
		}
	}
	if opts.Rows != nil {
		s.n = len(opts.Rows)
	}
	if opts.Beta != nil {
		s.beta = *opts.Beta
	}
	ratio := cmp.Or(opts.MaxRatio, 1.5)
	s.k = k
	s.seed = opts.Seed
	s.rough = opts.Rough
	s.threads = opts.Threads
	s.capacity = cmp.Or(opts.Capacity, s.n)
	switch {
	case k < 1:
		return fmt.Errorf("cannot make %d clusters: ask for at least one", k)
	case s.n < k:
		return fmt.Errorf("cannot make %d clusters of %d rows: ask for fewer", k, s.n)
	case !(s.beta >= 0 && s.beta <= 1):
		return fmt.Errorf("the balance is %v: it must be from 0 to 1", s.beta)
	case !(ratio >= 1):
		return fmt.Errorf("MaxRatio is %v: it must be at least 1", ratio)
	case s.capacity < (s.n+k-1)/k:
		return fmt.Errorf("%d clusters of at most %d cannot hold %d rows", k, s.capacity, s.n)
	case !(opts.Effort >= 0):
		return fmt.Errorf("the effort is %v: it must not be negative", opts.Effort)
	}
	if s.beta > 0 {
		s.capacity = int(min(float64(s.capacity), math.Ceil(ratio*float64(s.n)/float64(k))))
	}
	s.effort = min(cmp.Or(opts.Effort, max(4, 3e9/float64(s.n*k*m.Cols))), 1e3)
	return nil
}

// random returns one of the split's independent streams.
func (s *split) random(stream int) *rand.Rand {
	return rand.New(rand.NewPCG(s.seed*0x9e3779b97f4a7c15+1, uint64(stream)*0xbf58476d1ce4e5b9+1))
}

// fillEmpty gives each empty cluster a row of a larger one. The penalty almost
// always gets there first; this is for data with fewer distinct rows than clusters.
func (r *Result) fillEmpty() {
	row := 0
	for c := range r.Sizes {
		for ; r.Sizes[c] == 0; row++ {
			if from := r.Labels[row]; r.Sizes[from] > 1 {
				r.Sizes[from]--
				r.Labels[row] = int32(c)
				r.Sizes[c] = 1
			}
		}
	}
}
