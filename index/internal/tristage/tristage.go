// Package tristage is the clustering behind package entity, on text that has been
// split and linked already: by a build, or by entity.Group.
package tristage

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/espalier/espalier/features/concept"
	"github.com/espalier/espalier/index/internal/text"
)

// MaxHits is the largest page that is grouped.
const MaxHits = 1000

// A Cluster is as entity.Cluster.
type Cluster struct {
	Concepts []string
	IDs      []string
}

// Stages is a set of the three stages.
type Stages int

// The stages: by meta context, by text context, and by expanded concepts.
const (
	Meta Stages = 1 << iota
	Text
	Expansion
)

// Options is as entity.Options.
type Options struct {
	KB        *concept.KB
	Threshold float64
	Grain     float64
	Context   string
	Units     string
	Stages    Stages
	Paper     bool
}

var (
	scopes = map[string]text.Scope{
		"": text.PictureAndQuery, "query": text.PictureAndQuery, "picture": text.PictureOnly, "page": text.WholePage,
	}
	units = map[string]text.Units{
		"all": text.Words | text.Phrases | text.Senses, "words": text.Words, "phrases": text.Phrases, "concepts": text.Senses,
	}
)

// Check reports options that are wrong, or a number of results that is too large.
func (o Options) Check(results int) error {
	_, knownScope := scopes[o.Context]
	_, knownUnits := units[cmp.Or(o.Units, "all")]
	switch {
	case results > MaxHits:
		return fmt.Errorf("cannot group %d results: the limit is %d a page", results, MaxHits)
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

// Group returns the entities among the hits of a query, largest first. The vocabulary
// is that of their index, or nil.
func Group(query string, hits []text.Hit, vocabulary *text.Vocabulary, opts Options) ([]Cluster, error) {
	groups := []Cluster{}
	if err := opts.Check(len(hits)); err != nil || len(hits) == 0 {
		return groups, err
	}
	if opts.Paper && opts.KB != nil {
		opts.Units = cmp.Or(opts.Units, "concepts")
	}
	reading := text.Reading{
		Query: query, Scope: scopes[opts.Context], Units: units[cmp.Or(opts.Units, "all")],
		Plain: opts.Paper, KB: opts.KB, Vocabulary: vocabulary,
	}
	if reading.Units&text.Words == 0 && opts.KB == nil {
		return nil, fmt.Errorf("grouping by %s needs a knowledge base", opts.Units)
	}
	g := grouping{Options: opts, table: text.Read(hits, reading)}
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
