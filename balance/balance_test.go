package balance

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/espalier/espalier/internal/fixture"
)

// awkward draws rows that resist balance: repeated, lopsided, sorted or far out.
func awkward(t *rapid.T) Matrix {
	n := rapid.IntRange(1, 1500).Draw(t, "n")
	cols := rapid.IntRange(1, 20).Draw(t, "cols")
	distinct := rapid.IntRange(1, 6).Draw(t, "distinct")
	noise := rapid.SampledFrom([]float64{0, 1e-3, 1}).Draw(t, "noise")
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "data"), 0))
	m := Matrix{Cols: cols}
	for i := range n * cols {
		place := math.Floor(math.Pow(float64(i/cols)/float64(n), 6) * float64(distinct))
		m.Data = append(m.Data, float32(place*place*100+noise*rng.NormFloat64()))
	}
	return m
}

func TestSizesKeepTheirGuaranteeAtAnyThreadCount(t *testing.T) {
	defer func(old int) { maxStored = old }(maxStored)
	rapid.Check(t, func(t *rapid.T) {
		m := awkward(t)
		n := m.Len()
		k := rapid.IntRange(1, min(m.Len(), 20)).Draw(t, "k")
		maxStored = rapid.SampledFrom([]int{1000, 1 << 20}).Draw(t, "stored")
		opts := Options{
			Beta:   new(rapid.SampledFrom([]float64{1e-6, 0.1, 0.4, 0.9, 1}).Draw(t, "beta")),
			Effort: rapid.SampledFrom([]float64{0, 0.1}).Draw(t, "effort"), Threads: 1,
		}
		r, err := Cluster(t.Context(), m, k, opts)
		if err != nil {
			t.Fatal(err)
		}
		sizes := make([]int, k)
		for _, label := range r.Labels {
			sizes[label]++
		}
		least, most := slices.Min(sizes), slices.Max(sizes)
		if !slices.Equal(sizes, r.Sizes) || least < 1 || float64(most) > math.Ceil(1.5*float64(n)/float64(k)) ||
			*opts.Beta == 1 && most-least > 1 {
			t.Fatalf("sizes %v, reported as %v", sizes, r.Sizes)
		}
		opts.Threads = 5
		if again, _ := Cluster(t.Context(), m, k, opts); !slices.Equal(again.Labels, r.Labels) {
			t.Fatal("the result depends on the threads")
		}
	})
}

func TestBetaZeroIsPlainKMeans(t *testing.T) {
	m := Matrix{Cols: 1, Data: []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 1000}}
	r, err := Cluster(t.Context(), m, 2, Options{Beta: new(0.0)})
	fixture.Must(t, err)
	if far := r.Labels[9]; r.Sizes[far] != 1 || math.Abs(float64(r.Centroids[1-far])-4) > 1e-3 {
		t.Errorf("got %+v", r)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	nan := float32(math.NaN())
	for want, m := range map[string]Matrix{
		"empty":      {Cols: 2},
		"ragged":     {Cols: 2, Data: []float32{1, 2, 3, 4, 5}},
		"of 1 rows":  {Cols: 1, Data: []float32{1}},
		"row 1 ":     {Cols: 1, Data: []float32{1, nan, 3}},
		"row 2 ":     {Cols: 1, Data: []float32{1, 2, float32(math.Inf(1))}},
		"row 50000 ": {Cols: 1, Data: append(make([]float32, 50000), nan)},
	} {
		if _, err := Cluster(t.Context(), m, 2, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
