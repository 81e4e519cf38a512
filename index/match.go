package index

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/espalier/espalier/index/internal/fulltext"
	"github.com/espalier/espalier/tree"
)

// A hitSet is the pictures that match a query, in tree order: so the hits of any
// node are one range of it.
type hitSet struct {
	key       string
	all       bool // then positions is nil
	positions []uint32
	scores    []float32 // nil without text
	words     fulltext.Query
	corrected string
	hint      string
	warning   string // what part of the text was past a limit
}

func (h *hitSet) within(n tree.Node) (lo, hi int) {
	if h.all {
		return int(n.Start), int(n.End)
	}
	lo, _ = slices.BinarySearch(h.positions, n.Start)
	hi, _ = slices.BinarySearch(h.positions, n.End)
	return lo, hi
}

func (h *hitSet) at(i int) int {
	if h.all {
		return i
	}
	return int(h.positions[i])
}

func (h *hitSet) has(position uint32) bool {
	_, found := slices.BinarySearch(h.positions, position)
	return found || h.all
}

// maxQueryBytes is how much of a query's text is read.
const maxQueryBytes = 1000

// match applies a query's text and filters to the whole collection.
func (v *view) match(ctx context.Context, q Query) (*hitSet, error) {
	if !slices.Contains([]string{"", "both", "text", "visual"}, q.Mode) {
		return nil, errorf(ErrInvalid, "the mode is %q: it must be text, visual or both", q.Mode)
	}
	hits := &hitSet{all: true}
	text := strings.TrimSpace(q.Text)
	warning := ""
	if len(text) > maxQueryBytes {
		text = text[:maxQueryBytes]
		warning = fmt.Sprintf("only the first %s bytes of a query are read", humanize.Comma(maxQueryBytes))
	}
	if text = strings.TrimSpace(strings.ToValidUTF8(text, " ")); text != "" {
		var err error
		key := fmt.Sprintf("%q %s %q", text, q.Mode, warning)
		hits, err = remember(&v.cache, key, func() (*hitSet, int, error) {
			found := &hitSet{key: key, warning: warning}
			err := v.searchText(ctx, found, text, q.Mode)
			return found, 8 * len(found.positions), err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(q.Where) == 0 && q.From == "" && q.To == "" {
		return hits, nil
	}
	passes, err := v.filter(q)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("%s %#v %q %q", hits.key, q.Where, q.From, q.To)
	return remember(&v.cache, key, func() (*hitSet, int, error) {
		kept := &hitSet{key: key, words: hits.words, corrected: hits.corrected, hint: hits.hint, warning: hits.warning}
		for i, n := hits.within(v.Nodes.At(0)); i < n; i++ {
			if !passes(hits.at(i)) {
				continue
			}
			kept.positions = append(kept.positions, uint32(hits.at(i)))
			if hits.scores != nil {
				kept.scores = append(kept.scores, hits.scores[i])
			}
		}
		return kept, 8 * len(kept.positions), nil
	})
}
