package tristage

import (
	"cmp"
	"slices"

	"github.com/espalier/espalier/index/internal/text"
)

// labelConcepts is the number of concepts that name a group, as in the paper.
const labelConcepts = 5

// label returns a cluster's top concepts. They are taken from its hits' own
// contexts, so that a search for one finds some of them, and one that adds no
// word to those before it is passed over.
func (g *grouping) label(c *cluster) []string {
	having := map[int32]float32{}
	for _, hit := range c.hits {
		g.add(g.whole[hit], 1)
		for _, e := range g.whole[hit] {
			having[e.Dim]++
		}
	}
	top := g.take(60)
	for i, e := range top {
		// The share of its hits that are in this group makes it the group's own.
		own := (having[e.Dim] + 1) / float32(g.table.Dimensions[e.Dim].Hits+1)
		top[i].Weight *= g.table.Telling(e.Dim) * (0.3 + own)
	}
	slices.SortFunc(top, func(a, b text.Entry) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Dim, b.Dim)) })
	names, said := []string{}, text.Roots(g.table.Query)
	for _, e := range top {
		if len(names) == labelConcepts || len(names) > 0 && len(c.hits) > 4 && having[e.Dim] < 2 {
			continue
		}
		name := g.table.Name(e.Dim)
		if roots := text.Roots(name); slices.ContainsFunc(roots, func(r string) bool { return !slices.Contains(said, r) }) {
			names = append(names, name)
			said = append(said, roots...)
		}
	}
	return names
}
