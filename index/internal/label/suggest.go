package label

import (
	"cmp"
	"slices"

	"github.com/espalier/espalier/internal/naming"
)

const (
	// A suggestion is surely about its pictures, is in the text of a fair part of its
	// group, and leaves out a good part of the collection.
	minSuggestedShare = 0.15
	maxSuggestedShare = 0.7
)

// suggest returns a search for each top group that has one, those that find most
// first. A search finds only the words that pictures have, so a broader word is no use.
func suggest(children []*child) []string {
	type suggestion struct {
		key, text string
		worth     float64
	}
	var found []suggestion
	for _, c := range children {
		var best suggestion
		for _, w := range c.words {
			worth := w.Stated * float64(c.size) * w.Weight * w.Apart
			taken := slices.ContainsFunc(found, func(s suggestion) bool { return s.key == w.Key })
			if c.isNamedBy(w) && worthTrying(w, children) && !taken && worth > best.worth {
				best = suggestion{w.Key, c.subjects.Spelling(w.Key), worth}
			}
		}
		if best.text != "" {
			found = append(found, best)
		}
	}
	slices.SortStableFunc(found, func(a, b suggestion) int { return cmp.Compare(b.worth, a.worth) })
	var texts []string
	for _, s := range found {
		texts = append(texts, s.text)
	}
	return texts
}

// isNamedBy reports whether a word is in the group's label, or narrower than one that is.
func (c *child) isNamedBy(w naming.Candidate) bool {
	known := things()[w.Key]
	return slices.ContainsFunc(c.terms, func(term naming.Candidate) bool {
		return term.Key == w.Key || known != nil && known.leadsTo([]*thing{things()[term.Key]})
	})
}

func worthTrying(w naming.Candidate, children []*child) bool {
	having, all := 0.0, 0.0
	for _, c := range children {
		having += c.subjects.Share(w.Key) * float64(c.size)
		all += float64(c.size)
	}
	return !backdrops[w.Key] && w.Weight >= surelyShown && w.Stated >= minSuggestedShare && having <= maxSuggestedShare*all
}
