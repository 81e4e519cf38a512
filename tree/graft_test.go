package tree

import (
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/internal/fixture"
)

func head(m balance.Matrix, rows int) balance.Matrix {
	return balance.Matrix{Cols: m.Cols, Data: m.Data[:rows*m.Cols]}
}

// growBy adds the rest of m to a tree, step rows at a time.
func growBy(t *testing.T, tree *Tree, m balance.Matrix, step int, opts Options) *Tree {
	t.Helper()
	for added := range slices.Chunk(upTo(m.Len())[len(tree.Order):], step) {
		var err error
		tree, err = tree.Update(t.Context(), m, added, nil, opts)
		fixture.Must(t, err)
	}
	return tree
}

// hasGroupOf reports whether a node holds the given share of the rows from first on, and no others.
func hasGroupOf(tree *Tree, first int, share float64) bool {
	return slices.ContainsFunc(tree.Nodes, func(n Node) bool {
		return float64(n.Len()) >= share*float64(len(tree.Order)-first) && int(slices.Min(tree.Order[n.Start:n.End])) >= first
	})
}

// keptLinks returns the share of the rows of old's leaves that the leaves' ids still lead to.
func keptLinks(old, next *Tree) float64 {
	kept := 0
	for _, leaf := range old.Nodes {
		at := slices.IndexFunc(next.Nodes, func(n Node) bool { return n.ID == leaf.ID })
		if leaf.Children > 0 || at < 0 {
			continue
		}
		for _, row := range old.Order[leaf.Start:leaf.End] {
			if slices.Contains(next.Order[next.Nodes[at].Start:next.Nodes[at].End], row) {
				kept++
			}
		}
	}
	return float64(kept) / float64(len(old.Order))
}

func TestANewSubjectGetsAGroupOfItsOwn(t *testing.T) {
	for name, c := range map[string]struct {
		old          []int
		added, steps int
	}{
		"at a spare place":        {[]int{80, 80, 70, 60, 50}, 15, 1},
		"when the level is full":  {slices.Repeat([]int{50}, 12), 60, 1},
		"too large for a leaf":    {[]int{90, 90, 80, 80, 70, 70}, 130, 1},
		"small in a large tree":   {slices.Repeat([]int{60}, 40), 12, 1},
		"one picture at a time":   {[]int{80, 80, 70, 60, 50}, 30, 30},
		"a few pictures at first": {[]int{90, 90, 80, 80, 70, 70}, 60, 20},
	} {
		m, _ := mixture(3, 32, 0.4, append(slices.Clone(c.old), c.added)...)
		opts := Options{Split: Subjects, Effort: 8}
		first := m.Len() - c.added
		old := mustBuild(t, head(m, first), opts)
		grown := growBy(t, old, m, c.added/c.steps, opts)
		share := 1.0
		if c.steps > 1 { // the first few come before anything shows that they are a subject
			share = 0.9
		}
		if !hasGroupOf(grown, first, share) {
			t.Errorf("%s: no group holds just the new subject; the cards hold %v", name, topSizes(grown))
		}
		if kept := keptLinks(old, grown); kept < 1 {
			t.Errorf("%s: %.3f of the rows are still under their leaf's id", name, kept)
		}
	}
}

func TestNewRowsJoinTheirSubjectAndMakeNoGroup(t *testing.T) {
	sorted, sortedClasses := mixture(2, 32, 0.4, 95, 90, 60, 40, 30, 20, 15)
	m := balance.Matrix{Cols: sorted.Cols}
	var classes []int32
	for _, row := range rand.New(rand.NewPCG(1, 1)).Perm(sorted.Len()) {
		m.Data = append(m.Data, sorted.Data[row*m.Cols:][:m.Cols]...)
		classes = append(classes, sortedClasses[row])
	}
	opts := Options{Split: Subjects}
	old := mustBuild(t, head(m, 280), opts)
	for _, step := range []int{1, 10, 70} {
		grown := growBy(t, old, m, step, opts)
		top := mustEvaluate(t, grown, m, classes).Levels[0]
		if *top.Purity != 1 || *top.Whole != 1 || len(grown.Nodes) != len(old.Nodes) {
			t.Errorf("%d at a time: purity %v, whole %v, cards of %v", step, *top.Purity, *top.Whole, topSizes(grown))
		}
	}
}

func TestAGroupThatDwindlesToACrumbJoinsAnother(t *testing.T) {
	m, _ := mixture(1, 32, 0.4, 20, 60, 70, 80)
	opts := Options{Split: Subjects}
	next, err := mustBuild(t, m, opts).Update(t.Context(), m, nil, upTo(19), opts)
	fixture.Must(t, err)
	if sizes := topSizes(next); len(sizes) != 3 || len(next.Retired) != 1 {
		t.Errorf("got cards of %v, and %d retired ids", sizes, len(next.Retired))
	}
}

// Small steps leave the root unbuilt, so that grafts, promotions and crumbs are what is tried.
func TestSmallUpdatesKeepTheGuaranteesWhateverTheThreads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, opts := drawLopsidedCase(t)
		next := (2*m.Len() + 2) / 3
		rows := upTo(next)
		tree, err := Build(t.Context(), head(m, next), opts)
		for step := 0; step < 6 && err == nil; step++ {
			added := upTo(min(m.Len(), next+rapid.IntRange(0, m.Len()/8).Draw(t, "added")))[next:]
			start := rapid.IntRange(0, len(rows)-1).Draw(t, "start")
			end := min(len(rows), start+rapid.IntRange(0, len(rows)/20).Draw(t, "gone"))
			opts.Threads = 7
			threaded, _ := tree.Update(t.Context(), m, added, rows[start:end], opts)
			opts.Threads = 1
			if tree, err = tree.Update(t.Context(), m, added, rows[start:end], opts); err == nil {
				if !reflect.DeepEqual(tree, threaded) {
					t.Fatal("another tree with more threads")
				}
				rows = slices.Concat(rows[:start], rows[end:], added)
				next += len(added)
				checkGuarantees(t, tree, rows, opts)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestRebuildingASubtreeCostsNothingForTheRowsOutsideIt(t *testing.T) {
	const outside = 500_000
	opts := Options{Fanout: 3, LeafSize: 3, Effort: 1, Threads: 1}
	m := blobs(1, 1900, 1, 1, 1)
	tree := mustBuild(t, m, opts)
	// Every fifth parent of leaves loses most of its rows.
	var removed []uint32
	for i, n := range tree.Nodes {
		if i%5 == 0 && n.Children > 0 && tree.Nodes[n.First].Children == 0 {
			for _, leaf := range tree.Nodes[n.First:][:n.Children] {
				removed = append(removed, tree.Order[leaf.Start+1:leaf.End]...)
			}
		}
	}
	allocated := func(m balance.Matrix) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := tree.Update(t.Context(), m, nil, removed, opts)
		runtime.ReadMemStats(&after)
		fixture.Must(t, err)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	padded := balance.Matrix{Cols: 1, Data: slices.Concat(m.Data, make([]float32, outside))}
	const fewTables = 24 // bytes a row, which an update may take once
	if perRow := (allocated(padded) - allocated(m)) / outside; perRow > fewTables {
		t.Errorf("allocated %.0f bytes for each row outside the tree", perRow)
	}
}
