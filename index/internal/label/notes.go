package label

import (
	"regexp"
	"slices"
	"strings"
)

// A note is a part of a title or caption that is about the photograph as an object:
// what it is made of, who gave it, or who named it.
var (
	processNote = regexp.MustCompile(`(?i)\b(?:(?:gelatine?|silver|albumen|collodion|salted|paper|platinum|chromogenic|inkjet|photomechanical|` +
		`photographic|halftone|glass|plate|dry|wet|nitrate|acetate|film)[ -])+(?:prints?|negatives?)\b`)
	sourceNote = regexp.MustCompile(`(?i)(?:^|[.;(] ?)(?:(?:gift|bequest|courtesy) of|(?:donated|presented|lent|digiti[sz]ed) by|` +
		`purchased (?:with|from)|forms part of|title (?:devised|supplied|from|transcribed))\b(?:\b\pL\.|\bMrs?\.|[^.;)])*`)
)

// noteClues spare most text the patterns: every note has one of these.
var noteClues = []string{"print", "negative", "gift of", "bequest of", "courtesy of", "ed by", "lent by", "purchased ", "forms part", "title "}

// notedWords returns the keys of the words that a title and caption have only in notes.
func (r *reader) notedWords(p Picture) map[string]bool {
	text := p.Meta.Title + ". " + p.Meta.Caption
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(noteClues, func(clue string) bool { return strings.Contains(lower, clue) }) {
		return nil
	}
	noted := map[string]bool{}
	take := func(note string) string {
		for part := range strings.FieldsFuncSeq(note, isNotLetter) {
			noted[r.word(part).key] = true
		}
		return ". "
	}
	rest := sourceNote.ReplaceAllStringFunc(processNote.ReplaceAllStringFunc(text, take), take)
	for part := range strings.FieldsFuncSeq(rest, isNotLetter) {
		delete(noted, r.word(part).key)
	}
	return noted
}

// isNoted reports text that has a word from a note.
func (r *reader) isNoted(text string, n names) bool {
	if len(n.noted) == 0 {
		return false
	}
	return slices.ContainsFunc(strings.FieldsFunc(text, isNotLetter), func(part string) bool { return n.noted[r.word(part).key] })
}
