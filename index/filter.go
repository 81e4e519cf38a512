package index

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/espalier/espalier/index/internal/generation"
	"github.com/espalier/espalier/internal/blockfile"
	"github.com/espalier/espalier/internal/date"
)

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
