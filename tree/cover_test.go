package tree

import (
	"math/rand/v2"
	"testing"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/internal/fixture"
)

// A cloud is some rows round one point.
type cloud struct {
	rows  int
	noise float64
}

// clouds puts each cloud on an axis of its own, and returns the cloud of each row.
func clouds(seed uint64, list ...cloud) (m balance.Matrix, cloudOf []int) {
	rng := rand.New(rand.NewPCG(seed, 0))
	m.Cols = 32
	for number, c := range list {
		for range c.rows {
			row := make([]float32, m.Cols)
			for i := range row {
				row[i] = float32(c.noise * rng.NormFloat64())
			}
			row[number]++
			m.Data = append(m.Data, row...)
			cloudOf = append(cloudOf, number)
		}
	}
	return m, cloudOf
}

// rootCovers returns the rows that cover a tree of one leaf.
func rootCovers(t *testing.T, m balance.Matrix, opts Options) (rows []uint32) {
	t.Helper()
	opts.LeafSize = m.Len()
	tree, err := Build(t.Context(), m, opts)
	fixture.Must(t, err)
	root := tree.Nodes[0]
	for _, position := range root.Covers[:root.NumCovers] {
		rows = append(rows, tree.Order[position])
	}
	return rows
}

func TestTilesFollowTheSharesOfSubjects(t *testing.T) {
	// Seven tenths, a tight fifth, and five strays that would each take a tile on distance alone.
	stray := cloud{4, 0.02}
	for seed := range uint64(10) {
		m, cloudOf := clouds(seed, cloud{40, 0.005}, cloud{140, 0.06}, stray, stray, stray, stray, stray)
		covers := rootCovers(t, m, Options{})
		tiles := map[int]int{}
		for _, row := range covers {
			tiles[cloudOf[row]]++
		}
		if cloudOf[covers[0]] != 1 || tiles[0] < 1 || tiles[1] < 6 {
			t.Errorf("seed %d: cloud %d leads, and the tiles are %v", seed, cloudOf[covers[0]], tiles)
		}
	}
}

func TestFlawedRowsAreCoversOnlyWhereThereIsNoOther(t *testing.T) {
	m, cloudOf := clouds(1, cloud{50, 0.01}, cloud{3, 0.05})
	covers := rootCovers(t, m, Options{Flawed: func(row uint32) bool { return cloudOf[row] == 0 }})
	if len(covers) != 3 || min(covers[0], covers[1], covers[2]) < 50 {
		t.Errorf("with three sound rows, the covers are %v", covers)
	}
	covers = rootCovers(t, m, Options{Flawed: func(uint32) bool { return true }})
	if len(covers) != MaxCovers {
		t.Errorf("with no sound row, the covers are %v", covers)
	}
}
