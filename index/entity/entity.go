// Package entity regroups a page of search results by what each is about: for
// "jaguar", cats here and cars there. It is the tri-stage clustering of Zhao et
// al., "Clustering Image Search Results by Entity Disambiguation" (2014).
package entity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/espalier/espalier/features/concept"
	"github.com/espalier/espalier/features/page"
	"github.com/espalier/espalier/index/internal/gist"
	"github.com/espalier/espalier/internal/parallel"
)

// MaxResults is the largest page that is grouped. The work grows with its square.
const MaxResults = 1000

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
type Stages int

// The stages: by meta context, by text context, and by expanded concepts.
const (
	Meta Stages = 1 << iota
	Text
	Expansion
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

var (
	scopes = map[string]gist.Scope{
		"": gist.PictureAndQuery, "query": gist.PictureAndQuery, "picture": gist.PictureOnly, "page": gist.WholePage,
	}
	units = map[string]gist.Units{
		"all": gist.Words | gist.Phrases | gist.Senses, "words": gist.Words, "phrases": gist.Phrases, "concepts": gist.Senses,
	}
)

// Check reports options that are wrong, or a number of results that is too large.
func (o Options) Check(results int) error {
	_, knownScope := scopes[o.Context]
	_, knownUnits := units[cmp.Or(o.Units, "all")]
	switch {
	case results > MaxResults:
		return fmt.Errorf("cannot group %d results: the limit is %d a page", results, MaxResults)
	case !(o.Threshold >= 0 && o.Threshold <= 1):
		return errors.New("the threshold must be from 0 to 1")
	case !(math.Abs(o.Grain) <= 3):
		return errors.New("the grain must be from -3 to 3")
	case !knownScope:
		return fmt.Errorf("the context is %q: it must be query, picture or page", o.Context)
	case !knownUnits:
		return fmt.Errorf("the units are %q: they must be all, words, phrases or concepts", o.Units)
	}
	return nil
}

// Group returns the entities among the results of a query, largest first. Each
// result is in exactly one.
func Group(ctx context.Context, query string, results []Result, opts Options) ([]Cluster, error) {
	if err := opts.Check(len(results)); err != nil {
		return nil, err
	}
	hits := make([]gist.Hit, len(results))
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
	return GroupStored(query, hits, nil, opts)
}

func (r Result) hit(kb *concept.KB) (hit gist.Hit, err error) {
	hit.ID, hit.Picture = r.ID, -1
	text := gist.Text{Title: r.Title, Alt: r.Alt, Caption: r.Text, Path: cmp.Or(r.ImageURL, r.URL)}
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
			text.Alt = cmp.Or(text.Alt, found.Alt)
			text.Title = cmp.Or(text.Title, found.Title)
		}
		if hit.Page, err = gist.OfPage(kb, p); err != nil {
			return hit, err
		}
	}
	hit.Own, err = gist.OfText(kb, text)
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

// GroupStored is Group for the hits of an index, whose text was split and linked
// when it was built. Only package index can supply them.
func GroupStored(query string, hits []gist.Hit, vocabulary *gist.Vocabulary, opts Options) ([]Cluster, error) {
	groups := []Cluster{}
	if err := opts.Check(len(hits)); err != nil || len(hits) == 0 {
		return groups, err
	}
	if opts.Paper && opts.KB != nil {
		opts.Units = cmp.Or(opts.Units, "concepts")
	}
	reading := gist.Reading{
		Query: query, Scope: scopes[opts.Context], Units: units[cmp.Or(opts.Units, "all")],
		Plain: opts.Paper, KB: opts.KB, Vocabulary: vocabulary,
	}
	if reading.Units&gist.Words == 0 && opts.KB == nil {
		return nil, fmt.Errorf("grouping by %s needs a knowledge base", opts.Units)
	}
	g := grouping{Options: opts, table: gist.Read(hits, reading)}
	clusters, err := g.run(hits)
	for _, c := range clusters {
		slices.Sort(c.hits)
	}
	slices.SortFunc(clusters, func(a, b *cluster) int { return cmp.Or(len(b.hits)-len(a.hits), a.hits[0]-b.hits[0]) })
	for _, c := range clusters {
		group := Cluster{Concepts: g.label(c)}
		for _, hit := range c.hits {
			group.IDs = append(group.IDs, hits[hit].ID)
		}
		groups = append(groups, group)
	}
	return groups, err
}
