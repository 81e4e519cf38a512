package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/espalier/espalier/index/internal/store/generation"
)

// Facets is as index.Facets. Those that a Searcher returns are shared, and must not be changed.
type Facets struct {
	Total   int
	Fields  []Facet
	Dates   []Period
	Undated int
}

// A Facet is one field's commonest values.
type Facet struct {
	Field  string
	Values []Count
	More   bool
}

// A Count is a value, and how many pictures have it.
type Count struct {
	Value string
	Count int
}

// countBytes is about what a Count takes, with its text.
const countBytes = 64

// Facets counts a query's hits by date and by up to perField values of each field. Each
// is counted as if the query had no condition on it.
func (s *Searcher) Facets(ctx context.Context, q Query, perField int) (Facets, error) {
	q.Sort = "tree"
	q.Stacked = false
	return Remember(s, fmt.Sprint("facets ", perField), q, func() (Facets, int, error) {
		facets, err := s.countFacets(ctx, q, max(perField, 1))
		return facets, countBytes * perField * len(s.g.Meta.Fields), err
	})
}

func (s *Searcher) countFacets(ctx context.Context, q Query, perField int) (Facets, error) {
	list, err := s.List(ctx, q)
	if err != nil {
		return Facets{}, err
	}
	result := Facets{Total: list.Len()}
	fields := s.tally(list, everyField)
	for number, name := range s.g.Meta.Fields {
		others := q
		others.Where = slices.DeleteFunc(slices.Clone(q.Where), func(c Condition) bool { return strings.ToLower(c.Field) == name })
		if len(others.Where) < len(q.Where) {
			wider, err := s.List(ctx, others)
			if err != nil {
				return result, err
			}
			fields[number] = s.tally(wider, number)[number]
		}
		if facet := s.commonest(number, &fields[number], perField); len(facet.Values) > 0 {
			result.Fields = append(result.Fields, facet)
		}
	}
	q.From = ""
	q.To = ""
	if list, err = s.List(ctx, q); err != nil {
		return result, err
	}
	result.Dates, result.Undated = s.histogram(list)
	return result, nil
}

// A tally counts a value, and remembers one picture that has it.
type tally struct {
	value          generation.Facet
	count, example int32
}

// maxMapped is how many values of a field are counted in a map. A field with more, such as
// one of ids, has the others listed and sorted, which takes a fraction of the memory.
const maxMapped = 50_000

// A valueCounter counts the values of one field exactly.
type valueCounter struct {
	mapped map[generation.Facet]*tally
	listed []tally
}

func (c *valueCounter) add(value generation.Facet, position int) {
	if t := c.mapped[value]; t != nil {
		t.count++
		return
	}
	if len(c.mapped) == maxMapped {
		c.listed = append(c.listed, tally{value, 1, int32(position)})
		return
	}
	if c.mapped == nil {
		c.mapped = map[generation.Facet]*tally{}
	}
	c.mapped[value] = &tally{value, 1, int32(position)}
}

// ranked returns every value's tally, the commonest first. It uses up the counter.
func (c *valueCounter) ranked() []tally {
	slices.SortFunc(c.listed, func(a, b tally) int {
		return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.example, b.example))
	})
	all := c.listed[:0]
	for _, t := range c.listed {
		if last := len(all) - 1; last >= 0 && all[last].value == t.value {
			all[last].count++
		} else {
			all = append(all, t)
		}
	}
	for _, t := range c.mapped {
		all = append(all, *t)
	}
	slices.SortFunc(all, func(a, b tally) int { return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.value, b.value)) })
	return all
}

const everyField = -1

// tally counts the values of each field, or of only one.
func (s *Searcher) tally(list List, only int) []valueCounter {
	fields := make([]valueCounter, len(s.g.Meta.Fields))
	for at := range list.Len() {
		position := list.Position(at)
		for _, facet := range facetsAt(s.g, position) {
			if only == everyField || only == facet.Field() {
				fields[facet.Field()].add(facet, position)
			}
		}
	}
	return fields
}

// maxOffered is the length in bytes of the longest value that is offered as a filter. A longer
// one is prose, though a Condition can still name it.
const maxOffered = 300

func (s *Searcher) commonest(field int, values *valueCounter, limit int) Facet {
	ranked := values.ranked()
	result := Facet{Field: s.g.Meta.Fields[field]}
	for _, t := range ranked[:min(len(ranked), limit)] {
		if text := s.textOf(t); text != "" && len(text) <= maxOffered {
			result.Values = append(result.Values, Count{text, int(t.count)})
		}
	}
	result.More = len(ranked) > len(result.Values)
	slices.SortStableFunc(result.Values, func(a, b Count) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Value, b.Value)) })
	return result
}

// textOf finds a value's text in the record of its example.
func (s *Searcher) textOf(t tally) string {
	field := t.value.Field()
	record := s.g.Segments.Record(s.g.Entries.At(int(t.example)).Ref)
	for _, value := range generation.FacetValues(record) {
		if value.Name == s.g.Meta.Fields[field] && generation.FacetOf(field, value.Value) == t.value {
			return value.Value
		}
	}
	return ""
}
