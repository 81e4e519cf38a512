package tree

import (
	"context"
	"math"
	"slices"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/internal/kernel"
	"github.com/espalier/espalier/internal/parallel"
)

const (
	// Neighbours are found exactly, for as many rows as maxPairs distances allow,
	// and for minProbes at least.
	maxPairs  = 500_000_000
	minProbes = 1000
	// probesAtOnce rows are compared with each piece of the matrix while it is in the cache.
	probesAtOnce = 128
)

// A neighbourhood is a position and its nearest others, nearest first.
type neighbourhood struct {
	position int
	nearest  shortlist // of positions
}

// neighbourhoods finds those of positions from end to end of the tree. It compares
// them with every row: a search through the tree would flatter the tree.
func (t *Tree) neighbourhoods(ctx context.Context, m balance.Matrix) ([]neighbourhood, error) {
	rows := len(t.Order)
	probes := make([]neighbourhood, min(rows, max(minProbes, maxPairs/rows)))
	for i := range probes {
		probes[i].position = i * rows / len(probes)
	}
	err := parallel.Ranges(ctx, 0, len(probes), probesAtOnce, func(_, lo, hi int) error {
		t.findNeighbours(probes[lo:hi], m)
		return nil
	})
	return probes, err
}

func (t *Tree) findNeighbours(probes []neighbourhood, m balance.Matrix) {
	x := make([]float32, m.Cols)
	origin := t.centroid(0)
	var asked, piece kernel.Block
	asked.Reset(len(probes), m.Cols, origin)
	for i, probe := range probes {
		asked.Set(i, m.Row(int(t.Order[probe.position]), x))
	}
	stride := len(asked.Norms)
	distances := make([]float32, kernel.Tile*stride)
	limits := slices.Repeat([]float32{math.MaxFloat32}, len(probes))
	for start := 0; start < len(t.Order); start += kernel.Tile {
		count := min(kernel.Tile, len(t.Order)-start)
		piece.Reset(count, m.Cols, origin)
		for r := range count {
			piece.Set(r, m.Row(int(t.Order[start+r]), x))
		}
		piece.Distances(distances, 0, &asked, nil)
		for r := range count {
			for i, d := range distances[r*stride:][:len(probes)] {
				if d < limits[i] && start+r != probes[i].position {
					probes[i].nearest.offer(int32(start+r), d)
					limits[i] = probes[i].nearest.limit()
				}
			}
		}
	}
}

// neighboursKept returns the share of the neighbours that lie in their probe's
// own node at a depth, or in its leaf if that is higher.
func (t *Tree) neighboursKept(probes []neighbourhood, depth int) float64 {
	var kept, all int
	for _, probe := range probes {
		path := t.Path(probe.position)
		node := t.Nodes[path[min(depth, len(path)-1)]]
		for _, neighbour := range probe.nearest.held() {
			all++
			if position := uint32(neighbour); node.Start <= position && position < node.End {
				kept++
			}
		}
	}
	if all == 0 {
		return 1
	}
	return float64(kept) / float64(all)
}
