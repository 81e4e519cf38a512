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
		if facet := v.commonest(number, &fields[number], perField); len(facet.Values) > 0 {
			result.Fields = append(result.Fields, facet)
		}
	}
	q.From, q.To = "", ""
	if hits, list, err = v.list(ctx, q); err == nil {
		result.Dates, result.Undated = v.histogram(hits, list)
	}
	return result, err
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

// tally counts the values of each field, or of only one.
func (v *view) tally(hits *hitSet, list listing, only int) []valueCounter {
	fields := make([]valueCounter, len(v.Meta.Fields))
	for at := range list.len() {
		position := hits.at(list.at(at))
		for _, facet := range v.facets(position) {
			if only < 0 || only == facet.Field() {
				fields[facet.Field()].add(facet, position)
			}
		}
	}
	return fields
}

// maxOffered is the length in bytes of the longest value that is offered as a filter. A longer
// one is prose, though a Condition can still name it.
const maxOffered = 300

func (v *view) commonest(field int, values *valueCounter, limit int) Facet {
	ranked := values.ranked()
	result := Facet{Field: v.Meta.Fields[field]}
	for _, t := range ranked[:min(len(ranked), limit)] {
		if text := v.textOf(t); text != "" && len(text) <= maxOffered {
			result.Values = append(result.Values, Count{text, int(t.count)})
		}
	}
	result.More = len(ranked) > len(result.Values)
	slices.SortStableFunc(result.Values, func(a, b Count) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Value, b.Value)) })
	return result
}

// textOf finds a value's text in the record of its example.
func (v *view) textOf(t tally) string {
	field := t.value.Field()
	for _, value := range generation.FacetValues(v.record(int(t.example))) {
		if value.Name == v.Meta.Fields[field] && generation.FacetOf(field, value.Value) == t.value {
			return value.Value
		}
	}
	return ""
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
