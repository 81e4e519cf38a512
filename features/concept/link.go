package concept

import (
	"math"
	"slices"

	"github.com/espalier/espalier/internal/blockfile"
)

// A Mention is words of a text that stand for a concept.
type Mention struct {
	Text string `json:"text"`
	// Start and End are offsets in bytes.
	Start   int    `json:"start"`
	End     int    `json:"end"`
	Name    string `json:"concept"`
	Concept ID     `json:"-"`
	// LinkProbability is how often Wikipedia's editors link these words, and
	// Confidence how likely it is that this is their sense.
	LinkProbability float32 `json:"link_probability"`
	Confidence      float32 `json:"confidence"`
	// IDF is the concept's log(|D| / DF).
	IDF float32 `json:"idf"`
}

// LinkOptions tunes Link. The zero value is a good choice.
type LinkOptions struct {
	// Commonest gives each expression its commonest sense, as a baseline.
	Commonest bool
}

// Link finds the multi-word expressions of a text and chooses their senses. It
// fails only if the knowledge base is damaged.
func (kb *KB) Link(text string, opts LinkOptions) ([]Mention, error) {
	mentions := []Mention{}
	err := blockfile.Guard(func() error {
		ts := tokens(make([]token, 0, len(text)/5+1), text, 0)
		spots := kb.spots(nil, ts, !opts.Commonest && slices.ContainsFunc(ts, func(t token) bool { return !t.lower }))
		if !opts.Commonest {
			kb.disambiguate(spots)
		}
		mentions = slices.Grow(mentions, len(spots))
		for _, s := range spots {
			c := s.best()
			mentions = append(mentions, Mention{
				text[s.start:s.end], s.start, s.end, string(kb.names.At(int(c.concept))), c.concept, s.linked, c.belief,
				kb.idf(c.concept),
			})
		}
		return nil
	})
	return mentions, err
}

type candidate struct {
	concept       ID
	prior, belief float32
}

func (s spot) best() candidate {
	best := s.candidates[0]
	for _, c := range s.candidates[1:] {
		if c.belief > best.belief {
			best = c
		}
	}
	return best
}

func (kb *KB) candidates(number int, cased, lower bool) []candidate {
	a := kb.anchors.At(number)
	list, total := make([]candidate, a.Senses), float32(0)
	for i, s := range kb.senses.Slice(int(a.First), int(a.First+a.Senses)) {
		count := float32(s.Links)
		if cased && lower {
			count = float32(s.Lower) + 0.05*count
		} else if cased { // a capital may only be the start of a sentence
			count -= 0.5 * float32(s.Lower)
		}
		list[i] = candidate{concept: s.Concept, prior: count}
		total = total + count
	}
	for i := range list {
		list[i].prior /= total
		list[i].belief = list[i].prior
	}
	return list
}

const (
	// window is the number of expressions on each side that count as near.
	window = 8
	rounds = 2
	// pull weighs co-occurrence against how common a sense is.
	pull = 0.7
)

// disambiguate looks for the senses that maximise
//
//	sum_i log P(c_i | words_i)  +  pull * sum_{i,j near} together(c_i, c_j)
//
// The paper tries every combination within the window, which is exponential.
// Here each expression in turn takes beliefs that best fit the beliefs of its
// neighbours (mean field), which is linear in the text.
func (kb *KB) disambiguate(spots []spot) {
	var context []Weighted
	chosen := make([]candidate, len(spots))
	changed := make([]bool, len(spots))
	for i, s := range spots {
		chosen[i] = s.best()
	}
	for round := range rounds {
		for i, s := range spots {
			from := max(0, i-window)
			to := min(len(spots), i+window+1)
			// A second look can only differ if a later neighbour changed after the first.
			if len(s.candidates) < 2 || round > 0 && !slices.Contains(changed[i+1:to], true) {
				continue
			}
			context = context[:0]
			for j := from; j < to; j++ {
				if spots[j].candidates[0].concept != s.candidates[0].concept { // the same words again are no evidence
					context = append(context, Weighted{chosen[j].concept, chosen[j].belief})
				}
			}
			var scores [maxSenses]float64
			total := 0.0
			for c, candidate := range s.candidates {
				fit := agreement(blockfile.Cast[Weighted](kb.together.At(int(candidate.concept))), context)
				scores[c] = float64(candidate.prior) * math.Exp(min(pull*float64(fit), 100))
				total += scores[c]
			}
			for c := range s.candidates {
				s.candidates[c].belief = float32(scores[c] / total)
			}
			best := s.best()
			chosen[i], changed[i] = best, best.concept != chosen[i].concept
		}
	}
}

// agreement sums the weights, in a list sorted by id, of the concepts in context.
func agreement(list, context []Weighted) (sum float32) {
	if len(list) == 0 {
		return 0
	}
	for _, c := range context {
		at := 0
		for n := len(list); n > 1; n -= n / 2 {
			// Without a branch: step unless the concept there is past the one sought.
			at += n / 2 &^ ((int(c.Concept) - int(list[at+n/2].Concept)) >> 63)
		}
		if list[at].Concept == c.Concept {
			sum += c.Weight * list[at].Weight
		}
	}
	return sum
}
