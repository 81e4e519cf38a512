package text

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"
)

// Stored text is a run of words, each a mark byte and then the word in lower
// case. Marks are below the space character, so they also separate the words.
type mark = byte

const (
	markBreak   mark = 1 << iota // punctuation comes before it: no phrase runs across
	markCapital                  // written Thus
	markUpper                    // written THUS
	markEmpty                    // says nothing alone: a stop word, a number or one letter
	markHyphen                   // joined to the word before
	markLimit
)

// maxWordBytes drops hashes and base64, which no language has as words.
const maxWordBytes = 48

// A word is one word of stored text.
type word struct {
	text string
	mark mark
}

// words yields the words of stored text with their numbers.
func words(stored string) iter.Seq2[int, word] {
	return func(yield func(int, word) bool) {
		for i, n := 0, 0; i < len(stored); n++ {
			end := i + 1
			for end < len(stored) && stored[end] >= markLimit {
				end++
			}
			if !yield(n, word{stored[i+1 : end], stored[i]}) {
				return
			}
			i = end
		}
	}
}

// Scripts that do not put spaces between words are cut where the script changes.
type script int

const (
	notLetter script = iota
	spaced
	han
	katakana
	hiragana
)

func scriptOf(r rune) script {
	switch {
	case r < utf8.RuneSelf:
		if 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' {
			return spaced
		}
		return notLetter
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.Is(unicode.Katakana, r) || r == 'ー':
		return katakana
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
		return spaced
	}
	return notLetter
}

// split appends the stored form of text to dst, and to starts where each word
// began in text.
func split(dst []byte, starts []int, text string) ([]byte, []int) {
	before := markBreak
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		s := scriptOf(r)
		if s == notLetter {
			before |= separatorMark(text, i, r)
			i += size
			continue
		}
		end := wordEnd(text, i, s)
		if length := elisionLength(text[i:end]); length > 0 {
			end = i + length
		}
		switch w := text[i:end]; {
		case s == han && utf8.RuneCountInString(w) > 4:
			// Too long to be one word; most Chinese words are two characters.
			for j, r := range w {
				next := j + utf8.RuneLen(r)
				if _, size := utf8.DecodeRuneInString(w[next:]); size > 0 {
					dst = append(append(dst, markBreak), w[j:next+size]...)
					starts = append(starts, i+j)
				}
			}
			before = markBreak
		case len(w) > maxWordBytes:
			before = markBreak
		default:
			dst = appendWord(dst, w, before, s)
			starts = append(starts, i)
			before = 0
		}
		i = end
	}
	return dst, starts
}

func separatorMark(text string, i int, r rune) mark {
	switch {
	case r == '-' && i > 0 && text[i-1] != ' ' && i+1 < len(text) && text[i+1] != ' ':
		return markHyphen
	case r == '_' || r != '\n' && unicode.IsSpace(r):
		return 0
	}
	return markBreak
}

// wordEnd keeps an apostrophe between letters inside the word.
func wordEnd(text string, i int, s script) int {
	for i < len(text) {
		r, size := utf8.DecodeRuneInString(text[i:])
		if scriptOf(r) != s {
			if r != '\'' && r != '’' {
				break
			}
			if next, _ := utf8.DecodeRuneInString(text[i+size:]); scriptOf(next) != s {
				break
			}
		}
		i += size
	}
	return i
}

func appendWord(dst []byte, written string, m mark, s script) []byte {
	lower := strings.ToLower(written)
	if lower != written {
		if len(written) > 1 && strings.ToUpper(written) == written {
			m |= markUpper
		} else if first, _ := utf8.DecodeRuneInString(written); unicode.IsUpper(first) {
			m |= markCapital
		}
	}
	if !isASCII(lower) {
		lower = strings.ReplaceAll(norm.NFC.String(lower), "’", "'")
	}
	lower = strings.TrimSuffix(lower, "'s")
	if m&markCapital != 0 && hasInnerCapital(written, lower) {
		m |= markInner
	}
	if stopWords[lower] || isElided(lower) || s == hiragana || s == spaced && saysNothing(lower) {
		m |= markEmpty
	}
	return append(append(dst, m), lower...)
}

// saysNothing is true of single letters and of bare numbers.
func saysNothing(w string) bool {
	return utf8.RuneCountInString(w) == 1 || strings.IndexFunc(w, unicode.IsLetter) < 0
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// spell gives stored words back as they were written, or all in lower case.
func spell(ws []word, capitals bool) string {
	if len(ws) == 1 && (!capitals || ws[0].mark&(markCapital|markUpper) == 0) {
		return ws[0].text
	}
	var b strings.Builder
	for i, w := range ws {
		if i > 0 && w.mark&markHyphen != 0 {
			b.WriteByte('-')
		} else if i > 0 && !isElided(ws[i-1].text) {
			b.WriteByte(' ')
		}
		if capitals {
			b.WriteString(capitalise(w))
		} else {
			b.WriteString(w.text)
		}
	}
	return b.String()
}

// A Key stands for a word or phrase, whatever its case, accents and number.
type Key uint64

func keyOf(w string) Key { return rootKey(root(w)) }

func rootKey(root string) Key { return Key(xxh3.HashString(root)) }

// then gives the key of a phrase one word longer. The empty phrase is 0.
func (k Key) then(next Key) Key { return k*0x9e3779b97f4a7c15 + k>>29 + next }

func phraseKey(ws []word) Key {
	var k Key
	for _, w := range ws {
		k = k.then(keyOf(w.text))
	}
	return k
}

// root makes a word's singular and plural alike, and drops accents. It stops
// there because full stemming joins "university" and "universe" under one label.
// Roots are only ever compared, never shown.
func root(w string) string {
	if !isASCII(w) {
		w = strings.Map(func(r rune) rune {
			if 0x300 <= r && r <= 0x36f {
				return -1
			}
			return r
		}, norm.NFD.String(w))
	}
	n := len(w)
	switch {
	case n < 4 || singulars[w]:
		return w
	case n > 4 && strings.HasSuffix(w, "ies"):
		return w[:n-2] // cities and movies meet city and movie at "citi" and "movi"
	case n > 4 && strings.HasSuffix(w, "ie"):
		return w[:n-1]
	case w[n-1] == 'y' && !strings.Contains("aeou", w[n-2:n-1]):
		return w[:n-1] + "i"
	case w[n-1] != 's' || strings.Contains("sui", w[n-2:n-1]):
		return w
	}
	for _, ending := range [...]string{"sses", "ches", "shes", "xes", "buses", "atoes", "anoes"} {
		if strings.HasSuffix(w, ending) {
			return w[:n-2]
		}
	}
	return w[:n-1]
}

// singulars would otherwise be taken for the plurals of other words.
var singulars = setOf("news mars lens glasses shorts goods alps texas paris")
