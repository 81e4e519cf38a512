package label

import (
	"slices"
	"strings"

	"github.com/espalier/espalier/index/internal/text"
	"github.com/espalier/espalier/tree"
)

// A Sifter finds the terms that should shape a tree, for one goroutine.
type Sifter struct {
	reader *reader
	// scales has, for the key of each of a picture's phrases, the highest scaleInTree of its uses.
	scales map[string]float32
}

// NewSifter returns a sifter for the pictures of a collection with this vocabulary.
func NewSifter(vocabulary *text.Vocabulary) *Sifter {
	return &Sifter{reader: newReader(vocabulary), scales: map[string]float32{}}
}

// folderScale lets a folder such as "DCIM" keep its pictures together only where nothing else is said of them.
const folderScale = 0.1

// Terms returns a picture's terms, less those that tell who made it or how it is kept.
func (s *Sifter) Terms(p Picture) []tree.Term {
	r := s.reader
	terms := r.vocabulary.Terms(p.Text)
	if len(terms) == 0 {
		return terms
	}
	names := r.namesOf(p)
	clear(s.scales)
	r.phrases = r.vocabulary.Phrases(r.phrases[:0], p.Text, p.FileName)
	for _, phrase := range r.phrases {
		key := r.word(phrase.Text).key
		s.scales[key] = max(s.scales[key], r.scaleInTree(phrase, names))
	}
	for i, term := range terms {
		scale, seen := s.scales[r.word(term.Text).key]
		if !seen {
			scale = r.scaleInTree(text.Phrase{Text: term.Text, Source: text.Prose}, names)
		}
		terms[i].Weight *= scale
	}
	return slices.DeleteFunc(terms, func(term tree.Term) bool { return term.Weight == 0 })
}

// scaleInTree returns how much of its weight a phrase keeps. Codes and dates keep
// all: they make no label, but may be all that names a class or an outing.
func (r *reader) scaleInTree(phrase text.Phrase, names names) float32 {
	w := r.word(phrase.Text)
	mayNameSet := (w.code || w.date || w.short) && !isFilingWords(phrase.Text)
	switch {
	case names.shown[w.key]:
		return 1
	case r.credits(phrase, w, names):
		return 0
	case mayNameSet || !isFiling(phrase, w):
		return 1
	case phrase.Source == text.Folder:
		return folderScale
	}
	return 0
}

// isFilingWords reports text that is all words such as "DCIM".
func isFilingWords(text string) bool {
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(text)), saysSomething)
}
