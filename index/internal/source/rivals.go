package source

import (
	"path"
	"path/filepath"
	"slices"
)

// settleRivals takes a picture from the rows that were guessed to be about it, if another
// row with another path agrees better with the picture's, or as well.
func (g *guesser) settleRivals(matches []match, guessed []int) {
	type bid struct {
		agreement int
		name      string
		isTied    bool
	}
	const certain = 1 << 30
	best := map[match]bid{}
	isGuess := make([]bool, len(matches))
	for _, i := range guessed {
		isGuess[i] = true
	}
	for i, m := range matches {
		if !m.found() {
			continue
		}
		offer := bid{agreement: certain, name: g.rivalName(i)}
		if isGuess[i] {
			offer.agreement = max(g.agreement(g.t.name(i), m), g.agreement(unescaped(g.t.name(i)), m))
		}
		if old, taken := best[m]; !taken || offer.agreement > old.agreement {
			best[m] = offer
		} else if offer.agreement == old.agreement && offer.name != old.name {
			old.isTied = true
			best[m] = old
		}
	}
	for _, i := range guessed {
		winner, taken := best[matches[i]]
		isBeaten := taken && (winner.isTied || winner.name != g.rivalName(i))
		isBeaten = isBeaten || taken && g.t.isPeerOf(g.namedBy[matches[i]])
		if isBeaten && !exists(g.t.src.Locate(g.t.name(i))) { // a RAW file's row is its photo's too
			matches[i] = outbid
		}
	}
}

// isPeerOf reports two tables of a set that has one for each folder, as train/metadata.csv
// and test/metadata.csv are. The pictures of one are not the other's.
func (t *table) isPeerOf(other *table) bool {
	if other == nil || other.src.Root == t.src.Root {
		return false
	}
	areSideBySide := filepath.Dir(t.src.Root) == filepath.Dir(other.src.Root)
	haveOneName := filepath.Base(t.src.Location) == filepath.Base(other.src.Location)
	return areSideBySide && (haveOneName || slices.Equal(t.header, other.header))
}

func (g *guesser) rivalName(row int) string { return path.Clean(plainName(unescaped(g.t.name(row)))) }

// agreement counts the names at the end of a row's path that its target's has too.
func (g *guesser) agreement(name string, m match) (n int) {
	given := splitPath(name)
	actual := splitPath(g.pathOf(form{part: fullPath}, int(m)))
	for n < min(len(given), len(actual)) && given[len(given)-1-n] == actual[len(actual)-1-n] {
		n++
	}
	return n
}
