// Package naming chooses the few terms that best name each of some sibling groups.
//
// A label is read as "each picture here is one of these". So a set of terms is
// scored by the rows that it covers, each row counting for the most telling of
// the set's terms that it has. A term is telling if it is surely about its rows,
// and the siblings lack it. That one rule prefers "birds" to two birds of many,
// and "bears, tigers" to "animals" where a sibling has animals too.
package naming

import (
	"cmp"
	"math"
	"slices"
)

// A Term is a word or phrase that a row has.
type Term struct {
	// Key is the same for all spellings of the term.
	Key, Text string
	// Weight says how surely the term is about the row, from 0 to 1.
	Weight float32
	// Implied is set if the row has only a narrower word, or merely looks like it.
	Implied bool
}

// A Candidate is a term, with what one group's sample says of it.
type Candidate struct {
	Key, Text string
	// Share is the part of the group that has the term, and Stated the part
	// where it is not just implied.
	Share, Stated float64
	// Weight is its mean over the rows that have it.
	Weight float64
	// Apart is 1 if no sibling has the term, and 1/k if k groups have it alike.
	Apart float64

	rows rowSet
	// lead is by how many rows Text is the commonest spelling (Boyer and Moore's vote).
	lead int
}

// A Group is the tally of one group's sample.
type Group struct {
	sample int
	terms  map[string]*Candidate
	// described has the rows with any term at all.
	described rowSet
}

// NewGroup starts the tally of a sample, of at most MaxSample rows.
func NewGroup(sample int) *Group { return &Group{sample: sample, terms: map[string]*Candidate{}} }

// Add notes a row's term. Only a row's first use of each term counts, and none without weight.
func (g *Group) Add(row int, term Term) {
	if !(term.Weight > 0) {
		return
	}
	c := g.terms[term.Key]
	if c == nil {
		c = &Candidate{Key: term.Key, Text: term.Text}
		g.terms[term.Key] = c
	}
	if c.rows.has(row) {
		return
	}
	c.rows.add(row)
	g.described.add(row)
	count := float64(c.rows.count())
	c.Share = count / float64(g.sample)
	c.Weight += (float64(term.Weight) - c.Weight) / count
	if !term.Implied {
		c.vote(term.Text)
		c.Stated += 1 / float64(g.sample)
	}
}

func (c *Candidate) vote(spelling string) {
	if c.lead == 0 {
		c.Text = spelling
	}
	if spelling == c.Text {
		c.lead++
	} else {
		c.lead--
	}
}

// Share returns the part of the group that has a term.
func (g *Group) Share(key string) float64 {
	if c := g.terms[key]; c != nil {
		return c.Share
	}
	return 0
}

// Spelling returns a term as the rows that state it most often spell it.
func (g *Group) Spelling(key string) string {
	if c := g.terms[key]; c != nil {
		return c.Text
	}
	return ""
}

// Described returns the part of the group that has any term.
func (g *Group) Described() float64 { return g.shareOf(g.described) }

func (g *Group) shareOf(rows rowSet) float64 { return float64(rows.count()) / float64(g.sample) }

// Candidates returns the terms that may name the group, the best first. Siblings
// includes the group itself.
func (g *Group) Candidates(siblings []*Group) []Candidate {
	var found []Candidate
	for _, c := range g.terms {
		oneOff := c.rows.count() == 1 && g.sample > 3
		if c.Share < minGain || oneOff {
			continue
		}
		everywhere := 0.0
		for _, sibling := range siblings {
			if theirs := sibling.terms[c.Key]; theirs != nil {
				everywhere += theirs.Share * min(1, theirs.Weight/c.Weight) // a passing mention there counts for less
			}
		}
		candidate := *c
		candidate.Apart = c.Share / everywhere
		found = append(found, candidate)
	}
	slices.SortFunc(found, func(a, b Candidate) int {
		return cmp.Or(cmp.Compare(b.Share*b.value(), a.Share*a.value()), cmp.Compare(a.Key, b.Key))
	})
	return found
}

// Lesser returns every term that a share of the group has, however common it is
// among siblings, in the order of their keys.
func (g *Group) Lesser(share float64) []Candidate {
	var found []Candidate
	for _, c := range g.terms {
		if c.Share >= share {
			found = append(found, *c)
		}
	}
	slices.SortFunc(found, func(a, b Candidate) int { return cmp.Compare(a.Key, b.Key) })
	return found
}

// truthValue is what covering a row is worth, even with a term that tells nothing.
const truthValue = 0.15

// value is what a row gains by being covered with this term.
func (c *Candidate) value() float64 {
	return c.Weight * (truthValue + (1-truthValue)*math.Sqrt(c.Apart))
}
