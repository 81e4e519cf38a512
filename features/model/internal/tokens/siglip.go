package tokens

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// siglipTokens is the length to which SigLIP pads every text.
const siglipTokens = 64

// siglip is SentencePiece's unigram model: a word is cut into the pieces whose
// log probabilities have the greatest sum.
type siglip struct {
	pieces  map[string]piece
	longest int // in bytes
}

type piece struct {
	id    int64
	score float64
}

func newSigLIP(s spec) (Tokenizer, error) {
	var vocab [][2]any
	if err := json.Unmarshal(s.Vocab, &vocab); err != nil {
		return nil, err
	}
	t := &siglip{pieces: make(map[string]piece, len(vocab)), longest: utf8.UTFMax}
	for id, entry := range vocab {
		text, _ := entry[0].(string)
		score, _ := entry[1].(float64)
		t.pieces[text] = piece{int64(id), score}
		t.longest = max(t.longest, len(text))
	}
	return t, nil
}

// Encode drops ASCII's punctuation, as SigLIP's training did.
func (t *siglip) Encode(text string) (ids []int64) {
	text = cases.Lower(language.Und).String(text[:min(len(text), maxTextBytes)])
	text = strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
			return -1
		}
		return r
	}, text)
	for word := range strings.FieldsSeq(norm.NFKC.String(text)) {
		ids = append(ids, t.cut("▁"+word)...)
	}
	ids = ids[:min(len(ids), siglipTokens-1)]
	return append(ids, slices.Repeat([]int64{t.pieces["</s>"].id}, siglipTokens-len(ids))...)
}

// unknownScore makes spelling a letter out in bytes the last resort.
const unknownScore = -100

// cut is Viterbi's search, from the end of a word to its start.
func (t *siglip) cut(word string) (ids []int64) {
	best := make([]float64, len(word)+1)
	next := make([]int, len(word))
	for start := len(word) - 1; start >= 0; start-- {
		_, size := utf8.DecodeRuneInString(word[start:])
		best[start] = math.Inf(-1)
		next[start] = start + size
		for end := start + size; end <= min(len(word), start+t.longest); end++ {
			p, known := t.pieces[word[start:end]]
			if !known {
				p.score = unknownScore
			}
			if (known || end == start+size) && p.score+best[end] > best[start] {
				best[start] = p.score + best[end]
				next[start] = end
			}
		}
	}
	for start := 0; start < len(word); start = next[start] {
		text := word[start:next[start]]
		if p, known := t.pieces[text]; known {
			ids = append(ids, p.id)
			continue
		}
		for _, b := range []byte(text) {
			ids = append(ids, t.pieces[fmt.Sprintf("<0x%02X>", b)].id)
		}
	}
	return ids
}
