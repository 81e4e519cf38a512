package index

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/espalier/espalier/index/internal/generation"
)

// Facets counts a query's hits by date and by up to perField values of each field.
func (x *Index) Facets(ctx context.Context, q Query, perField int) (Facets, error) {
	return answer(x, func(v *view) (Facets, error) {
		q.Sort, q.Stacked = "tree", false
		key := fmt.Sprintf("facets %d %q %q %q %#v %q %q", perField, q.Text, q.Mode, q.In, q.Where, q.From, q.To)
		return remember(&v.cache, key, func() (f Facets, bytes int, err error) {
			f, err = v.countFacets(ctx, q, max(perField, 1))
			return f, 64 * perField * len(v.Meta.Fields), err
		})
	})
}

func (v *view) countFacets(ctx context.Context, q Query, perField int) (Facets, error) {
	hits, list, err := v.list(ctx, q)
	if err != nil {
		return Facets{}, err
	}
	result := Facets{Total: list.len(), Fields: []Facet{}}
	fields := v.tally(hits, list, -1)
	for number, name := range v.Meta.Fields {
		others := q
		others.Where = slices.DeleteFunc(slices.Clone(q.Where), func(c Condition) bool { return strings.ToLower(c.Field) == name })
		if len(others.Where) < len(q.Where) {
			hits, list, err := v.list(ctx, others)
			if err != nil {
				return result, err
			}
			fields[number] = v.tally(hits, list, number)[number]
		}
		if len(fields[number]) > 0 {
			result.Fields = append(result.Fields, v.commonest(number, fields[number], perField))
		}
	}
	q.From, q.To = "", ""
	if hits, list, err = v.list(ctx, q); err == nil {
		result.Dates, result.Undated = v.histogram(hits, list)
	}
	return result, err
}

// A tally counts a value, and remembers one picture that has it.
type tally struct{ count, example int32 }

// maxValues bounds the different values counted in one field, such as one of ids.
const maxValues = 50_000

// tally counts the values of each field, or of only one.
func (v *view) tally(hits *hitSet, list listing, only int) []map[generation.Facet]*tally {
	fields := make([]map[generation.Facet]*tally, len(v.Meta.Fields))
	for at := range list.len() {
		position := hits.at(list.at(at))
		for _, facet := range v.facets(position) {
			values := fields[facet.Field()]
			if t := values[facet]; t != nil {
				t.count++
			} else if len(values) < maxValues && (only < 0 || only == facet.Field()) {
				if values == nil {
					values = map[generation.Facet]*tally{}
					fields[facet.Field()] = values
				}
				values[facet] = &tally{1, int32(position)}
			}
		}
	}
	return fields
}

func (v *view) commonest(field int, values map[generation.Facet]*tally, limit int) Facet {
	ranked := slices.SortedFunc(maps.Keys(values), func(a, b generation.Facet) int {
		return cmp.Or(cmp.Compare(values[b].count, values[a].count), cmp.Compare(a, b))
	})
	result := Facet{Field: v.Meta.Fields[field], More: len(ranked) > limit}
	for _, facet := range ranked[:min(len(ranked), limit)] {
		for _, value := range generation.FacetValues(v.record(int(values[facet].example))) {
			if value.Name == result.Field && generation.FacetOf(field, value.Value) == facet {
				result.Values = append(result.Values, Count{value.Value, int(values[facet].count)})
				break
			}
		}
	}
	slices.SortStableFunc(result.Values, func(a, b Count) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Value, b.Value)) })
	return result
}

// histogram counts dates in at most about 60 periods of days, months or years.
func (v *view) histogram(hits *hitSet, list listing) (periods []Period, undated int) {
	const day = 86400
	perDay := map[int64]int{}
	first := int64(math.MaxInt64)
	last := int64(math.MinInt64)
	for at := range list.len() {
		if e := v.Entries.At(hits.at(list.at(at))); e.Span == 0 {
			undated++
		} else {
			start := e.Taken - (e.Taken%day+day)%day
			perDay[start] = perDay[start] + 1
			first = min(first, start)
			last = max(last, start)
		}
	}
	periods = []Period{}
	if len(perDay) == 0 {
		return periods, undated
	}
	start := time.Unix(first, 0).UTC()
	layout := time.DateOnly
	step := [3]int{0, 0, 1}
	if days := int((last - first) / day); days > 5*365 {
		years := days/365/60 + 1
		start = time.Date(start.Year()/years*years, 1, 1, 0, 0, 0, 0, time.UTC)
		layout = "2006"
		step = [3]int{years, 0, 0}
	} else if days > 60 {
		start = start.AddDate(0, 0, 1-start.Day())
		layout = "2006-01"
		step = [3]int{0, 1, 0}
	}
	for days := slices.Sorted(maps.Keys(perDay)); len(days) > 0; start = start.AddDate(step[0], step[1], step[2]) {
		end := start.AddDate(step[0], step[1], step[2])
		period := Period{From: start.Format(layout), To: end.Add(-time.Second).Format(layout)}
		for ; len(days) > 0 && days[0] < end.Unix(); days = days[1:] {
			period.Count += perDay[days[0]]
		}
		periods = append(periods, period)
	}
	return periods, undated
}
