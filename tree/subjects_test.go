package tree

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/internal/fixture"
	"github.com/espalier/espalier/internal/npy"
)

// mixture returns subjects of the given sizes, one after another, and each row's subject.
func mixture(seed uint64, cols int, noise float64, sizes ...int) (balance.Matrix, []int32) {
	rng := rand.New(rand.NewPCG(seed, 0))
	m := balance.Matrix{Cols: cols}
	var classes []int32
	centre := make([]float64, cols)
	for class, size := range sizes {
		for j := range centre {
			centre[j] = rng.NormFloat64()
		}
		for range size {
			for _, x := range centre {
				m.Data = append(m.Data, float32(x+noise*rng.NormFloat64()))
			}
			classes = append(classes, int32(class))
		}
	}
	return m, classes
}

// drawLopsidedCase includes giants, lone outliers, rows that are all the same, and rows on a line.
func drawLopsidedCase(t *rapid.T) (balance.Matrix, Options) {
	sizes := rapid.SliceOfN(rapid.SampledFrom([]int{1, 2, 7, 20, 60, 250}), 1, 9).Draw(t, "sizes")
	cols := rapid.SampledFrom([]int{1, 3, 20}).Draw(t, "cols")
	noise := rapid.SampledFrom([]float64{0, 0.05, 1}).Draw(t, "noise")
	m, _ := mixture(rapid.Uint64().Draw(t, "data"), cols, noise, sizes...)
	return m, Options{
		Split:    Subjects,
		Fanout:   rapid.SampledFrom([]int{2, 3, 5, 12, 40}).Draw(t, "fanout"),
		LeafSize: rapid.SampledFrom([]int{1, 3, 10, 30, 100}).Draw(t, "leaf"),
		Balance:  new(rapid.SampledFrom([]float64{0, 0.4, 0.4, 0.9, 1}).Draw(t, "beta")),
		Effort:   rapid.SampledFrom([]float64{0.5, 4}).Draw(t, "effort"),
	}
}

func checkProportions(t *rapid.T, tree *Tree, n Node) {
	for _, child := range tree.Nodes[n.First:][:n.Children] {
		share := float64(n.Len()) / float64(n.Children)
		size := float64(child.Len())
		if size > 3*share || size < share/16 || size < min(4, share/4) {
			t.Fatalf("one of %d children holds %v of %d rows", n.Children, size, n.Len())
		}
	}
}

func mustBuild(t *testing.T, m balance.Matrix, opts Options) *Tree {
	t.Helper()
	tree, err := Build(t.Context(), m, opts)
	fixture.Must(t, err)
	return tree
}

func mustEvaluate(t *testing.T, tree *Tree, m balance.Matrix, classes []int32) Quality {
	t.Helper()
	q, err := tree.Evaluate(t.Context(), m, classes)
	fixture.Must(t, err)
	return q
}

func topSizes(tree *Tree) (sizes []int) {
	for _, n := range tree.Nodes[1:][:tree.Nodes[0].Children] {
		sizes = append(sizes, n.Len())
	}
	slices.Sort(sizes)
	return sizes
}

func TestEachDistinctSubjectGetsOneCardWhateverItsSize(t *testing.T) {
	for name, sizes := range map[string][]int{
		"lopsided":             {6, 9, 15, 20, 40, 60, 90},
		"too large for a leaf": {20, 40, 80, 150, 260},
		"few":                  {150, 170, 200},
		"many and small":       {9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19},
	} {
		for seed := range uint64(3) {
			m, classes := mixture(seed, 32, 0.4, sizes...)
			tree := mustBuild(t, m, Options{Split: Subjects, Seed: seed})
			purity := *mustEvaluate(t, tree, m, classes).Levels[0].Purity
			if got := topSizes(tree); !slices.Equal(got, sizes) || purity != 1 {
				t.Errorf("%s: got cards of %v with a purity of %v, want %v", name, got, purity, sizes)
			}
		}
	}
}

func TestSmallSubjectsShareACardToKeepAGiantWhole(t *testing.T) {
	// Among seven cards, none could hold more than 257 of the 600 rows.
	m, classes := mixture(1, 32, 0.4, 330, 90, 80, 60, 20, 10, 10)
	tree := mustBuild(t, m, Options{Split: Subjects})
	if top := mustEvaluate(t, tree, m, classes).Levels[0]; *top.Whole != 1 || *top.Purity < 0.93 {
		t.Errorf("got cards of %v, whole %.3f, purity %.3f", topSizes(tree), *top.Whole, *top.Purity)
	}
}

func TestSpareCardsDoNotTearRealSubjectsUp(t *testing.T) {
	file, err := npy.Open(fixture.Shared(t, "vectors/corel1k.npy")) // ten classes of 100, in order
	fixture.Must(t, err)
	defer file.Close()
	_, halves, err := file.Plain("")
	fixture.Must(t, err)
	m := balance.Matrix{Cols: file.Cols}
	var classes []int32
	for class, size := range []int{0, 20, 0, 100, 100, 100, 100, 15, 100} {
		m.Half = append(m.Half, halves[class*100*m.Cols:][:size*m.Cols]...)
		classes = append(classes, slices.Repeat([]int32{int32(class)}, size)...)
	}
	tree := mustBuild(t, m, Options{Split: Subjects})
	if top := mustEvaluate(t, tree, m, classes).Levels[0]; *top.Whole < 0.93 || *top.Purity < 0.98 {
		t.Errorf("got cards of %v, whole %.3f, purity %.3f", topSizes(tree), *top.Whole, *top.Purity)
	}
}

func TestAHundredLopsidedSubjectsStayWholeInAShallowTree(t *testing.T) {
	// The even tree is nearly full at the first size, so any slack costs depth.
	for _, largest := range []int{200, 600} {
		var sizes []int
		for rank := 1; rank <= 100; rank++ {
			sizes = append(sizes, largest/rank)
		}
		m, classes := mixture(1, 32, 0.8, sizes...)
		even := mustEvaluate(t, mustBuild(t, m, Options{Effort: 8}), m, classes)
		got := mustEvaluate(t, mustBuild(t, m, Options{Split: Subjects, Effort: 8}), m, classes)
		if whole := *got.Levels[0].Whole; whole < 0.95 {
			t.Errorf("%d rows: whole is %.3f", m.Len(), whole)
		}
		if got.MeanDepth > even.MeanDepth+0.3 || got.Findability < even.Findability {
			t.Errorf("%d rows: depth %.2f and findability %.3f, against %.2f and %.3f when even",
				m.Len(), got.MeanDepth, got.Findability, even.MeanDepth, even.Findability)
		}
	}
}

func TestABalanceOfOneGivesEqualSizesEvenBySubject(t *testing.T) {
	m, _ := mixture(1, 8, 0.1, 300, 100, 20, 12)
	sizes := topSizes(mustBuild(t, m, Options{Split: Subjects, Balance: new(1.0)}))
	if sizes[len(sizes)-1]-sizes[0] > 1 {
		t.Errorf("got %v", sizes)
	}
}

func TestPartitionBySubjectMakesAllTheChildrenAskedFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, opts := drawLopsidedCase(t)
		if m.Len() < opts.Fanout {
			return
		}
		paths, err := Partition(t.Context(), m, 1, opts)
		if err != nil {
			t.Fatal(err)
		}
		sizes := make([]int, opts.Fanout)
		for _, child := range paths {
			sizes[child]++
		}
		if slices.Min(sizes) == 0 || slices.Max(sizes)*opts.Fanout > 3*m.Len() {
			t.Fatalf("got %v", sizes)
		}
	})
}

func TestSubjectsThatAreAllAsFarApartMakeNoGiants(t *testing.T) {
	const fanout = 8
	m, _ := mixture(1, 256, 0.5, slices.Repeat([]int{4}, 600)...)
	paths, err := Partition(t.Context(), m, 1, Options{Split: Subjects, Fanout: fanout, Effort: 1})
	fixture.Must(t, err)
	sizes := make([]int, fanout)
	for _, child := range paths {
		sizes[child]++
	}
	if share := m.Len() / fanout; slices.Max(sizes) > 2*share || slices.Min(sizes) < share/3 {
		t.Errorf("got %v, where an even share is %d", sizes, share)
	}
}

func TestAFanOutTooWideToJoinIsRefused(t *testing.T) {
	m, _ := mixture(1, 2, 1, 1001)
	if _, err := Partition(t.Context(), m, 1, Options{Split: Subjects, Fanout: 1001}); err == nil {
		t.Error("got no error")
	}
}

func TestAnUnknownSplitIsRefused(t *testing.T) {
	m, _ := mixture(1, 2, 0, 3)
	if _, err := Build(t.Context(), m, Options{Split: "odd"}); err == nil {
		t.Error("got no error")
	}
}
