package concept

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"
)

// maxAnchorWords bounds a multi-word expression.
const maxAnchorWords = 8

// A token is a word of a text.
type token struct {
	start, end int
	folded     string
	lower      bool // as written
	apart      bool // from the word before, so that no expression spans them
}

// tokens appends the words of text, which starts at offset. In scripts without
// spaces each character is a word.
func tokens(dst []token, text string, offset int) []token {
	apart := false
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if !inWord(r) {
			// "St. Louis" and "Paris, Texas" hold punctuation; a line end or a bracket is a break.
			apart = apart || strings.ContainsRune("\n;|()[]\"?", r)
			i = i + size
			continue
		}
		end, ascii := i+size, r < utf8.RuneSelf
		for end < len(text) && !unspaced(r) {
			next, size := utf8.DecodeRuneInString(text[end:])
			if !inWord(next) || unspaced(next) {
				break
			}
			end = end + size
			ascii = ascii && next < utf8.RuneSelf
		}
		folded := strings.ToLower(text[i:end])
		if !ascii {
			folded = norm.NFC.String(folded)
		}
		dst = append(dst, token{offset + i, offset + end, folded, !unicode.IsUpper(r), apart})
		apart = false
		i = end
	}
	return dst
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r >= 0x300 && unicode.IsMark(r)
}

func unspaced(r rune) bool {
	return r >= 0x3040 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// phrase returns the key of an anchor, or "" for words that make none.
func phrase(words string) (key string, lower bool) {
	ts := tokens(nil, words, 0)
	if len(ts) == 0 || len(ts) > maxAnchorWords || len(words) < 2 || !strings.ContainsFunc(words, unicode.IsLetter) {
		return "", false
	}
	folded := make([]string, len(ts))
	for i, t := range ts {
		folded[i] = t.folded
	}
	return strings.Join(folded, " "), ts[0].lower
}

// anchorsAt visits the anchors that begin at the first token, shortest first,
// with their lengths in words.
func (kb *KB) anchorsAt(ts []token, visit func(number, words int)) {
	at := kb.afterFirst(ts[0].folded)
	for n := 1; at.alive; n++ {
		if at.anchor >= 0 {
			visit(at.anchor, n)
		}
		if n == min(len(ts), maxAnchorWords) || ts[n].apart {
			return
		}
		at = kb.walk(at, ts[n].folded)
	}
}

// A place is where some words and a space lead in the FST of phrases.
type place struct {
	word   string
	alive  bool // if they are an anchor, or the start of one
	anchor int  // its number, or -1
	state  int
	sum    uint64
}

func (kb *KB) walk(from place, word string) place {
	fst := kb.phrases()
	to := place{anchor: -1, state: from.state, sum: from.sum}
	for i := 0; i <= len(word) && fst.CanMatch(to.state); i++ {
		b := byte(' ')
		to.alive = i == len(word)
		if !to.alive {
			b = word[i]
		} else if match, last := fst.IsMatchWithVal(to.state); match {
			to.anchor = int(to.sum + last)
		}
		next, value := fst.AcceptWithVal(to.state, b)
		to.state = next
		to.sum = to.sum + value
	}
	return to
}

// afterFirst remembers where recent first words lead: most words of a text are
// common ones, and each step in the FST costs an allocation.
func (kb *KB) afterFirst(word string) place {
	slot := &kb.firsts[xxh3.HashString(word)%uint64(len(kb.firsts))]
	if known := slot.Load(); known != nil && known.word == word {
		return *known
	}
	at := kb.walk(place{state: kb.phrases().Start()}, word)
	at.word = strings.Clone(word)
	slot.Store(&at)
	return at
}

// minLinked is the link probability below which words are just words.
const minLinked = 0.008

// A spot is an expression found in a text, with its possible senses.
type spot struct {
	start, end int
	linked     float32
	candidates []candidate
}

// linkProbability is how often editors link an anchor's words where they occur.
func (kb *KB) linkProbability(number int) float32 {
	links := float32(kb.anchors.At(number).Links)
	return links / (max(links, float32(kb.seen.At(number))) + 1)
}

// spots appends the longest expressions, from left to right, that are linked
// often enough. Cased says that the text tells "apple" from "Apple".
func (kb *KB) spots(dst []spot, ts []token, cased bool) []spot {
	for i := 0; i < len(ts); {
		best, length, linked := -1, 1, float32(0)
		kb.anchorsAt(ts[i:], func(number, words int) {
			if p := kb.linkProbability(number); p >= minLinked {
				best = number
				length = words
				linked = p
			}
		})
		if best >= 0 {
			dst = append(dst, spot{ts[i].start, ts[i+length-1].end, linked, kb.candidates(best, cased, ts[i].lower)})
		}
		i += length
	}
	return dst
}
