package tristage

import (
	"cmp"
	"math"
	"slices"

	"github.com/espalier/espalier/index/internal/text"
	"github.com/espalier/espalier/internal/kernel"
)

// The paper's own settings.
const (
	paperThreshold = 0.15
	paperConcepts  = 50
)

// Ours. The threshold is floor + nearShare * the mean cosine of a hit to its
// nearest + meanShare * the mean cosine of all pairs.
const (
	floor, nearShare, meanShare = 0.04, 0.05, 0.25
	// It rises with these powers of the smaller and the larger cluster's size.
	smallPower, largePower = 0.23, 0.06
	grainStep              = 1.4

	hitTerms, clusterTerms, expandedTerms = 70, 200, 15
	// A meta context of fewer terms matches another by accident.
	minMetaTerms, metaThreshold = 4, 0.8
	expansionFactor             = 1.07
	// With this many terms, a hit's picture counts as much as its text.
	evenTerms = 3
)

// A grouping is tri-stage clustering of one page.
type grouping struct {
	Options
	workspace
	table *text.Table
	// whole holds each hit's meta and text context together, and visuals its dense part.
	whole   [][]text.Entry
	visuals [][]float32
}

func (g *grouping) run(hits []text.Hit) (clusters []*cluster, err error) {
	g.prepare(hits)
	for i := range hits {
		clusters = append(clusters, &cluster{hits: []int{i}})
	}
	k, threshold := clusterTerms, float32(g.Threshold)
	if g.Paper {
		k, threshold = paperConcepts, cmp.Or(threshold, paperThreshold)
	}
	g.describe(clusters, g.whole, true, k)
	if threshold == 0 {
		threshold = g.suitedThreshold(clusters)
	}
	threshold *= float32(math.Pow(grainStep, g.Grain))
	above := func(threshold float32) func(float32, *cluster, *cluster) bool {
		return func(cosine float32, a, b *cluster) bool {
			if g.Paper {
				return cosine >= threshold
			}
			// Sums of many hits look alike by chance more than single hits do.
			small := float64(min(len(a.hits), len(b.hits)))
			large := float64(max(len(a.hits), len(b.hits)))
			return cosine >= threshold && float64(cosine) >= float64(threshold)*math.Pow(small, smallPower)*math.Pow(large, largePower)
		}
	}
	if g.has(Meta) {
		g.describe(clusters, g.table.Meta, false, k)
		for _, c := range clusters {
			if !g.Paper && len(c.concepts) < minMetaTerms {
				c.length = 0
			}
		}
		clusters = g.haccc(clusters, k, above(g.ifPaper(threshold, max(threshold, metaThreshold))))
	}
	g.describe(clusters, g.whole, true, k)
	if g.has(Text) {
		clusters = g.haccc(clusters, k, above(threshold))
	}
	if g.has(Expansion) && (g.table.KB != nil || g.table.Vocabulary != nil) {
		if err := g.expand(clusters, k); err != nil {
			return nil, err
		}
		clusters = g.haccc(clusters, k, above(threshold*g.ifPaper(1, expansionFactor)))
	}
	return clusters, nil
}

func (g *grouping) has(stage Stages) bool { return g.Stages == 0 || g.Stages&stage != 0 }

// ifPaper returns the paper's setting under Options.Paper, and otherwise ours.
func (g *grouping) ifPaper(paper, ours float32) float32 {
	if g.Paper {
		return paper
	}
	return ours
}

// prepare joins each hit's contexts. Unlike in the paper each gets a length of 1,
// so that one long page cannot speak for a cluster, and the less text a hit has,
// the more of that length goes to how it differs visually from the page's mean.
func (g *grouping) prepare(hits []text.Hit) {
	g.add([]text.Entry{{Dim: int32(len(g.table.Dimensions))}}, 0) // makes room
	g.whole = make([][]text.Entry, len(hits))
	g.visuals = make([][]float32, len(hits))
	var mean []float32
	if !g.Paper && !slices.ContainsFunc(hits, func(h text.Hit) bool { return h.Vector == nil }) {
		mean = make([]float32, len(hits[0].Vector))
		for i, hit := range hits {
			kernel.Blend(mean, hit.Vector, 1/float32(i+1))
		}
	}
	for i, hit := range hits {
		g.add(g.table.Meta[i], 1)
		g.add(g.table.Text[i], 1)
		terms := float64(len(g.touched))
		g.whole[i] = g.take(int(g.ifPaper(math.MaxInt16, hitTerms)))
		if g.Paper {
			continue
		}
		share := 0.0
		if mean != nil {
			share = 1 / (1 + terms*terms/(evenTerms*evenTerms))
			g.visuals[i] = make([]float32, len(mean))
			scale := float32(math.Sqrt(share / max(1e-9, float64(kernel.Squared(mean, hit.Vector)))))
			for j, x := range hit.Vector {
				g.visuals[i][j] = (x - mean[j]) * scale
			}
		}
		scale := float32(math.Sqrt(1-share)) / max(1e-9, length(g.whole[i], nil))
		for j := range g.whole[i] {
			g.whole[i][j].Weight *= scale
		}
	}
}

// describe gives each cluster the top k of the sum of its hits' vectors: equation 2.
func (g *grouping) describe(clusters []*cluster, vectors [][]text.Entry, withVisual bool, k int) {
	for _, c := range clusters {
		c.visual = nil
		if withVisual && g.visuals[0] != nil {
			c.visual = make([]float32, len(g.visuals[0]))
		}
		for _, hit := range c.hits {
			g.add(vectors[hit], 1)
			for j := range c.visual {
				c.visual[j] += g.visuals[hit][j]
			}
		}
		c.concepts = g.take(k)
		c.length = length(c.concepts, c.visual)
	}
}

// suitedThreshold follows how alike the page's hits are. Long texts share more
// words than snippets, and tags more than either, so no one cosine suits all.
func (g *grouping) suitedThreshold(singles []*cluster) float32 {
	var nearest float64
	var all []float32
	for _, c := range singles {
		best := float32(0)
		g.cosines(c, singles, func(i int, cosine float32) {
			best = max(best, cosine)
			if i < c.hits[0] && (len(singles) <= 100 || i%8 == 0) {
				all = append(all, cosine)
			}
		})
		nearest += float64(best) / float64(len(singles))
	}
	var mean float32
	for _, cosine := range all {
		mean += max(cosine, 0) / float32(len(all))
	}
	return floor + nearShare*float32(nearest) + meanShare*mean
}

// expand applies equation 3, where d_i is the article of concept c_i:
//
//	V'(C){c} = sum over c_i in V(C) of V(C){c_i} * CF-IDF(c, d_i)
//
// The paper replaces V by V'. That loses what the cluster itself says, so by
// default V' is added to V, and made only from the cluster's leading concepts.
func (g *grouping) expand(clusters []*cluster, k int) error {
	articles := map[int32][]text.Entry{}
	for _, c := range clusters {
		g.add(c.concepts, 1)
		for _, e := range g.take(int(g.ifPaper(paperConcepts, expandedTerms))) {
			article, known := articles[e.Dim]
			if !known {
				var err error
				if article, err = g.table.Expand(e.Dim); err != nil {
					return err
				}
				articles[e.Dim] = article
			}
			g.add(article, e.Weight)
		}
		if !g.Paper || len(g.touched) == 0 {
			g.add(c.concepts, 1)
		}
		c.concepts = g.take(k)
		c.length = length(c.concepts, c.visual)
	}
	return nil
}
