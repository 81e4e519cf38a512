package fulltext

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/blevesearch/bleve/v2/search"
)

// MisspeltExclusion explains the first negated part of a query that matches nothing
// because of a misspelt word or field. It returns "" if there is none.
func (r *Reader) MisspeltExclusion(ctx context.Context, q Query) (string, error) {
	for _, c := range q.clauses {
		if !c.not {
			continue
		}
		c.not = false
		c.or = false
		alone := Query{clauses: []clause{c}}
		matches := false
		if err := r.Search(ctx, &alone, func(int, float32) { matches = true }); err != nil {
			return "", err
		}
		if matches {
			continue
		}
		if field := clausePattern.FindStringSubmatch(c.typed)[2]; field != "" && c.field == "" {
			return fmt.Sprintf("%s leaves no picture out, as there is no field %q: `espalier info` lists them", c.typed, field), nil
		}
		meant, err := r.Correct(alone)
		if err != nil {
			return "", err
		}
		if meant != "" {
			return fmt.Sprintf("%s leaves no picture out: did you mean %q? If not, take it off", c.typed, meant), nil
		}
	}
	return "", nil
}

// Resembles reports whether someone who typed one text may have meant the other: it
// has the typed words among its own, or is a typo or two away. Numbers must be exact.
func Resembles(typed, known string) bool {
	const shortestCorrected = 4
	if !strings.ContainsFunc(typed, unicode.IsLetter) {
		return false
	}
	typed = fold(strings.Join(Words(typed), " "))
	known = fold(strings.Join(Words(known), " "))
	if strings.Contains(" "+known+" ", " "+typed+" ") {
		return true
	}
	if len(typed) < shortestCorrected || strings.ContainsFunc(typed, unicode.IsDigit) {
		return false
	}
	return search.LevenshteinDistance(typed, known) <= min(2, len(typed)/3)
}
