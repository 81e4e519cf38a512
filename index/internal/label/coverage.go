package label

import (
	"regexp"
	"slices"
	"strings"

	"github.com/espalier/espalier/index/internal/text"
	"github.com/espalier/espalier/internal/naming"
)

// A Checker tells which labels are true of a picture, for one goroutine.
type Checker struct {
	reader *reader
	keys   []string
}

// NewChecker returns a checker for the pictures of a collection with this vocabulary.
func NewChecker(vocabulary *text.Vocabulary) *Checker { return &Checker{reader: newReader(vocabulary)} }

// Read makes a picture the one that Covers asks about.
func (c *Checker) Read(p Picture) {
	c.keys = c.keys[:0]
	for _, term := range c.reader.subjects(p) {
		c.keys = append(c.keys, term.Key)
	}
	for _, term := range circumstances(p) {
		if !isAside(naming.Candidate{Key: term.Key}) { // alone, it would not make a label true
			c.keys = append(c.keys, c.reader.word(term.Text).key)
		}
	}
}

// labelEnd matches what may follow a label's last term.
var labelEnd = regexp.MustCompile(`(` + andMore + `)?( \(\d+\))?$`)

// Keys returns the terms of a stored label, for Covers.
func Keys(stored string) (keys []string) {
	for term := range strings.SplitSeq(labelEnd.ReplaceAllString(stored, ""), "\n") {
		keys = append(keys, text.Fold(term))
		if first, second, ok := strings.Cut(term, eitherOr); ok {
			keys = append(keys, text.Fold(first), text.Fold(second))
		}
	}
	return keys
}

// Covers reports whether the picture carries one of a label's terms, or a narrower
// word of one. What a model saw only in the group as a whole does not count.
func (c *Checker) Covers(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(c.keys, key) })
}
