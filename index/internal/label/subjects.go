package label

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/espalier/espalier/index/internal/text"
	"github.com/espalier/espalier/internal/naming"
)

// sourceWeights say how surely each kind of text is about what the picture shows:
// for a known thing, and for any other word.
var sourceWeights = [...]struct{ thing, other float32 }{
	text.Tag:        {1, 0.8},
	text.MachineTag: {0.9, 0.85},
	text.Title:      {1, 0.7},
	text.Prose:      {0.95, 0.65},
	text.Folder:     {0.95, 0.8},
	text.FileName:   {0.9, 0.45},
	text.PageTitle:  {0.6, 0.5},
	text.Nearby:     {0.35, 0.25},
}

// These scale a term's weight.
const (
	// broaderScale, for each step up, makes a broad word win only where it covers more.
	broaderScale = 0.9
	// partScale is for a piece of a name or phrase, and weakScale for a short or vague word.
	partScale = 0.4
	weakScale = 0.45
	// backdropScale lets a backdrop name a group only where little stands in front of it.
	backdropScale = 0.7
	// nameScale favours a whole name in running text over the words round it.
	nameScale = 1.25
)

// maxTermLength, in characters, is the longest name that a card can show.
const maxTermLength = 40

// A reader finds the terms of pictures, for one goroutine.
type reader struct {
	vocabulary *text.Vocabulary
	words      map[string]*word
	phrases    []text.Phrase
	terms      []naming.Term
}

func newReader(vocabulary *text.Vocabulary) *reader {
	return &reader{vocabulary: vocabulary, words: map[string]*word{}}
}

func (r *reader) word(text string) *word {
	w := r.words[text]
	if w == nil {
		w = newWord(text)
		r.words[text] = w
	}
	return w
}

// subjects returns the terms that say what a picture shows, with their broader
// words, the surest first. They last until the next call.
func (r *reader) subjects(p Picture) []naming.Term {
	r.phrases = r.vocabulary.Phrases(r.phrases[:0], p.Text, p.FileName)
	r.phrases = append(r.phrases, classes(p)...)
	r.terms = r.terms[:0]
	names := r.namesOf(p)
	var sure []*thing
	var tentative []tentativeWord
	for _, phrase := range r.phrases {
		w := r.word(phrase.Text)
		weight, isThing := r.weigh(phrase, w, names)
		if weight == 0 {
			continue
		}
		r.terms = append(r.terms, naming.Term{Key: w.key, Text: phrase.Text, Weight: weight})
		if !isThing {
			continue
		}
		senses := w.thing.doubtful
		if w.mayBeName {
			senses = slices.Concat(senses, w.thing.broader)
		} else {
			for _, broad := range w.thing.broader {
				r.addBroader(broad, weight)
			}
			if len(senses) == 0 {
				w.thing.climb(0, func(t *thing, _ int) { sure = append(sure, t) })
			}
		}
		for _, sense := range senses {
			tentative = append(tentative, tentativeWord{sense, weight})
		}
	}
	for _, d := range tentative {
		if d.sense.leadsTo(sure) {
			r.addBroader(d.sense, d.weight)
		}
	}
	slices.SortStableFunc(r.terms, surestFirst)
	return r.terms
}

// A tentativeWord is a broad word that holds if the picture's other words agree.
type tentativeWord struct {
	sense  *thing
	weight float32
}

func surestFirst(a, b naming.Term) int { return cmp.Compare(b.Weight, a.Weight) }

func (r *reader) addBroader(broad *thing, weight float32) {
	broad.climb(1, func(t *thing, steps int) {
		scaled := weight
		for range steps {
			scaled *= broaderScale
		}
		r.terms = append(r.terms, naming.Term{Key: t.key, Text: t.text, Weight: scaled, Implied: true})
	})
}

// weigh returns how surely a phrase says what is shown, and whether it is meant as a known thing.
func (r *reader) weigh(phrase text.Phrase, w *word, names names) (weight float32, isThing bool) {
	weights := sourceWeights[phrase.Source]
	isPart := phrase.Whole != ""
	var whole *word
	if isPart {
		whole = r.word(phrase.Whole)
		// What is left of "frog by Jean Balin" is whole.
		isPart = !r.credits(text.Phrase{Text: phrase.Whole}, whole, names)
		// So is what is left of "horses standing".
		if poseWords[phrase.Next] && whole.thing == nil && !phrase.InName {
			isPart = false
		}
	}
	switch {
	case utf8.RuneCountInString(phrase.Text) > maxTermLength:
		return 0, false
	case isPart && (whole.thing != nil || names.shown[whole.key]): // a sea lion is no lion
		return 0, false
	case names.shown[w.key]:
		return sourceWeights[text.Tag].thing, false
	case r.credits(phrase, w, names), isFiling(phrase, w):
		return 0, false
	}
	weight = weights.other
	if w.series || seriesWords[phrase.Next] && phrase.Source != text.Prose {
		return weight * weakScale, false
	}
	// A phrase names a kind of its last word, unless it is somebody's name.
	personal := phrase.InName && phrase.Source != text.Title && phrase.Source != text.Folder
	isThing = w.thing != nil && (!isPart || phrase.Last && !personal)
	switch {
	case isThing && isPart:
		weight = weights.other * broaderScale
	case isThing:
		weight = weights.thing
	case isPart:
		weight *= partScale
	case isProperName(phrase.Text):
		weight = min(weights.thing, weight*nameScale)
	}
	if w.code || w.short || w.vague {
		weight *= weakScale
	} else if backdrops[w.key] {
		weight *= backdropScale
	}
	return weight, isThing
}

func saysSomething(lower string) bool { return !filingWords[lower] && !mediumWords[lower] }

// isProperName reports several words of which the first and the last have capitals.
func isProperName(text string) bool {
	space := strings.LastIndexByte(text, ' ')
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeRuneInString(text[space+1:])
	return space > 0 && unicode.IsUpper(first) && unicode.IsUpper(last)
}

// isFiling reports a code, or a word that tells only where a picture is kept.
func isFiling(phrase text.Phrase, w *word) bool {
	lower := strings.ToLower(phrase.Text)
	inPath := phrase.Source == text.Folder || phrase.Source == text.FileName
	switch {
	case isFilingWords(lower):
		return true
	case phrase.Source == text.MachineTag || phrase.Source == text.Tag && phrase.Whole == "":
		return false
	case w.code, w.date, w.short && (inPath || phrase.Numbered):
		return true
	case lower == "train": // half of a data set, if there are folders in it
		return phrase.Outer && phrase.Whole == ""
	}
	return (inPath || phrase.Numbered) && !slices.ContainsFunc(strings.Fields(lower), func(part string) bool {
		return !pathWords[part] && !isCode(part)
	})
}
