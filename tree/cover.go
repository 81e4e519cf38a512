package tree

import (
	"cmp"
	"math"
	"slices"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/internal/kernel"
)

const (
	// coverSample is the most rows that stand for a node when its covers are chosen.
	coverSample = 384
	// A mosaic has twelve cells, so a subject earns one from half a cell's share of the rows.
	minCoverShare = 0.5 / 12
	// minorDiscount puts a row that stands for less than that behind all that stand for more.
	minorDiscount = 1e-6
	// maxSquaredLength keeps sums of squared distances within a float32.
	maxSquaredLength = 1e35
)

// chooseCovers picks the rows that leave every other row closest to some cover
// (greedy facility location). Each next one serves the rows worst served so far,
// so it differs from the others without being an outlier. They are then put in
// order of how much of the node is like them, which gives the largest subject the
// largest tile.
func (s *splitter) chooseCovers(b *branch, p part) error {
	ids, distances, err := sampleForCovers(p)
	if err != nil {
		return err
	}
	var candidates []int
	for i, id := range ids {
		if s.Copy == nil || !s.Copy(id) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 {
		candidates = []int{0}
	}
	flawed := func(i int) bool { return s.Flawed != nil && s.Flawed(ids[i]) }
	chosen := newCoverChoice(distances, len(ids)).pick(candidates, flawed)
	if len(chosen) == 0 { // a group of blank pictures is best shown as that
		chosen = newCoverChoice(distances, len(ids)).pick(candidates, func(int) bool { return false })
	}
	b.covers = nil
	for _, i := range mostTypicalFirst(chosen, distances, len(ids)) {
		b.covers = append(b.covers, ids[i])
	}
	return nil
}

// sampleForCovers returns the ids of rows from end to end of p, and the distances between them.
func sampleForCovers(p part) ([]uint32, table, error) {
	ids := make([]uint32, min(len(p.rows), coverSample))
	x := make([]float32, p.m.Cols)
	var block kernel.Block
	for i := range ids {
		at := i * len(p.rows) / len(ids)
		ids[i] = p.ids[at]
		p.m.Row(int(p.rows[at]), x)
		if !(kernel.Dot(x, x) < maxSquaredLength) { // NaN fails too
			return nil, table{}, &balance.RowError{Row: int(ids[i])}
		}
		if i == 0 {
			block.Reset(len(ids), len(x), x)
		}
		block.Set(i, x)
	}
	return ids, tabulate(&block), nil
}

// A coverChoice is the state of the greedy choice among the rows of a sample.
type coverChoice struct {
	distances table
	// served is each row's distance to its nearest cover so far.
	served []float32
	// bound is the last score found for each row. Scores only ever fall, so most
	// rows need not be scored again.
	bound []float32
}

func newCoverChoice(distances table, rows int) coverChoice {
	return coverChoice{
		distances: distances,
		served:    slices.Repeat([]float32{slices.Max(distances.d)}, rows),
		bound:     slices.Repeat([]float32{math.MaxFloat32}, rows),
	}
}

// pick chooses up to MaxCovers of the candidates. It asks whether a row is flawed
// only when it would be chosen, since the answer may need a read.
func (c coverChoice) pick(candidates []int, flawed func(row int) bool) (chosen []int) {
	candidates = slices.Clone(candidates)
	for len(chosen) < MaxCovers && len(candidates) > 0 {
		at := c.best(candidates)
		row := candidates[at]
		candidates = slices.Delete(candidates, at, at+1)
		if flawed(row) {
			continue
		}
		chosen = append(chosen, row)
		for other, d := range c.distances.from(row)[:len(c.served)] {
			c.served[other] = min(c.served[other], d)
		}
	}
	return chosen
}

// best returns the index of the candidate with the highest score.
func (c coverChoice) best(candidates []int) (best int) {
	bestScore := float32(-1)
	for at, row := range candidates {
		if c.bound[row] <= bestScore {
			continue
		}
		score := gain(c.served, c.distances.from(row))
		if score > bestScore && c.isMinor(row) {
			score *= minorDiscount
		}
		c.bound[row] = score
		if score > bestScore {
			best = at
			bestScore = score
		}
	}
	return best
}

// isMinor reports a row that would be the nearest cover of too few others to earn a tile.
func (c coverChoice) isMinor(row int) bool {
	needed := minCoverShare * float64(len(c.served))
	for other, d := range c.distances.from(row)[:len(c.served)] {
		if d <= c.served[other] {
			needed--
		}
		if needed <= 0 {
			return false
		}
	}
	return true
}

// gain sums max(0, served-d), without a branch: a negative float is a negative integer too.
func gain(served, d []float32) (sum float32) {
	d = d[:len(served)]
	for j, was := range served {
		bits := int32(math.Float32bits(was - d[j]))
		sum += math.Float32frombits(uint32(max(0, bits)))
	}
	return sum
}

// mostTypicalFirst orders covers by their mean distance to the rows from their
// nearest fifth to their nearest half. That is short only within a large subject:
// the very nearest rows would favour a small tight one, and all the rows whatever
// lies between two subjects.
func mostTypicalFirst(covers []int, distances table, rows int) []int {
	remoteness := make(map[int]float32, len(covers))
	sorted := make([]float32, rows)
	for _, cover := range covers {
		copy(sorted, distances.from(cover))
		slices.Sort(sorted)
		for _, d := range sorted[rows/5 : rows/2+1] {
			remoteness[cover] += d
		}
	}
	slices.SortStableFunc(covers, func(a, b int) int { return cmp.Compare(remoteness[a], remoteness[b]) })
	return covers
}
