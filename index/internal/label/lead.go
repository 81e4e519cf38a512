package label

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/espalier/espalier/internal/naming"
)

// leadWithSubject puts first the thing that a group is of, where its label has only
// details. A subject that takes several cards sets none of them apart, and yet
// "runway, clouds" must be "planes, runway, clouds".
func (c *child) leadWithSubject(siblings int) {
	isSubject := func(w naming.Candidate) bool {
		return things()[w.Key] != nil && !backdrops[w.Key] && w.Share >= unmixed && w.Weight >= chosenWord
	}
	at := slices.IndexFunc(c.words, func(w naming.Candidate) bool { return isSubject(w) && w.Stated >= unmixed })
	if at < 0 {
		c.leadWithSharedWord(siblings)
		return
	}
	subject := c.words[at]
	told := slices.ContainsFunc(c.terms, func(term naming.Candidate) bool {
		known := things()[term.Key]
		isNarrower := known != nil && known.leadsTo([]*thing{things()[subject.Key]})
		isOwn := term.Share >= throughout && term.Apart >= ownWord && !backdrops[term.Key]
		return isSubject(term) || isNarrower || isOwn
	})
	if !told {
		c.putFirst(subject)
	}
}

// maxCards is how many cards one subject may take.
const maxCards = 3

// leadWithSharedWord does the same where the words are not known things, as in another
// language. The subject is then a word that a few groups have throughout, and the rest lack.
func (c *child) leadWithSharedWord(siblings int) {
	if len(c.terms) != 1 || kindOf(c.terms[0]) != "" || c.terms[0].Weight >= chosenWord {
		return
	}
	for _, w := range c.words {
		cards := math.Round(1 / w.Apart)
		isShared := cards > 1 && cards <= maxCards && cards <= half*float64(siblings)
		if isShared && w.Stated >= throughout && w.Weight >= surelyShown && !backdrops[w.Key] && fits(c.terms, w) {
			c.putFirst(w)
			return
		}
	}
}

const (
	// A medley's label may list a subject that has minListed of it and minListedPictures,
	// if those listed have enoughListed between them.
	minListed         = 0.05
	minListedPictures = 4
	enoughListed      = 0.2
)

// listLargest names a medley of many small subjects by its largest, which tell a reader
// more than "mixed pictures" does. Names are left out, as in listMore.
func (c *child) listLargest() {
	words := c.subjects.Lesser(minListed)
	slices.SortStableFunc(words, func(a, b naming.Candidate) int { return cmp.Compare(b.Share*b.Weight, a.Share*a.Weight) })
	var terms []naming.Candidate
	for _, w := range words {
		longer := append(slices.Clip(terms), w)
		adds := c.subjects.Covered(longer) - c.subjects.Covered(terms)
		isLarge := adds >= minListed && adds*float64(c.size) >= minListedPictures
		isStray := c.ofPeople && isStrayAnimal(w)
		if isLarge && !isStray && w.Weight >= surelyShown && w.Text == strings.ToLower(w.Text) && fits(terms, w) {
			terms = longer
		}
	}
	if c.subjects.Covered(terms) < enoughListed {
		c.terms = []naming.Candidate{{Text: mixedPictures}}
		return
	}
	c.terms = terms
	c.mixed = true
}
