package tree

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A Term is a word or phrase that describes a row, and how well: from 0 to 1.
type Term struct {
	Text   string
	Weight float32
}

const (
	labelSample = 160 // rows read for each child
	labelTerms  = 3
	// minShare is the part of a node that a term must describe to be true of it.
	minShare = 0.12
)

// Label returns up to three terms for each child of a node: those common in it
// and rarer in its siblings, the best first. The terms in above, which label
// the way there, come last, as they are no news. A child that no term describes
// gets none. Terms gives the terms of the row at a position.
func (t *Tree) Label(node int, above []string, terms func(position int) []Term) [][]string {
	parent := t.Nodes[node]
	children := t.Nodes[parent.First:][:parent.Children]
	tallies := make([]map[string]tally, len(children))
	whole := map[string]float64{}
	for i, c := range children {
		tallies[i] = tallyTerms(c, terms)
		for text, t := range tallies[i] {
			whole[text] += t.share * float64(c.Len())
		}
	}
	labels := make([][]string, len(children))
	seen := map[string]bool{}
	for i, c := range children {
		var ranked []Term
		for text, t := range tallies[i] {
			elsewhere := max(0, whole[text]-t.share*float64(c.Len())) / float64(parent.Len()-c.Len())
			score := t.weight * (0.02 + max(0, math.Log((t.share+0.03)/(elsewhere+0.03))))
			if slices.Contains(above, text) {
				score *= 0.3
			}
			ranked = append(ranked, Term{text, float32(score)})
		}
		ranked = slices.DeleteFunc(ranked, func(t Term) bool {
			share := tallies[i][t.Text].share
			return share < minShare || c.Len() > 3 && share*float64(c.Len()) < 1.5
		})
		slices.SortFunc(ranked, func(a, b Term) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Text, b.Text)) })
		labels[i] = pickTerms(ranked, seen)
	}
	return labels
}

// A tally is the share of a node's rows that have a term, and its mean weight.
type tally struct{ share, weight float64 }

func tallyTerms(n Node, terms func(position int) []Term) map[string]tally {
	tallies := map[string]tally{}
	sample := min(n.Len(), labelSample)
	for i := range sample {
		for _, term := range terms(int(n.Start) + i*n.Len()/sample) {
			t := tallies[term.Text]
			tallies[term.Text] = tally{t.share + 1/float64(sample), t.weight + float64(term.Weight)/float64(sample)}
		}
	}
	return tallies
}

// pickTerms takes the leading terms that do not repeat each other's words. Weak
// ones are added only while the label is the same as one seen before.
func pickTerms(ranked []Term, seen map[string]bool) (label []string) {
	key := func() string { return strings.Join(slices.Sorted(slices.Values(label)), "\n") }
	for _, term := range ranked {
		if len(label) == labelTerms || term.Weight < ranked[0].Weight/3 && !seen[key()] {
			break
		}
		if !slices.ContainsFunc(label, func(have string) bool { return repeats(have, term.Text) }) {
			label = append(label, term.Text)
		}
	}
	seen[key()] = true
	return label
}

// repeats reports terms that share a word, or differ only in their spaces.
func repeats(a, b string) bool {
	first, second := strings.Fields(strings.ToLower(a)), strings.Fields(strings.ToLower(b))
	return strings.Join(first, "") == strings.Join(second, "") ||
		slices.ContainsFunc(first, func(word string) bool { return slices.Contains(second, word) })
}
