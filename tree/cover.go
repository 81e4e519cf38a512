package tree

import (
	"math"
	"slices"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/internal/kernel"
)

// coverSample is the most rows that stand for a node when its covers are chosen.
const coverSample = 384

// chooseCovers picks the rows that leave every other row closest to some cover
// (greedy facility location). The first is the medoid, the most typical; each
// next one serves the rows worst served so far, so it differs from the others
// without being an outlier, which would serve only itself.
func (s *splitter) chooseCovers(b *branch, p part) error {
	n := min(len(p.rows), coverSample)
	ids, x := make([]uint32, n), make([]float32, p.m.Cols)
	var block kernel.Block
	for i := range ids {
		at := i * len(p.rows) / n
		ids[i] = p.ids[at]
		p.m.Row(int(p.rows[at]), x)
		if !(kernel.Dot(x, x) < 1e35) {
			return &balance.RowError{Row: int(ids[i])}
		}
		if i == 0 {
			block.Reset(n, len(x), x)
		}
		block.Set(i, x)
	}
	t := tabulate(&block)
	candidates := make([]int, 0, n)
	for i, id := range ids {
		if s.Copy == nil || !s.Copy(id) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 {
		candidates = append(candidates, 0)
	}
	served := slices.Repeat([]float32{slices.Max(t.d)}, n)
	// A candidate's gain only ever falls, so the last one found is a bound on it.
	bound := slices.Repeat([]float32{math.MaxFloat32}, n)
	b.covers = nil
	for len(b.covers) < MaxCovers && len(candidates) > 0 {
		best, bestGain := 0, float32(-1)
		for c, i := range candidates {
			if bound[i] <= bestGain {
				continue
			}
			bound[i] = gain(served, t.from(i))
			if bound[i] > bestGain {
				best, bestGain = c, bound[i]
			}
		}
		for j, d := range t.from(candidates[best])[:n] {
			served[j] = min(served[j], d)
		}
		b.covers = append(b.covers, ids[candidates[best]])
		candidates = slices.Delete(candidates, best, best+1)
	}
	return nil
}

// gain sums max(0, served-d), without a branch.
func gain(served, d []float32) (sum float32) {
	d = d[:len(served)]
	for j, was := range served {
		sum += math.Float32frombits(uint32(max(0, int32(math.Float32bits(was-d[j])))))
	}
	return sum
}
