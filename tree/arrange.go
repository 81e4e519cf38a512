package tree

import (
	"cmp"
	"math"
	"slices"

	"github.com/espalier/espalier/internal/kernel"
)

func distance(a, b []float32) float32 { return float32(math.Sqrt(float64(kernel.Squared(a, b)))) }

// A table holds the distances between all pairs of some vectors.
type table struct {
	d      []float32
	stride int
}

func (t table) from(i int) []float32 { return t.d[i*t.stride:][:t.stride] }

func tabulate(b *kernel.Block) table {
	t := table{make([]float32, len(b.Norms)*len(b.Norms)), len(b.Norms)}
	for first := 0; first < t.stride; first += kernel.Tile {
		b.Distances(t.d[first*t.stride:], first, b, nil)
	}
	return t
}

// maxTour bounds the quadratic work of arrange. Longer lists are halved first.
const maxTour = 256

// arrange orders things so that neighbours are alike: a short open path, found
// by walking to the nearest one left and then undoing crossings (2-opt).
func arrange[T any](things []T, vector func(T) []float32) []T {
	n := len(things)
	if n < 3 {
		return things
	}
	if n > maxTour {
		return arrangeHalves(things, vector)
	}
	var block kernel.Block
	block.Reset(n, len(vector(things[0])), vector(things[0]))
	path := make([]int, n)
	for i, thing := range things {
		block.Set(i, vector(thing))
		path[i] = i
	}
	t := tabulate(&block)
	start := slices.Index(block.Norms, slices.Max(block.Norms[:n])) // far from the first, so at an edge
	path[0], path[start] = start, 0
	for i := 1; i < n; i++ {
		d, best := t.from(path[i-1]), i
		for j := i + 1; j < n; j++ {
			if d[path[j]] < d[path[best]] {
				best = j
			}
		}
		path[i], path[best] = path[best], path[i]
	}
	for range 2 {
		for i := 1; i < n-1; i++ {
			for j := i + 1; j < n; j++ {
				before := t.from(path[i-1])
				gain := before[path[i]] - before[path[j]]
				if j+1 < n {
					after := t.from(path[j+1])
					gain += after[path[j]] - after[path[i]]
				}
				if gain > 0 {
					slices.Reverse(path[i : j+1])
				}
			}
		}
	}
	arranged := make([]T, n)
	for i, at := range path {
		arranged[i] = things[at]
	}
	return arranged
}

func arrangeHalves[T any](things []T, vector func(T) []float32) []T {
	farthest := func(from []float32) []float32 {
		return vector(slices.MaxFunc(things, func(a, b T) int {
			return cmp.Compare(kernel.Squared(from, vector(a)), kernel.Squared(from, vector(b)))
		}))
	}
	west := farthest(vector(things[0]))
	east := farthest(west)
	along := func(t T) float32 { return kernel.Squared(west, vector(t)) - kernel.Squared(east, vector(t)) }
	slices.SortStableFunc(things, func(a, b T) int { return cmp.Compare(along(a), along(b)) })
	return slices.Concat(arrange(things[:len(things)/2], vector), arrange(things[len(things)/2:], vector))
}
