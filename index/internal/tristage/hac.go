package tristage

import (
	"container/heap"
	"math"
	"slices"

	"github.com/espalier/espalier/index/internal/text"
	"github.com/espalier/espalier/internal/kernel"
)

// A cluster is some hits and their summed vector.
type cluster struct {
	hits []int
	// concepts is sparse; visual is the dense part, which pictures with little text have.
	concepts []text.Entry
	visual   []float32
	length   float32
	version  int // rises with each merge; -1 once merged into another
}

// A workspace adds and compares sparse vectors through one dense array.
type workspace struct {
	dense   []float32
	touched []int32
}

func (w *workspace) add(vector []text.Entry, scale float32) {
	for _, e := range vector {
		if int(e.Dim) >= len(w.dense) {
			w.dense = append(w.dense, make([]float32, int(e.Dim)+1024-len(w.dense))...)
		}
		if weight := scale * e.Weight; weight > 0 {
			if w.dense[e.Dim] == 0 {
				w.touched = append(w.touched, e.Dim)
			}
			w.dense[e.Dim] += weight
		}
	}
}

// take returns the top k of what was added, and clears the workspace.
func (w *workspace) take(k int) []text.Entry {
	sum := make([]text.Entry, len(w.touched))
	for i, dim := range w.touched {
		sum[i] = text.Entry{Dim: dim, Weight: w.dense[dim]}
	}
	w.clear()
	if len(sum) <= k {
		return sum
	}
	// Weights are positive, so their bits sort as they do, and integers sort fastest.
	keys := make([]uint64, len(sum))
	for i, e := range sum {
		keys[i] = uint64(^math.Float32bits(e.Weight))<<32 | uint64(e.Dim)
	}
	slices.Sort(keys)
	for i, key := range keys[:k] {
		sum[i] = text.Entry{Dim: int32(key), Weight: math.Float32frombits(^uint32(key >> 32))}
	}
	return sum[:k]
}

func (w *workspace) clear() {
	for _, dim := range w.touched {
		w.dense[dim] = 0
	}
	w.touched = w.touched[:0]
}

func length(vector []text.Entry, visual []float32) float32 {
	squares := kernel.Dot(visual, visual)
	for _, e := range vector {
		squares += e.Weight * e.Weight
	}
	return float32(math.Sqrt(float64(squares)))
}

// cosines visits the similarity of c to each living one of others.
func (w *workspace) cosines(c *cluster, others []*cluster, visit func(i int, cosine float32)) {
	w.add(c.concepts, 1)
	defer w.clear()
	for i, other := range others {
		if other == c || other.version < 0 || c.length*other.length == 0 {
			continue
		}
		var dot float32
		for _, e := range other.concepts {
			dot += w.dense[e.Dim] * e.Weight
		}
		if c.visual != nil {
			dot += kernel.Dot(c.visual, other.visual)
		}
		visit(i, dot/(c.length*other.length))
	}
}

// A pair is two clusters that could merge, as they were when it was queued.
type pair struct {
	similarity         float32
	a, b               int32
	versionA, versionB int32
}

type queue []pair

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].similarity > q[j].similarity }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(any)          {} // the pair is appended first, to spare an allocation
func (q *queue) Pop() any          { *q = (*q)[:len(*q)-1]; return nil }

// haccc is the paper's algorithm 1, HAC with cluster conceptualisation: merge the
// two most similar clusters until no pair passes, and describe each cluster by
// the top k concepts of
//
//	V(C){c} = sum over d in C of CF-IDF(c, d)
//
// A priority queue holds the pairs that pass; those that a merge outdates are
// dropped as they come up. The paper's test is one threshold on the cosine. Here
// it is a function, so that it can allow for the sizes of the clusters.
func (w *workspace) haccc(clusters []*cluster, k int, passes func(cosine float32, a, b *cluster) bool) []*cluster {
	var pairs queue
	offer := func(a int, others []*cluster) {
		w.cosines(clusters[a], others, func(b int, cosine float32) {
			if passes(cosine, clusters[a], others[b]) {
				pairs = append(pairs, pair{cosine, int32(a), int32(b), int32(clusters[a].version), int32(others[b].version)})
				heap.Push(&pairs, nil)
			}
		})
	}
	for a := range clusters {
		offer(a, clusters[:a])
	}
	for len(pairs) > 0 {
		p := pairs[0]
		heap.Pop(&pairs)
		a, b := clusters[p.a], clusters[p.b]
		if int32(a.version) != p.versionA || int32(b.version) != p.versionB {
			continue
		}
		w.add(a.concepts, 1)
		w.add(b.concepts, 1)
		for i, x := range b.visual {
			a.visual[i] += x
		}
		a.hits = append(a.hits, b.hits...)
		a.concepts = w.take(k)
		a.length = length(a.concepts, a.visual)
		a.version = a.version + 1
		b.version = -1
		offer(int(p.a), clusters)
	}
	return slices.DeleteFunc(clusters, func(c *cluster) bool { return c.version < 0 })
}
