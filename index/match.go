package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/espalier/espalier/features/concept"
	"github.com/espalier/espalier/features/model"
	"github.com/espalier/espalier/index/internal/fulltext"
	"github.com/espalier/espalier/index/internal/generation"
	"github.com/espalier/espalier/index/internal/space"
	"github.com/espalier/espalier/internal/blockfile"
	"github.com/espalier/espalier/internal/date"
	"github.com/espalier/espalier/internal/kernel"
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
	if text := strings.TrimSpace(strings.ToValidUTF8(q.Text[:min(len(q.Text), maxQueryBytes)], " ")); text != "" {
		var err error
		key := fmt.Sprintf("%q %s", text, q.Mode)
		hits, err = remember(&v.cache, key, func() (*hitSet, int, error) {
			found := &hitSet{key: key}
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
		kept := &hitSet{key: key, words: hits.words, corrected: hits.corrected, hint: hits.hint}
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

// A scored is a position above the bits of its score, which sorts fastest.
type scored = uint64

func score(position uint32, value float32) scored {
	return uint64(position)<<32 | uint64(math.Float32bits(value))
}

func (v *view) searchText(ctx context.Context, h *hitSet, text, mode string) error {
	reader, err := v.Text()
	if err != nil {
		return err
	}
	h.words = reader.Parse(text)
	describes, hasModel := v.Manifest.Recipe.Pixels.Describes, v.Manifest.Settings.Model != ""
	var found []scored
	byWords := func() error {
		first := len(found)
		top := float32(1e-9)
		docs := v.Docs.All()
		err := reader.Search(ctx, h.words, func(doc int, value float32) {
			found = append(found, score(docs[doc], value))
			top = max(top, value)
		})
		for i := first; i < len(found); i++ { // the best is 1, as is a sure description
			found[i] = score(uint32(found[i]>>32), math.Float32frombits(uint32(found[i]))/top)
		}
		return err
	}
	switch {
	case mode == "visual" && !hasModel:
		h.hint = model.Hint()
		return nil
	case mode == "visual" && !describes: // a classifier's tags are all that it can say
		h.words = reader.Parse("machine:" + strings.ReplaceAll(h.words.Wanted(), " ", " machine:"))
		err = byWords()
	case mode != "visual":
		err = byWords()
	}
	if err == nil && describes && (mode == "visual" || mode != "text" && h.words.Plain()) {
		if found, err = v.describedBy(ctx, text, found); err != nil && mode != "visual" && !errors.Is(err, ErrDamaged) {
			h.hint, err = "Only words were searched: "+err.Error(), nil
		}
	}
	if err == nil && len(found) == 0 && mode != "visual" {
		h.corrected, err = reader.Correct(h.words)
		if h.corrected != "" {
			h.words = reader.Parse(h.corrected)
			err = byWords()
		}
	}
	if len(found) == 0 {
		h.corrected, h.hint = "", cmp.Or(h.hint, v.hint())
	}
	slices.Sort(found)
	h.positions = make([]uint32, 0, len(found))
	h.scores = make([]float32, 0, len(found))
	for i, s := range found {
		if i == 0 || s>>32 != found[i-1]>>32 {
			h.positions = append(h.positions, uint32(s>>32))
			h.scores = append(h.scores, 0)
		}
		h.scores[len(h.scores)-1] += math.Float32frombits(uint32(s))
	}
	return err
}

// describedBy adds the pictures that a text describes: those it fits better than
// their own bar. A cosine has no fixed meaning, and some picture is nearest even
// to nonsense, so nothing is taken merely for being best.
func (v *view) describedBy(ctx context.Context, text string, found []scored) ([]scored, error) {
	if concept.NameText(text+".txt") == "" { // no word in it is a word
		return found, nil
	}
	m, err := v.network()
	if err != nil {
		return found, err
	}
	description, err := m.Describe(ctx, text)
	if err != nil {
		return found, err
	}
	fitted, err := v.Space()
	if err != nil || v.Len() == 0 {
		return found, err
	}
	look := fitted.Looks([]space.Item{{Look: description.Vector}})
	vectors := v.Vectors.All()
	for position, entry := range v.Entries.All() {
		if cosine := kernel.DotHalf(look, vectors[position*v.Meta.Dims:]); cosine > entry.Bar+description.Doubt {
			found = append(found, score(uint32(position), max(0.01, 3*cosine)))
		}
	}
	return found, nil
}

// filter returns the test of a query's conditions and dates.
func (v *view) filter(q Query) (func(position int) bool, error) {
	from, to := int64(math.MinInt64), int64(math.MaxInt64)
	for i, bound := range []string{q.From, q.To} {
		if bound == "" {
			continue
		}
		canonical, err := date.Parse(bound)
		start, end, ok := date.Span(canonical)
		if err != nil || !ok {
			return nil, errorf(ErrInvalid, "%q is not a clear date: write it as 2019, 2019-05 or 2019-05-04", bound)
		} else if i == 0 {
			from = start.Unix()
		} else {
			to = end.Unix()
		}
	}
	anyOf := map[int][]generation.Facet{}
	var noneOf []generation.Facet
	for _, c := range q.Where {
		field := slices.Index(v.Meta.Fields, strings.ToLower(c.Field))
		if field < 0 {
			return nil, errorf(ErrInvalid, "there is no field %q to filter by: there are %s",
				c.Field, strings.Join(v.Meta.Fields[:min(len(v.Meta.Fields), 40)], ", "))
		} else if c.Not {
			noneOf = append(noneOf, generation.FacetOf(field, c.Value))
		} else {
			anyOf[field] = append(anyOf[field], generation.FacetOf(field, c.Value))
		}
	}
	wanted := slices.Collect(maps.Values(anyOf))
	return func(position int) bool {
		if q.From != "" || q.To != "" {
			if e := v.Entries.At(position); e.Span == 0 || e.Taken >= to || e.Taken+int64(e.Span) <= from {
				return false
			}
		}
		if len(q.Where) == 0 {
			return true
		}
		has := v.facets(position)
		hasAny := func(list []generation.Facet) bool {
			return slices.ContainsFunc(list, func(f generation.Facet) bool { return slices.Contains(has, f) })
		}
		return !hasAny(noneOf) && !slices.ContainsFunc(wanted, func(list []generation.Facet) bool { return !hasAny(list) })
	}, nil
}

func (v *view) facets(position int) []generation.Facet {
	return blockfile.Cast[generation.Facet](v.Facets.At(position))
}
