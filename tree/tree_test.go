package tree

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/internal/fixture"
)

func blobs(seed uint64, n, cols, centres int, noise float64) balance.Matrix {
	rng := rand.New(rand.NewPCG(seed, 0))
	m := balance.Matrix{Cols: cols}
	for i := range n {
		centre := rand.New(rand.NewPCG(uint64(i*centres/n), 1))
		for range cols {
			m.Data = append(m.Data, float32(centre.NormFloat64()+noise*rng.NormFloat64()))
		}
	}
	return m
}

func drawCase(t *rapid.T) (balance.Matrix, Options) {
	m := blobs(rapid.Uint64().Draw(t, "data"), rapid.IntRange(1, 900).Draw(t, "n"), 3, rapid.IntRange(1, 5).Draw(t, "centres"),
		rapid.SampledFrom([]float64{0, 0.1}).Draw(t, "noise"))
	return m, Options{
		Fanout: rapid.IntRange(2, 12).Draw(t, "fanout"), LeafSize: rapid.IntRange(1, 400).Draw(t, "leaf"), Effort: 4,
		Balance: new(rapid.SampledFrom([]float64{0, 0.4, 1}).Draw(t, "beta")),
	}
}

func checkGuarantees(t *rapid.T, tree *Tree, rows []uint32, o Options) {
	if !slices.Equal(slices.Sorted(slices.Values(tree.Order)), slices.Sorted(slices.Values(rows))) {
		t.Fatal("the rows are not each in one leaf")
	}
	if bound := math.Ceil(math.Log(float64(len(rows))/float64(o.LeafSize))/math.Log(float64(o.Fanout))-1e-9) +
		1; float64(tree.Depth()) > max(bound, 0) {
		t.Fatalf("depth %d, bound %v", tree.Depth(), bound)
	}
	ids := map[uint32]bool{}
	for _, n := range tree.Nodes {
		covers := slices.Compact(slices.Sorted(slices.Values(n.Covers[:n.NumCovers])))
		if n.Children == 0 && n.Len() > o.LeafSize || n.Children == 1 || int(n.Children) > o.Fanout || ids[n.ID] ||
			len(covers) != min(n.Len(), MaxCovers) || covers[0] < n.Start || covers[len(covers)-1] >= n.End {
			t.Fatalf("bad node %+v", n)
		}
		ids[n.ID] = true
		if o.Split == Subjects {
			checkProportions(t, tree, n)
		}
	}
	for _, a := range tree.Retired {
		if ids[a.From] || !ids[a.To] {
			t.Fatalf("bad alias %+v", a)
		}
	}
}

func upTo(n int) (rows []uint32) {
	for i := range n {
		rows = append(rows, uint32(i))
	}
	return rows
}

func TestBuildKeepsItsGuaranteesWhateverTheThreadsAndMemory(t *testing.T) {
	t.Run("even", func(t *testing.T) { checkBuilds(t, drawCase) })
	t.Run("subjects", func(t *testing.T) { checkBuilds(t, drawLopsidedCase) })
}

func checkBuilds(t *testing.T, draw func(*rapid.T) (balance.Matrix, Options)) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		m, opts := draw(t)
		tree, err := Build(t.Context(), m, opts)
		if err != nil {
			t.Fatal(err)
		}
		checkGuarantees(t, tree, upTo(m.Len()), opts)
		opts.Threads, opts.Memory, opts.TempDir = 7, 2000, dir
		if spilled, err := Build(t.Context(), m, opts); err != nil || !cmp.Equal(spilled, tree) {
			t.Fatalf("another tree when spilling: %v", err)
		}
	})
}

func TestUpdatesKeepTheGuaranteesAndEveryID(t *testing.T) {
	t.Run("even", func(t *testing.T) { checkUpdates(t, drawCase) })
	t.Run("subjects", func(t *testing.T) { checkUpdates(t, drawLopsidedCase) })
}

func checkUpdates(t *testing.T, draw func(*rapid.T) (balance.Matrix, Options)) {
	rapid.Check(t, func(t *rapid.T) {
		m, opts := draw(t)
		next := rapid.IntRange(1, m.Len()).Draw(t, "first")
		rows := upTo(next)
		tree, err := Build(t.Context(), balance.Matrix{Cols: m.Cols, Data: m.Data[:next*m.Cols]}, opts)
		for step := 0; step < 5 && err == nil; step++ {
			added := upTo(rapid.IntRange(next, m.Len()).Draw(t, "upTo"))[next:]
			gone := rapid.IntRange(0, len(rows)-1).Draw(t, "gone")
			old := tree
			if tree, err = old.Update(t.Context(), m, added, rows[:gone], opts); err != nil {
				break
			}
			rows = append(rows[gone:], added...)
			next = next + len(added)
			checkGuarantees(t, tree, rows, opts)
			for _, was := range old.Nodes {
				if !slices.ContainsFunc(tree.Nodes, func(n Node) bool { return n.ID == was.ID }) &&
					!slices.ContainsFunc(tree.Retired, func(a Alias) bool { return a.From == was.ID }) {
					t.Fatalf("id %d leads nowhere", was.ID)
				}
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestARebuiltTreeInheritsIDsByOverlap(t *testing.T) {
	m := blobs(1, 288, 8, 4, 0.01)
	old, _ := Build(t.Context(), m, Options{})
	fresh, _ := Build(t.Context(), m, Options{Seed: 5})
	fresh.Inherit(old, func(row uint32) int { return int(row) })
	leafOf := func(t *Tree, row uint32) uint32 { return t.Nodes[t.Path(slices.Index(t.Order, row))[1]].ID }
	for row := range uint32(288) {
		if leafOf(old, row) != leafOf(fresh, row) {
			t.Fatalf("row %d changed its leaf's id", row)
		}
	}
}

func TestNeighboursInALeafAreAlike(t *testing.T) {
	m := balance.Matrix{Cols: 1, Data: []float32{5, 1, 4, 0, 3, 2}}
	tree, _ := Build(t.Context(), m, Options{})
	if want := []uint32{3, 1, 5, 4, 2, 0}; !slices.Equal(tree.Order, want) {
		t.Errorf("got %v", tree.Order)
	}
}

func TestCoversComeFromEachPartAndAvoidCopies(t *testing.T) {
	tree, _ := Build(t.Context(), blobs(1, 90, 8, 9, 0.01), Options{
		Copy: func(row uint32) bool { return row%10 != 3 && row%10 != 4 },
	})
	parts := map[uint32]bool{}
	for _, position := range tree.Nodes[0].Covers {
		if row := tree.Order[position]; row%10 == 3 || row%10 == 4 {
			parts[row/10] = true
		}
	}
	if len(parts) != 9 {
		t.Errorf("covers of %d parts", len(parts))
	}
}

func TestPartitionGivesSmallNodesAChildForEachRow(t *testing.T) {
	paths, err := Partition(t.Context(), balance.Matrix{Cols: 1, Data: []float32{0, 1, 50, 51, 100, 101}}, 3, Options{Fanout: 3})
	fixture.Must(t, err)
	for row := 0; row < 6; row += 2 {
		if a, b := paths[3*row:], paths[3*row+3:]; a[0] != b[0] || a[1] != 0 || b[1] != 1 || a[2]+b[2] != 0 {
			t.Errorf("got %v", paths)
		}
	}
}

func TestNearestAgreesWithBruteForce(t *testing.T) {
	m := blobs(2, 8000, 12, 60, 0.5)
	tree, _ := Build(t.Context(), m, Options{Effort: 4})
	ordered := balance.Matrix{Cols: m.Cols}
	for _, row := range tree.Order {
		ordered.Data = append(ordered.Data, m.Data[int(row)*m.Cols:][:m.Cols]...)
	}
	right := 0
	for i := range 40 {
		q, all := m.Data[i*200*m.Cols:][:m.Cols], []float32{}
		for row := range slices.Chunk(m.Data, m.Cols) {
			all = append(all, distance(q, row))
		}
		slices.Sort(all)
		for _, n := range tree.Nearest(q, 10, func(start, end int) balance.Matrix {
			return balance.Matrix{Cols: m.Cols, Data: ordered.Data[start*m.Cols : end*m.Cols]}
		}) {
			if n.Distance <= all[9] {
				right++
			}
		}
	}
	if right < 380 {
		t.Errorf("%d of 400 neighbours found", right)
	}
}

var twoLeaves = &Tree{
	Nodes: []Node{
		{First: 1, Children: 2, End: 8}, {ID: 1, First: 3, End: 4, NumCovers: 1},
		{ID: 2, First: 3, Start: 4, End: 8, NumCovers: 1, Covers: [9]uint32{7}},
	},
	Order: upTo(8), Centroids: []float32{0, 0, 0},
}

func TestALabelSetsANodeApart(t *testing.T) {
	got := twoLeaves.Label(0, nil, func(position int) []Term {
		return []Term{{"animal", 1}, {[]string{"red panda", "otter"}[position/4], 1}, {fmt.Sprint("one-off", position), 1}}
	})
	if diff := cmp.Diff([][]string{{"red panda"}, {"otter"}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestMeasuresMatchScikitLearn(t *testing.T) {
	q, err := twoLeaves.Evaluate(t.Context(), balance.Matrix{Cols: 1, Data: []float32{0, 1, 2, 6, 7, 8, 9, 10}},
		[]int32{0, 0, 0, 1, 1, 1, 1, 1})
	fixture.Must(t, err)
	// v_measure_score([0,0,0,1,1,1,1,1], [0,0,0,0,1,1,1,1]) is 0.5616.
	if l := q.Levels[0]; *l.Purity != 0.875 || math.Abs(*l.VMeasure-0.5616) > 1e-4 || q.Findability != 0.875 {
		t.Errorf("got %v, %v, %v", *l.Purity, *l.VMeasure, q.Findability)
	}
}
