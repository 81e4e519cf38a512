package projection

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/espalier/espalier/internal/kernel"
	"github.com/espalier/espalier/tree"
)

const (
	maxTextDims = 64
	maxTerms    = 4096
	maxExamples = 1024
)

// fitText makes CF-IDF vectors dense by latent semantic analysis of their co-occurrence, and scales them
// so that text has the given share of the variance.
func (s *Space) fitText(sample []Item, weight float64) {
	having := map[string]int{}
	for _, it := range sample {
		for _, term := range it.Terms {
			having[term.Text]++
		}
	}
	// A term of one item, or of all, tells none apart.
	maps.DeleteFunc(having, func(_ string, n int) bool { return n < 2 || n == len(sample) })
	if len(having) == 0 {
		return
	}
	s.Terms = slices.SortedFunc(maps.Keys(having), func(a, b string) int { return cmp.Or(having[b]-having[a], cmp.Compare(a, b)) })
	s.Terms = s.Terms[:min(len(s.Terms), maxTerms)]
	s.prepare()
	s.TextDims = min(maxTextDims, len(s.Terms))
	s.TextScale = 1
	// C holds the cosines between terms, taken as the sets of items that have them.
	// A term's vector is its row of C, reduced: so "jet" lies near "plane".
	together := s.gram(sample, func(_ []tree.Term, t tree.Term) float32 { return 1 / float32(math.Sqrt(float64(having[t.Text]))) })
	weighted := s.gram(sample, func(all []tree.Term, t tree.Term) float32 {
		var squares float32
		for _, other := range all {
			squares += other.Weight * other.Weight
		}
		return t.Weight / float32(math.Sqrt(float64(squares)))
	})
	basis := leading(s.TextDims, len(s.Terms), 4, func(basis []float32) []float32 {
		return transpose(together(weighted(together(transpose(basis, len(s.Terms))))), s.TextDims)
	})
	s.TermVectors = together(transpose(basis, len(s.Terms)))

	var visuals, texts [][]float32
	all := s.VisualParts(sample)
	for i, it := range sample {
		if text := make([]float32, s.TextDims); s.embed(text, it.Terms) {
			visuals = append(visuals, all[i*s.LookDims:][:s.LookDims])
			texts = append(texts, text)
		}
	}
	// Text that only a few items have must not decide where the others go.
	weight *= min(1, 2*float64(len(texts))/float64(len(sample)))
	s.TextScale = float32(math.Sqrt(weight / (1 - weight) * max(variance(visuals), 0.05) / max(variance(texts), 0.5)))
	for i, n := 0, min(len(texts), maxExamples); i < n; i++ {
		s.Examples = append(append(s.Examples, visuals[i*len(texts)/n]...), texts[i*len(texts)/n]...)
	}
}

// gram returns multiplication by M^T M, where M has a row for each item and value
// gives its entries. Operands have a row of TextDims for each term.
func (s *Space) gram(sample []Item, value func(all []tree.Term, t tree.Term) float32) func([]float32) []float32 {
	type entry struct {
		at    int
		value float32
	}
	rows := make([][]entry, len(sample))
	for i, it := range sample {
		for _, term := range it.Terms {
			if n, known := s.numbers[term.Text]; known {
				rows[i] = append(rows[i], entry{n * s.TextDims, value(it.Terms, term)})
			}
		}
	}
	return func(in []float32) []float32 {
		out := make([]float32, len(in))
		sum := make([]float32, s.TextDims)
		for _, row := range rows {
			clear(sum)
			for _, e := range row {
				addScaled(sum, in[e.at:], e.value)
			}
			for _, e := range row {
				addScaled(out[e.at:][:s.TextDims], sum, e.value)
			}
		}
		return out
	}
}

func transpose(m []float32, cols int) []float32 {
	out, rows := make([]float32, len(m)), len(m)/cols
	for i, x := range m {
		out[i%cols*rows+i/cols] = x
	}
	return out
}

func variance(vectors [][]float32) (sum float64) {
	if len(vectors) == 0 {
		return 0
	}
	mean := make([]float32, len(vectors[0]))
	for i, v := range vectors {
		kernel.Blend(mean, v, 1/float32(i+1))
	}
	for _, v := range vectors {
		sum += float64(kernel.Squared(mean, v))
	}
	return sum / float64(len(vectors))
}

// embed writes the text part of a vector, and reports whether the terms said anything.
func (s *Space) embed(dst []float32, terms []tree.Term) bool {
	for _, term := range terms {
		if n, known := s.numbers[term.Text]; known {
			addScaled(dst, s.TermVectors[n*s.TextDims:], term.Weight)
		}
	}
	return scaleTo(dst, s.TextScale)
}

// borrow gives up to four vectors without text that of the examples they look most
// like. Left at zero, they would be alike for the one reason that they lack text.
func (s *Space) borrow(vectors [][]float32) {
	const lenders = 3
	var tile kernel.Block
	tile.Reset(len(vectors), s.LookDims, nil)
	for i, v := range vectors {
		tile.Set(i, v)
	}
	stride := len(s.neighbours.Norms)
	count := len(s.Examples) / s.Dims()
	out := make([]float32, kernel.Tile*stride)
	tile.Distances(out, 0, &s.neighbours, nil)
	for i, v := range vectors {
		distances, text := out[i*stride:][:count], v[s.LookDims:]
		for rank := range min(lenders, count) {
			nearest := 0
			for j, d := range distances {
				if d < distances[nearest] {
					nearest = j
				}
			}
			distances[nearest] = math.MaxFloat32
			for j := range text {
				text[j] += s.Examples[nearest*s.Dims()+s.LookDims+j] / float32(rank+1)
			}
		}
		scaleTo(text, s.TextScale)
	}
}
