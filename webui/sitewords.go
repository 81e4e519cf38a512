package webui

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/internal/names"
)

// A wordIndex is a site's search index. It maps the first two bytes of a word, in
// hexadecimal, to the words that start so, and each of those to its pictures' ids.
type wordIndex map[string]map[string][]string

// siteWord makes a word of each character in scripts that have no spaces.
var siteWord = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\p{Han}\p{Hiragana}\p{Katakana}]+`)

// add files a published picture under its words.
func (w wordIndex) add(d index.Detail) {
	texts := slices.Concat([]string{d.Title, d.Caption, d.Alt, d.PageTitle, d.Context, d.Camera, d.Source},
		d.Tags, d.MachineTags, d.Concepts)
	for _, f := range d.Fields {
		texts = append(texts, f.Value)
	}
	for run := range names.Runs(strings.Join(texts, " ")) {
		for _, piece := range slices.AppendSeq([]string{run}, names.Pieces(run)) {
			for _, word := range siteWord.FindAllString(fold(piece), -1) {
				w.addWord(word, d.ID)
			}
		}
	}
}

func (w wordIndex) addWord(word, id string) {
	start := hex.EncodeToString([]byte(word[:min(len(word), 2)]))
	if w[start] == nil {
		w[start] = map[string][]string{}
	}
	if ids := w[start][word]; len(ids) == 0 || ids[len(ids)-1] != id {
		w[start][word] = append(ids, id)
	}
}

// fold drops case and accents, as app/js/static.js does with a query.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}
