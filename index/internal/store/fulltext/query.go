package fulltext

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/espalier/espalier/internal/names"
)

// maxClauses bounds the work of one query. Words past it are not read.
const (
	maxClauses     = 32
	maxPhraseWords = 32
)

// A clause is one part of what was typed: a word, a phrase or a prefix.
type clause struct {
	typed       string
	field       string   // Bleve's, or "" for any
	words       []string // folded
	not, prefix bool
	or          bool // an alternative to the clause before
	quoted      bool
}

// A Query is parsed text. Any text is one.
type Query struct {
	clauses []clause
	// Cut says what part of the text is past a limit, or is "".
	Cut string
}

var (
	clausePattern = regexp.MustCompile(`([-+]?)(?:([\pL\pN_.-]+):)?(?:["“”„]([^"“”]*)["“”]?|([^\s\pZ"“”]+))`)
	fieldNames    = map[string]string{
		"title": "title", "alt": "title", "caption": "caption", "description": "caption",
		"tag": "tags", "tags": "tags", "keyword": "tags", "keywords": "tags", "machine": "machine",
		"concept": "concepts", "concepts": "concepts", "context": "context", "path": "path", "folder": "path", "file": "path",
	}
	// fillers are left out of a query that has other words: "dog on a beach".
	fillers = strings.Fields("a an and at by for from in is of on s the to with")
)

// Parse reads words, "phrases", prefixes*, field:value, -word and OR. What
// cannot be read as these is taken as plain words.
func (r *Reader) Parse(text string) Query {
	var q Query
	or := false
	parts := clausePattern.FindAllStringSubmatch(text, maxClauses+1)
	if len(parts) > maxClauses {
		parts = parts[:maxClauses]
		q.Cut = fmt.Sprintf("only the first %d parts of a query are read", maxClauses)
	}
	for _, m := range parts {
		if m[0] == "OR" && len(q.clauses) > 0 {
			or = true
			continue
		}
		c := clause{typed: m[0], not: m[1] == "-", prefix: strings.HasSuffix(m[4], "*"), or: or, quoted: m[3] != ""}
		value := m[3] + m[4]
		if name := columnName(m[2]); slices.Contains(r.fields, columnPrefix+name) {
			c.field = columnPrefix + name
		} else if c.field = fieldNames[name]; c.field == "" {
			value = m[2] + " " + value
		}
		for _, word := range Words(value) {
			c.words = append(c.words, fold(word))
		}
		if len(c.words) > maxPhraseWords {
			c.words = c.words[:maxPhraseWords]
			q.Cut = fmt.Sprintf("only the first %d words of a phrase are read", maxPhraseWords)
		}
		if hasLongWord(value) {
			q.Cut = fmt.Sprintf("words of over %d bytes are not searched for", maxWordBytes)
		}
		if len(c.words) > 0 {
			q.clauses = append(q.clauses, c)
			or = false
		}
	}
	if slices.ContainsFunc(q.clauses, func(c clause) bool { return !c.not && !c.filler() }) {
		q.clauses = withoutFillers(q.clauses)
	}
	return q
}

// withoutFillers keeps only the fillers that are one side of an OR, as in "plan a OR b".
// In "cat OR a dog", that side is the word after the filler.
func withoutFillers(clauses []clause) (kept []clause) {
	for i, c := range clauses {
		var next *clause
		if i+1 < len(clauses) {
			next = &clauses[i+1]
		}
		switch {
		case !c.filler() || next != nil && next.or:
			kept = append(kept, c)
		case c.or && next != nil && !next.not:
			next.or = true
		case c.or:
			kept = append(kept, c)
		}
	}
	return kept
}

// hasLongWord reports a text of which Words leaves out the end of a run.
func hasLongWord(text string) bool {
	for run := range names.Runs(norm.NFKC.String(text)) {
		if len(run) > maxWordBytes && len(strings.Join(Words(run), "")) < len(run) {
			return true
		}
	}
	return false
}

func (c clause) filler() bool {
	return len(c.words) == 1 && c.field == "" && !c.not && !c.prefix && !c.quoted && slices.Contains(fillers, c.words[0])
}

// Wanted returns the words that a hit should have, or "" if there are none.
func (q Query) Wanted() string {
	var words []string
	for _, c := range q.clauses {
		if !c.not {
			words = append(words, c.words...)
		}
	}
	return strings.Join(words, " ")
}

// Plain reports a query that is only words, and so may describe a picture.
func (q Query) Plain() bool {
	return len(q.clauses) > 0 && !slices.ContainsFunc(q.clauses, func(c clause) bool {
		return c.not || c.prefix || c.or || c.quoted || c.field != ""
	})
}

// Marks returns the words of texts that the query matches, as they are written.
func (q Query) Marks(texts ...string) (marks []string) {
	var wanted, prefixes []string
	for _, c := range q.clauses {
		for _, word := range c.words {
			if !c.not {
				wanted = append(wanted, stem(word))
			}
		}
		if c.prefix && !c.not {
			prefixes = append(prefixes, c.words[len(c.words)-1])
		}
	}
	for _, word := range Words(strings.Join(texts, " ")) {
		for _, piece := range slices.AppendSeq([]string{word}, names.Pieces(word)) {
			folded := fold(piece)
			matches := slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(folded, p) }) ||
				slices.ContainsFunc(wanted, func(w string) bool {
					return folded != "" && w != "" && w[0] == folded[0] && w == stem(folded)
				})
			if matches && !slices.Contains(marks, piece) {
				marks = append(marks, piece)
			}
		}
	}
	return marks
}
