package entity

import (
	"os"
	"strings"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

// ambientRows returns the cells of one of AMBIENT's tables, padded to four.
func ambientRows(tb testing.TB, name string) (rows [][]string) {
	data, err := os.ReadFile(fixture.Shared(tb, "text/ambient/"+name))
	fixture.Must(tb, err)
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		rows = append(rows, strings.Split(strings.TrimSpace(line)+"\t\t", "\t"))
	}
	return rows
}

// Purity rewards splitting and its inverse rewards merging, so both have a floor.
func TestRealResultsAreGroupedByMeaning(t *testing.T) {
	fixture.Heavy(t)
	meanings, pages := map[string]string{}, map[string][]Result{}
	for _, row := range ambientRows(t, "STRel.txt") {
		meanings[row[1]] = row[0]
	}
	for _, row := range ambientRows(t, "results.txt") {
		topic, _, _ := strings.Cut(row[0], ".")
		pages[topic] = append(pages[topic], Result{ID: row[0], URL: row[1], Title: row[2], Text: row[3]})
	}
	var pure, together int
	largest := map[string]int{} // of each meaning, the most results in one group
	for _, topic := range ambientRows(t, "topics.txt") {
		groups, err := Group(t.Context(), topic[1], pages[topic[0]], Options{})
		fixture.Must(t, err)
		for _, g := range groups {
			counts, commonest := map[string]int{}, 0
			for _, id := range g.IDs {
				if meaning, labelled := meanings[id]; labelled {
					counts[meaning]++
					commonest = max(commonest, counts[meaning])
					largest[meaning] = max(largest[meaning], counts[meaning])
				}
			}
			pure += commonest
		}
	}
	for _, count := range largest {
		together += count
	}
	purity, inverse := float64(pure)/float64(len(meanings)), float64(together)/float64(len(meanings))
	if purity < 0.86 || inverse < 0.81 {
		t.Errorf("purity is %.3f, and its inverse %.3f", purity, inverse)
	}
}
