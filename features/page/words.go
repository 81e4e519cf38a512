package page

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// longWord is the number of bytes after which a run without spaces counts as
// another word. It gives a window of fair size in Chinese, Japanese and Thai.
const longWord = 24

// firstWords returns the first n words of text, and how many it fell short by.
func firstWords(text string, n int) (string, int) {
	run := 0
	for i, r := range text {
		if r == ' ' {
			run = 0
			continue
		}
		if run == 0 || run >= longWord {
			if n == 0 {
				return text[:i], 0
			}
			n = n - 1
			run = 0
		}
		run += utf8.RuneLen(r)
	}
	return text, n
}

// lastWords is firstWords from the other end.
func lastWords(text string, n int) (string, int) {
	run := 0
	for end := len(text); end > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:end])
		if r == ' ' {
			run = 0
		} else {
			if run == 0 || run >= longWord {
				if n == 0 {
					return text[end:], 0
				}
				n = n - 1
				run = 0
			}
			run += size
		}
		end -= size
	}
	return text, n
}

// A line gathers text as a browser shows it: runs of white space become one
// space, and there is none at either end.
type line struct {
	strings.Builder
	space bool
}

func (l *line) add(text string) {
	for _, r := range text {
		switch {
		case unicode.IsSpace(r) || unicode.IsControl(r):
			l.space = true
		case r == '\u00ad' || r == '\u200b' || r == '\ufeff': // invisible, and would break a word
		default:
			if l.space && l.Len() > 0 {
				l.WriteByte(' ')
			}
			l.space = false
			l.WriteRune(r)
		}
	}
}

func tidy(text string) string {
	var l line
	l.add(text)
	return l.String()
}
