// Package names splits file names into words.
package names

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Runs yields the stretches of letters and digits in a name.
func Runs(name string) iter.Seq[string] {
	return strings.FieldsFuncSeq(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
}

// Pieces cuts a run where case changes or digits begin or end: "NASARedPanda2"
// is NASA, Red, Panda and 2.
func Pieces(run string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, last := 0, rune(0)
		for i, r := range run {
			next, _ := utf8.DecodeRuneInString(run[min(len(run), i+utf8.RuneLen(r)):])
			if i > 0 && (unicode.IsDigit(r) != unicode.IsDigit(last) ||
				unicode.IsUpper(r) && (unicode.IsLower(last) || unicode.IsUpper(last) && unicode.IsLower(next))) {
				if !yield(run[start:i]) {
					return
				}
				start = i
			}
			if !unicode.IsMark(r) {
				last = r
			}
		}
		if run != "" {
			yield(run[start:])
		}
	}
}
