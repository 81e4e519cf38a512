package projection

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/internal/kernel"
)

const (
	// minLearned is how many new items must share a word: as many as make a group.
	minLearned = 4
	// maxLearned bounds the words of one update, and maxTermsAfter those of all.
	maxLearned    = 256
	maxTermsAfter = 2 * maxTerms
	// tries is how many directions are drawn for a word, to take the least used.
	tries = 16
)

// Learn returns a space that also knows the words of some new items that isNew reports.
// Without it a new subject would have no text, and borrow that of an old one. The old
// words keep their vectors, so stored items stay right. It returns nil if nothing is new.
func (s *Space) Learn(items []Item, isNew func(term string) bool) *Space {
	if s.TextDims == 0 {
		return nil
	}
	having := s.newTerms(items, isNew)
	terms := slices.Sorted(maps.Keys(having))
	slices.SortStableFunc(terms, func(a, b string) int { return len(having[b]) - len(having[a]) })
	terms = terms[:max(0, min(len(terms), maxLearned, maxTermsAfter-len(s.Terms)))]
	if len(terms) == 0 {
		return nil
	}
	directions := s.freeDirections(terms)
	length := s.meanTermLength()
	learned := &Space{stored: s.stored}
	learned.Terms = slices.Concat(s.Terms, terms)
	learned.TermVectors = slices.Clone(s.TermVectors)
	for _, term := range terms {
		// As in fitText, words that are found together lie together.
		vector := make([]float32, s.TextDims)
		for i, other := range terms {
			addScaled(vector, directions[i], cosineOfSets(having[term], having[other]))
		}
		scaleTo(vector, length)
		learned.TermVectors = append(learned.TermVectors, vector...)
	}
	learned.prepare()
	return learned
}

// newTerms returns the items, in order, that have each word worth learning.
func (s *Space) newTerms(items []Item, isNew func(term string) bool) map[string][]int {
	having := map[string][]int{}
	for i, it := range items {
		for _, term := range it.Terms {
			if _, known := s.numbers[term.Text]; !known {
				having[term.Text] = append(having[term.Text], i)
			}
		}
	}
	maps.DeleteFunc(having, func(term string, with []int) bool { return len(with) < minLearned || !isNew(term) })
	return having
}

// freeDirections draws a unit vector for each word, as far as it can from the examples'
// text and from the words that came last, which may have been learned too.
func (s *Space) freeDirections(terms []string) (directions [][]float32) {
	var taken [][]float32
	take := func(vector []float32) {
		unit := slices.Clone(vector)
		scaleTo(unit, 1)
		taken = append(taken, unit)
	}
	for example := range slices.Chunk(s.Examples, s.Dims()) {
		take(example[s.LookDims:])
	}
	for n := max(0, len(s.Terms)-maxLearned); n < len(s.Terms); n++ {
		take(s.TermVectors[n*s.TextDims:][:s.TextDims])
	}
	for _, term := range terms {
		random := rand.New(rand.NewPCG(xxh3.HashString(term), 0))
		var best []float32
		least := float32(math.MaxFloat32)
		for range tries {
			direction := make([]float32, s.TextDims)
			for i := range direction {
				direction[i] = float32(random.NormFloat64())
			}
			scaleTo(direction, 1)
			closest := float32(-1)
			for _, other := range taken {
				closest = max(closest, kernel.Dot(direction, other))
			}
			if closest < least {
				best = direction
				least = closest
			}
		}
		directions = append(directions, best)
		taken = append(taken, best)
	}
	return directions
}

func (s *Space) meanTermLength() float32 {
	var sum float64
	for vector := range slices.Chunk(s.TermVectors, s.TextDims) {
		sum += math.Sqrt(float64(kernel.Dot(vector, vector)))
	}
	return float32(sum / float64(len(s.Terms)))
}

// cosineOfSets takes two sorted sets.
func cosineOfSets(a, b []int) float32 {
	both := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			both++
			i++
			j++
		}
	}
	return float32(float64(both) / math.Sqrt(float64(len(a))*float64(len(b))))
}
