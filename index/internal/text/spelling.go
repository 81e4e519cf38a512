package text

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// markInner is for a word with a second capital after one of namePrefixes, like "McKay".
const markInner = markCapital | markUpper

var namePrefixes = [...]string{"o'", "d'", "l'", "mc", "mac", "fitz", "de", "di", "du", "la", "le", "van"}

// capitalise gives a stored word the capitals that its mark tells of.
func capitalise(w word) string {
	switch w.mark & markInner {
	case markUpper:
		return strings.ToUpper(w.text)
	case markCapital:
		return capitalFirst(w.text)
	case markInner:
		for _, prefix := range namePrefixes {
			if rest, ok := strings.CutPrefix(w.text, prefix); ok {
				return capitalFirst(prefix) + capitalFirst(rest)
			}
		}
		return capitalFirst(w.text)
	}
	return w.text
}

func capitalFirst(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return text
	}
	return string(unicode.ToTitle(first)) + text[size:]
}

// hasInnerCapital reports a word that only markInner would give back as it is written.
func hasInnerCapital(written, lower string) bool {
	_, size := utf8.DecodeRuneInString(written)
	if !strings.ContainsFunc(written[size:], unicode.IsUpper) {
		return false
	}
	written = strings.TrimSuffix(strings.ReplaceAll(written, "’", "'"), "'s")
	return capitalise(word{lower, markInner}) == written
}

// elisions are the French and Italian words that lose their vowel to the next one.
var elisions = setOf("l d qu un all dall dell nell sull")

// elisionLength returns the bytes of the article and apostrophe that a word such as
// "l'église" starts with, or 0. A name such as "L'Aquila" is one word.
func elisionLength(written string) int {
	at := strings.IndexAny(written, "'’")
	if at < 0 || !elisions[strings.ToLower(written[:at])] {
		return 0
	}
	_, size := utf8.DecodeRuneInString(written[at:])
	rest := written[at+size:]
	first, _ := utf8.DecodeRuneInString(written)
	next, _ := utf8.DecodeRuneInString(rest)
	if rest == "s" || unicode.IsUpper(first) && unicode.IsUpper(next) {
		return 0
	}
	return at + size
}

// isElided reports a stored word that elisionLength cut off.
func isElided(text string) bool { return strings.HasSuffix(text, "'") }

// cutName matches what is left of "d'Isère" or "O'Brien" in a path.
var cutName = regexp.MustCompile(`(^| )([dlO]) ([AEIOUHÉÈÎ]\p{Ll})|(^| )(O) (\p{Lu}\p{Ll})`)

// restoreApostrophes mends the words of a path, which are cut at an apostrophe.
func restoreApostrophes(text string) string {
	if !strings.Contains(text, " ") {
		return text
	}
	return cutName.ReplaceAllString(strings.ReplaceAll(text, " s ", "'s "), "$1$2$4$5'$3$6")
}
