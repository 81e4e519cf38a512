// Package entity regroups a page of search results by what each is about: for
// "jaguar", cats here and cars there. It is the tri-stage clustering of Zhao et
// al., "Clustering Image Search Results by Entity Disambiguation" (2014).
package entity

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/espalier/espalier/features/concept"
	"github.com/espalier/espalier/features/page"
	"github.com/espalier/espalier/index/internal/text"
	"github.com/espalier/espalier/index/internal/tristage"
	"github.com/espalier/espalier/internal/parallel"
)

// MaxResults is the largest page that is grouped. The work grows with its square.
const MaxResults = tristage.MaxHits

// A Result is one hit of any search engine. Only ID is required.
type Result struct {
	ID, URL, Title, Alt, Text, ImageURL string
	// HTML is the hosting page itself.
	HTML string
}

// A Cluster is the results about one entity. One that holds a single result is
// a leftover.
type Cluster struct {
	Concepts []string `json:"concepts"`
	IDs      []string `json:"ids"`
}

// Stages is a set of the three stages.
type Stages = tristage.Stages

// The stages: by meta context, by text context, and by expanded concepts.
const (
	Meta      = tristage.Meta
	Text      = tristage.Text
	Expansion = tristage.Expansion
)

// Options tunes grouping. The zero value is the configuration that measures best.
type Options struct {
	// KB supplies concepts. Without one, words and phrases serve.
	KB *concept.KB
	// Threshold is the least cosine at which groups merge. Zero suits it to the page.
	Threshold float64
	// Grain makes groups finer, up to 3, or coarser, down to -3.
	Grain float64
	// Context is how much of a hosting page is read: "query" (round the picture
	// and round the query's words; the default), "picture" or "page".
	Context string
	// Units is what vectors are made of: "all" (the default), "words", "phrases"
	// or "concepts". The last two need a KB.
	Units string
	// Stages, if set, picks the stages to run.
	Stages Stages
	// Paper selects the paper's exact configuration.
	Paper bool
}

// Check reports options that are wrong, or a number of results that is too large.
func (o Options) Check(results int) error { return tristage.Options(o).Check(results) }

// Group returns the entities among the results of a query, largest first. Each
// result is in exactly one.
func Group(ctx context.Context, query string, results []Result, opts Options) ([]Cluster, error) {
	if err := opts.Check(len(results)); err != nil {
		return nil, err
	}
	hits := make([]text.Hit, len(results))
	seen := map[string]bool{}
	for _, r := range results {
		if seen[r.ID] {
			return nil, fmt.Errorf("two results have the id %q", r.ID)
		}
		seen[r.ID] = true
	}
	err := parallel.For(ctx, 0, len(results), func(_, i int) (err error) {
		if hits[i], err = results[i].hit(opts.KB); err != nil {
			err = fmt.Errorf("result %q: %w", results[i].ID, err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	groups, err := tristage.Group(query, hits, nil, tristage.Options(opts))
	clusters := make([]Cluster, len(groups))
	for i, group := range groups {
		clusters[i] = Cluster(group)
	}
	return clusters, err
}

func (r Result) hit(kb *concept.KB) (hit text.Hit, err error) {
	hit.ID = r.ID
	hit.Picture = -1
	given := text.Text{Title: r.Title, Alt: r.Alt, Caption: r.Text, Path: cmp.Or(r.ImageURL, r.URL)}
	if r.HTML != "" {
		contentType := ""
		if utf8.ValidString(r.HTML) {
			contentType = "text/html; charset=utf-8"
		}
		p, err := page.Parse(strings.NewReader(r.HTML), contentType, r.URL)
		if err != nil {
			return hit, err
		}
		hit.Picture = r.pictureOn(p)
		if hit.Picture >= 0 {
			found := p.Pictures[hit.Picture]
			given.Alt = cmp.Or(given.Alt, found.Alt)
			given.Title = cmp.Or(given.Title, found.Title)
		}
		if hit.Page, err = text.OfPage(kb, p); err != nil {
			return hit, err
		}
	}
	hit.Own, err = text.OfText(kb, given)
	return hit, err
}

// pictureOn finds the result's picture on its page: by address, else by file
// name, else by its alternative text, else as the only one.
func (r Result) pictureOn(p *page.Page) int {
	name := func(address string) string {
		if u, err := url.Parse(address); err == nil {
			address = u.Path
		}
		return path.Base(address)
	}
	for _, matches := range []func(page.Picture) bool{
		func(p page.Picture) bool { return slices.Contains(p.URLs, r.ImageURL) },
		func(p page.Picture) bool {
			return slices.ContainsFunc(p.URLs, func(u string) bool { return r.ImageURL != "" && name(u) == name(r.ImageURL) })
		},
		func(p page.Picture) bool { return r.Alt != "" && p.Alt == r.Alt },
		func(page.Picture) bool { return len(p.Pictures) == 1 },
	} {
		if at := slices.IndexFunc(p.Pictures, matches); at >= 0 {
			return at
		}
	}
	return -1
}
