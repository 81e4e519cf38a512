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
	// keptNeighbours is how many of a row's nearest others should share its group.
	keptNeighbours = 10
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
	nearest  []Neighbour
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
					limits[i] = probes[i].add(Neighbour{start + r, d})
				}
			}
		}
	}
}

// add takes a neighbour, and returns the distance that the next must beat.
func (n *neighbourhood) add(neighbour Neighbour) (limit float32) {
	at := len(n.nearest)
	for at > 0 && n.nearest[at-1].Distance > neighbour.Distance {
		at--
	}
	n.nearest = slices.Insert(n.nearest, at, neighbour)
	if len(n.nearest) < keptNeighbours {
		return math.MaxFloat32
	}
	n.nearest = n.nearest[:keptNeighbours]
	return n.nearest[keptNeighbours-1].Distance
}

// neighboursKept returns the share of the neighbours that lie in their probe's
// own node at a depth, or in its leaf if that is higher.
func (t *Tree) neighboursKept(probes []neighbourhood, depth int) float64 {
	var kept, all int
	for _, probe := range probes {
		path := t.Path(probe.position)
		node := t.Nodes[path[min(depth, len(path)-1)]]
		for _, neighbour := range probe.nearest {
			all++
			if position := uint32(neighbour.Position); node.Start <= position && position < node.End {
				kept++
			}
		}
	}
	if all == 0 {
		return 1
	}
	return float64(kept) / float64(all)
}
