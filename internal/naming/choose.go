package naming

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// MaxTerms is the most that a label has.
	MaxTerms = 3
	// MaxLength keeps a label within its card, in characters. A name that is
	// longer may still stand alone.
	MaxLength = 34
	// shortlist is how many candidates are tried in every combination.
	shortlist = 16
	// minShare is the part of a group that a term must describe to name it.
	minShare = 0.15
	// termCost is the score that one more term must add.
	termCost = 0.05
	// A term must cover minGain of the group that no other does, or be true of
	// minDetail of it.
	minGain   = 0.1
	minDetail = 0.25
	// A term that has all the rows of the others must add minWidening.
	minWidening = 0.2
	// sameRows is the overlap at which two terms say one thing twice.
	sameRows = 0.85
)

// A Choice is a label's terms, the most important first.
type Choice struct {
	Terms []Candidate
	// Covered is the part of the group that has any of them.
	Covered float64
}

// Choose returns the best set of candidates, which must be the group's own.
func (g *Group) Choose(candidates []Candidate) Choice {
	pool := slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return c.Share < minShare })
	s := search{group: g, pool: pool[:min(len(pool), shortlist)]}
	slices.SortStableFunc(s.pool, func(a, b Candidate) int { return cmp.Compare(b.value(), a.value()) })
	s.extend(make([]Candidate, 0, MaxTerms), 0, rowSet{}, 0)
	return Choice{Terms: byImportance(s.best), Covered: g.Covered(s.best)}
}

// Covered returns the part of the group that has any of some of its candidates.
func (g *Group) Covered(terms []Candidate) float64 {
	var rows rowSet
	for _, term := range terms {
		rows = union(rows, term.rows)
	}
	return g.shareOf(rows)
}

// A search tries sets in order of falling value, so that each term is paid only
// for the rows that no better one covers.
type search struct {
	group     *Group
	pool      []Candidate
	best      []Candidate
	bestScore float64
}

func (s *search) extend(set []Candidate, from int, covered rowSet, score float64) {
	if score > s.bestScore && s.eachEarnsItsPlace(set) {
		s.best = slices.Clone(set)
		s.bestScore = score
	}
	for i := from; i < len(s.pool) && len(set) < MaxTerms; i++ {
		next := s.pool[i]
		wider := union(covered, next.rows)
		gain := (s.group.shareOf(wider) - s.group.shareOf(covered)) * next.value()
		if len(set) > 0 {
			gain -= termCost
		}
		if gain > 0 && GoesWith(set, next) {
			s.extend(append(set, next), i+1, wider, score+gain)
		}
	}
}

// eachEarnsItsPlace keeps out a term that describes a few of the rows that the others
// cover, and one that only widens them a little, as "vehicles" does a group of trams.
func (s *search) eachEarnsItsPlace(set []Candidate) bool {
	all := s.group.Covered(set)
	for i, term := range set {
		gain := all - s.group.Covered(slices.Concat(set[:i], set[i+1:]))
		tooFew := term.Share < minDetail && gain < minGain
		onlyWidens := len(set) > 1 && term.Share == all && gain < minWidening
		if tooFew || onlyWidens {
			return false
		}
	}
	return true
}

// GoesWith reports whether a label has room for a term, and does not say it already.
func GoesWith(label []Candidate, term Candidate) bool {
	length := utf8.RuneCountInString(term.Text)
	for _, have := range label {
		length += len(", ") + utf8.RuneCountInString(have.Text)
		if have.Key == term.Key || repeats(have, term) {
			return false
		}
	}
	return len(label) == 0 || len(label) < MaxTerms && length <= MaxLength
}

// repeats reports terms that share a word and mostly describe the same rows, as
// "New York" and "York" do, and "Anna Smith" and "John Smith" do not.
func repeats(a, b Candidate) bool {
	either := union(a.rows, b.rows)
	both := a.rows.count() + b.rows.count() - either.count()
	if float64(both) < sameRows*float64(min(a.rows.count(), b.rows.count())) {
		return false
	}
	words := wordsOf(a.Text)
	return slices.ContainsFunc(wordsOf(b.Text), func(word string) bool { return slices.Contains(words, word) })
}

// wordsOf returns a term's words in lower case, with "Rose's" as "rose".
func wordsOf(text string) []string {
	words := strings.Fields(strings.ToLower(text))
	for i, word := range words {
		words[i] = strings.TrimSuffix(word, "'s")
	}
	return words
}

// byImportance orders terms, given by falling value, by what each adds to the score.
func byImportance(set []Candidate) []Candidate {
	added := map[string]float64{}
	var covered rowSet
	for _, term := range set {
		wider := union(covered, term.rows)
		added[term.Key] = float64(wider.count()-covered.count()) * term.value()
		covered = wider
	}
	slices.SortStableFunc(set, func(a, b Candidate) int { return cmp.Compare(added[b.Key], added[a.Key]) })
	return set
}
