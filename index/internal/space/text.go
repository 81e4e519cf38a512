package space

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

// fitText makes CF-IDF vectors dense by latent semantic analysis, and scales them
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
	s.TextDims, s.TextScale = min(maxTextDims, len(s.Terms)), 1
	s.TermVectors = transpose(leading(s.TextDims, len(s.Terms), 5, func(basis []float32) []float32 {
		s.TermVectors = transpose(basis, len(s.Terms))
		next, projected := make([]float32, len(basis)), make([]float32, s.TextDims)
		for _, it := range sample { // next = X^T X basis, for rows of X of length 1
			squares := s.sum(projected, it.Terms)
			for _, term := range it.Terms {
				if n, known := s.numbers[term.Text]; known {
					addScaled(next[n*s.TextDims:][:s.TextDims], projected, term.Weight/squares)
				}
			}
		}
		return transpose(next, s.TextDims)
	}), len(s.Terms))

	var looks, texts [][]float32
	all := s.Looks(sample)
	for i, it := range sample {
		if text := make([]float32, s.TextDims); s.embed(text, it.Terms) {
			looks, texts = append(looks, all[i*s.LookDims:][:s.LookDims]), append(texts, text)
		}
	}
	// Text that only a few items have must not decide where the others go.
	weight *= min(1, 2*float64(len(texts))/float64(len(sample)))
	s.TextScale = float32(math.Sqrt(weight / (1 - weight) * max(variance(looks), 0.05) / max(variance(texts), 0.5)))
	for i, n := 0, min(len(texts), maxExamples); i < n; i++ {
		s.Examples = append(append(s.Examples, looks[i*len(texts)/n]...), texts[i*len(texts)/n]...)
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

// sum adds up the vectors of the known terms, and returns their squared weights.
func (s *Space) sum(dst []float32, terms []tree.Term) (squares float32) {
	clear(dst)
	for _, term := range terms {
		if n, known := s.numbers[term.Text]; known {
			squares += term.Weight * term.Weight
			addScaled(dst, s.TermVectors[n*s.TextDims:], term.Weight)
		}
	}
	return squares
}

// embed writes the text part of a vector, and reports whether the terms said anything.
func (s *Space) embed(dst []float32, terms []tree.Term) bool {
	s.sum(dst, terms)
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
	stride, count := len(s.neighbours.Norms), len(s.Examples)/s.Dims()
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
