package fulltext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/char/asciifolding"
	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"

	"github.com/espalier/espalier/internal/names"
)

// maxWordBytes drops hashes and base64.
const maxWordBytes = 64

// Words returns the words of a text as written. In scripts without spaces each
// character is a word, and a longer one is found as a phrase.
func Words(text string) (words []string) {
	for run := range names.Runs(norm.NFKC.String(text)) {
		start := 0
		for i, r := range run {
			if r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) {
				if start < i {
					words = append(words, run[start:i])
				}
				start = i + utf8.RuneLen(r)
				words = append(words, run[i:start])
			}
		}
		if start < len(run) && len(run)-start <= maxWordBytes {
			words = append(words, run[start:])
		}
	}
	return words
}

// fold drops case and accents.
func fold(word string) string {
	word = strings.ToLower(word)
	if !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return word
	}
	bare := strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return r
	}, norm.NFD.String(word))
	return string(asciifolding.New().Filter([]byte(norm.NFC.String(strings.ReplaceAll(bare, "ς", "σ")))))
}

// irregular holds the plurals that the stemmer does not join to their singulars.
var irregular = map[string]string{
	"buses": "bus", "men": "man", "women": "woman", "children": "child", "geese": "goose", "mice": "mouse",
	"feet": "foot", "teeth": "tooth", "wolves": "wolf", "knives": "knife", "calves": "calf",
}

func stem(folded string) string {
	if singular, ok := irregular[folded]; ok {
		folded = singular
	}
	if len(folded) < 3 || folded[0] < 'a' || folded[0] > 'z' {
		return folded
	}
	env := snowballstem.NewEnv(folded)
	english.Stem(env)
	return env.Current()
}

// stems remembers the stems of one batch, whose texts share most of their words.
type stems map[string][]byte

// tokens analyses one value of a field, and notes its words in plain. A name is
// also cut where its case changes, so that RedPanda is found by "red panda".
func (s stems) tokens(text string, isName bool, plain map[string]bool) (stream analysis.TokenStream) {
	add := func(word string, position int) {
		folded := fold(word)
		if s[folded] == nil {
			s[folded] = []byte(stem(folded))
		}
		plain[folded] = true
		stream = append(stream, &analysis.Token{Term: s[folded], Position: position})
	}
	position := 1
	for _, word := range Words(text) {
		add(word, position)
		if pieces := slices.Collect(names.Pieces(word)); isName && len(pieces) > 1 {
			for i, piece := range pieces {
				add(piece, position+i)
			}
			position += len(pieces) - 1
		}
		position++
	}
	return stream
}

// analysed hands Bleve tokens that are already made.
type analysed analysis.TokenStream

func (a analysed) Analyze([]byte) analysis.TokenStream { return analysis.TokenStream(a) }
