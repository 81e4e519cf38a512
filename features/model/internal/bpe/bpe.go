// Package bpe is CLIP's tokenizer: byte-level pair encoding, read from tokenizer.json.
package bpe

import (
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// MaxTokens is the length of CLIP's context.
const MaxTokens = 77

// A Tokenizer is safe for concurrent use.
type Tokenizer struct {
	vocab      map[string]int64
	ranks      map[string]int // of two pieces with a space between
	start, end int64
}

// Parse reads a tokenizer.json.
func Parse(data []byte) (*Tokenizer, error) {
	var file struct {
		Model struct {
			Suffix string `json:"end_of_word_suffix"`
			Vocab  map[string]int64
			Merges []any // "a b" in older files, ["a", "b"] in newer
		}
	}
	if err := json.Unmarshal(data, &file); err != nil || file.Model.Suffix != "</w>" {
		return nil, errors.New("its tokenizer is not CLIP's, the one kind that is supported")
	}
	t := &Tokenizer{vocab: file.Model.Vocab, ranks: map[string]int{}}
	t.start, t.end = t.vocab["<|startoftext|>"], t.vocab["<|endoftext|>"]
	for rank, merge := range file.Model.Merges {
		pair, _ := merge.(string)
		if parts, ok := merge.([]any); ok && len(parts) == 2 {
			first, _ := parts[0].(string)
			second, _ := parts[1].(string)
			pair = first + " " + second
		}
		t.ranks[pair] = rank
	}
	return t, nil
}

var words = regexp.MustCompile(`'s|'t|'re|'ve|'m|'ll|'d|\pL+|\pN|[^\s\v\x{85}\pZ\pL\pN]+`)

// letters gives each byte a printable character, as GPT-2 does.
var letters = func() (table [256]string) {
	spare := rune(256)
	for b := range rune(256) {
		if table[b] = string(b); b <= ' ' || b >= 127 && b <= 160 || b == 173 {
			table[b] = string(spare)
			spare++
		}
	}
	return table
}()

// Encode returns the ids of a text between its start and end marks, cut to MaxTokens.
func (t *Tokenizer) Encode(text string) []int64 {
	// Go lowers İ to a plain i; Unicode's full mapping keeps the dot.
	text = strings.ToLower(strings.ReplaceAll(norm.NFC.String(text[:min(len(text), 2048)]), "İ", "i\u0307"))
	ids := []int64{t.start}
	for _, word := range words.FindAllString(text, MaxTokens) {
		for _, piece := range t.merge(word) {
			id, known := t.vocab[piece]
			if !known {
				id = t.end
			}
			ids = append(ids, id)
		}
	}
	return append(ids[:min(len(ids), MaxTokens-1)], t.end)
}

// merge joins a word's bytes, always the pair that was learned first.
func (t *Tokenizer) merge(word string) []string {
	pieces := make([]string, len(word))
	for i := range pieces {
		pieces[i] = letters[word[i]]
	}
	pieces[len(pieces)-1] += "</w>"
	for {
		at, best := -1, math.MaxInt
		for i := range len(pieces) - 1 {
			if rank, known := t.ranks[pieces[i]+" "+pieces[i+1]]; known && rank < best {
				at, best = i, rank
			}
		}
		if at < 0 {
			return pieces
		}
		pieces = slices.Replace(pieces, at, at+2, pieces[at]+pieces[at+1])
	}
}
