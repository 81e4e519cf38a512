package label

import (
	_ "embed" // for the tables of broader words
	"slices"
	"strings"
	"sync"

	"github.com/espalier/espalier/index/internal/text"
)

//go:generate go run ./internal/wordnet /usr/share/wordnet wordnet.txt

var (
	//go:embed broader.txt
	writtenTable string
	//go:embed wordnet.txt
	wordNetTable string
)

// A thing is a word that is known to name what a picture can show.
type thing struct {
	key, text string
	// broader are the words next above it, and doubtful those above one of several senses.
	broader, doubtful []*thing
}

// noBroadWord heads the things that have nothing above them.
const noBroadWord = "other"

// things has each known word under its folded spelling.
var things = sync.OnceValue(func() map[string]*thing {
	known := map[string]*thing{}
	readTable(known, writtenTable, nil)
	written := make(map[string]bool, len(known))
	for key := range known {
		written[key] = true
	}
	readTable(known, wordNetTable, written)
	return known
})

// readTable adds lines in the format that broader.txt describes, less the narrower words in skip.
func readTable(known map[string]*thing, table string, skip map[string]bool) {
	find := func(given string) *thing {
		key := text.Fold(given)
		if known[key] == nil {
			known[key] = &thing{key: key, text: given}
		}
		return known[key]
	}
	for line := range strings.Lines(table) {
		head, list, ok := strings.Cut(strings.TrimSpace(line), ": ")
		if !ok || strings.HasPrefix(head, "#") {
			continue
		}
		var broad *thing
		if head != noBroadWord {
			broad = find(head)
			broad.text = head
		}
		for word := range strings.SplitSeq(list, ", ") {
			word, doubtful := strings.CutPrefix(word, "?")
			switch narrow := find(word); {
			case broad == nil || narrow == broad || skip[narrow.key]:
			case doubtful:
				narrow.doubtful = append(narrow.doubtful, broad)
			default:
				narrow.broader = append(narrow.broader, broad)
			}
		}
	}
}

// climb visits a word and all those above it, with the number of steps to each.
func (t *thing) climb(steps int, visit func(t *thing, steps int)) {
	visit(t, steps)
	for _, above := range t.broader {
		above.climb(steps+1, visit)
	}
}

// leadsTo reports whether a word, or one above it, is among some others.
func (t *thing) leadsTo(others []*thing) bool {
	return slices.Contains(others, t) || slices.ContainsFunc(t.broader, func(above *thing) bool { return above.leadsTo(others) })
}

// isKindOf reports whether a word is a broad word of the table, or lies under it.
func (t *thing) isKindOf(broad string) bool { return t.leadsTo([]*thing{things()[text.Fold(broad)]}) }
