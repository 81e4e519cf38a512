package query

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/espalier/espalier/index/internal/store/generation"
	"github.com/espalier/espalier/internal/blockfile"
	"github.com/espalier/espalier/internal/date"
)

// A filter is the test of a query's conditions and dates.
type filter struct {
	g *generation.Generation
	// A picture's date must overlap the seconds from start up to end, if byDate is set.
	byDate     bool
	start, end int64
	// A picture must have a facet of each list in anyOf, and none in noneOf.
	anyOf  [][]generation.Facet
	noneOf []generation.Facet
}

// maxFieldsNamed bounds the fields that an error lists.
const maxFieldsNamed = 40

func (s *Searcher) newFilter(q Query) (f *filter, err error) {
	f = &filter{g: s.g, byDate: q.hasDates(), start: math.MinInt64, end: math.MaxInt64}
	if q.From != "" {
		if f.start, _, err = secondsOf(q.From); err != nil {
			return nil, err
		}
	}
	if q.To != "" {
		if _, f.end, err = secondsOf(q.To); err != nil {
			return nil, err
		}
	}
	fields := s.g.Meta.Fields
	byField := map[int][]generation.Facet{}
	for _, c := range q.Where {
		field := slices.Index(fields, strings.ToLower(c.Field))
		switch {
		case field < 0:
			named := strings.Join(fields[:min(len(fields), maxFieldsNamed)], ", ")
			return nil, Errorf(ErrInvalid, "there is no field %q to filter by: there are %s", c.Field, named)
		case c.Not:
			f.noneOf = append(f.noneOf, generation.FacetOf(field, c.Value))
		default:
			byField[field] = append(byField[field], generation.FacetOf(field, c.Value))
		}
	}
	f.anyOf = slices.Collect(maps.Values(byField))
	return f, nil
}

// secondsOf returns the time that a date covers.
func secondsOf(typed string) (start, end int64, err error) {
	canonical, err := date.Parse(typed)
	first, after, ok := date.Span(canonical)
	if err != nil || !ok {
		return 0, 0, Errorf(ErrInvalid, "%q is not a clear date: write it as 2019, 2019-05 or 2019-05-04", typed)
	}
	return first.Unix(), after.Unix(), nil
}

func (f *filter) passes(position int) bool {
	if f.byDate {
		e := f.g.Entries.At(position)
		overlaps := e.Taken < f.end && e.Taken+int64(e.Span) > f.start
		if e.Span == 0 || !overlaps {
			return false
		}
	}
	if len(f.anyOf) == 0 && len(f.noneOf) == 0 {
		return true
	}
	has := facetsAt(f.g, position)
	for _, alternatives := range f.anyOf {
		if !intersect(has, alternatives) {
			return false
		}
	}
	return !intersect(has, f.noneOf)
}

func intersect(a, b []generation.Facet) bool {
	return slices.ContainsFunc(b, func(f generation.Facet) bool { return slices.Contains(a, f) })
}

func facetsAt(g *generation.Generation, position int) []generation.Facet {
	return blockfile.Cast[generation.Facet](g.Facets.At(position))
}
