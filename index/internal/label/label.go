// Package label names the groups of a tree from what is known of their pictures.
package label

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/index/internal/gist"
	"github.com/espalier/espalier/internal/blockfile"
	"github.com/espalier/espalier/internal/parallel"
	"github.com/espalier/espalier/tree"
)

// A Picture is all that a label may be made from. Any part may be left out.
type Picture struct {
	Text gist.Item
	// Meta gives the date, and the fields that tell what is shown from who made it.
	Meta features.Metadata
	// Colours are those that cover much of it, the most first.
	Colours       []string
	Width, Height int
}

// A Job is one tree to label.
type Job struct {
	// Nodes are those of a tree.Tree: level by level, each a range of positions.
	Nodes []tree.Node
	// Picture returns the picture at a position. It is called from many
	// goroutines, under blockfile.Guard.
	Picture func(position int) Picture
	// Vocabulary is that of the pictures' text. If it is nil, it is learned from them.
	Vocabulary *gist.Vocabulary
	// Old, if set, gives the label that a node had, and whether it still fits.
	// Siblings keep their labels if all of them fit.
	Old func(node int) (label string, fits bool)
	// OldSuggestions stay if the top level keeps its labels.
	OldSuggestions []string
	Threads        int
	Progress       func(done, total int64) // may be nil
}

// A Result is a labelled tree.
type Result struct {
	// Labels has each node's label as it is stored, which Text makes fit to show.
	// The root's is empty.
	Labels []string
	// Suggestions are searches to offer on the first screen, the best first.
	Suggestions []string
}

// Text returns a stored label as people read it.
func Text(stored string) string { return strings.ReplaceAll(stored, "\n", ", ") }

type labeller struct {
	Job
	Result
	tree *tree.Tree
}

// Tree names the nodes, level by level, since a label depends on those above it.
func Tree(ctx context.Context, job Job) (Result, error) {
	nodes := job.Nodes
	l := &labeller{Job: job, tree: &tree.Tree{Nodes: nodes}}
	l.Labels = make([]string, len(nodes))
	if err := l.learnVocabulary(); err != nil {
		return Result{}, err
	}
	var done atomic.Int64
	for start, end := 0, 1; start < end; {
		err := parallel.For(ctx, job.Threads, end-start, func(_, at int) error {
			return blockfile.Guard(func() error {
				if !l.keepChildren(start + at) {
					l.labelChildren(start + at)
				}
				if job.Progress != nil {
					job.Progress(done.Add(1), int64(len(nodes)))
				}
				return nil
			})
		})
		if err != nil {
			return Result{}, err
		}
		start = end
		end = int(nodes[end-1].First + nodes[end-1].Children)
	}
	return l.Result, nil
}

func (l *labeller) learnVocabulary() (err error) {
	if l.Vocabulary != nil {
		return nil
	}
	return blockfile.Guard(func() error {
		l.Vocabulary, err = gist.OpenVocabulary(gist.Collect(func(yield func(gist.Item) bool) {
			for position := range l.Nodes[0].Len() {
				if !yield(l.Picture(position).Text) {
					return
				}
			}
		}))
		return err
	})
}

// keepChildren gives a node's children their old labels, if all of those fit.
func (l *labeller) keepChildren(node int) bool {
	parent := l.Nodes[node]
	for child := parent.First; child < parent.First+parent.Children; child++ {
		if l.Old == nil {
			return false
		}
		label, fits := l.Old(int(child))
		if !fits {
			return false
		}
		l.Labels[child] = label
	}
	if node == 0 {
		l.Suggestions = l.OldSuggestions
	}
	return true
}

func (l *labeller) labelChildren(node int) {
	var above []string
	for up := node; up != 0; up = int(l.Nodes[up].Parent) {
		above = append(above, strings.Split(l.Labels[up], "\n")...)
	}
	parent := l.Nodes[node]
	labels := l.tree.Label(node, above, func(position int) []tree.Term { return l.Vocabulary.LabelTerms(l.Picture(position).Text) })
	// Where words say nothing, or only what a neighbour's do, dates and colours are still true.
	wordless := func(c int) bool {
		return len(labels[c]) == 0 || strings.Join(labels[c], "\n") == l.Labels[node] ||
			slices.ContainsFunc(labels[:c], func(other []string) bool { return slices.Equal(other, labels[c]) })
	}
	var looks [][]string
	for c, label := range labels {
		if node == 0 && len(label) > 0 && !slices.Contains(l.Suggestions, label[0]) {
			l.Suggestions = append(l.Suggestions, label[0])
		}
		if wordless(c) {
			if looks == nil {
				looks = l.tree.Label(node, above, l.appearance)
			}
			label = slices.Concat(label[:min(len(label), 2)], looks[c])
		}
		if len(label) == 0 {
			label = []string{"mixed colours"}
		}
		l.Labels[int(parent.First)+c] = strings.Join(label[:min(len(label), 3)], "\n")
	}
}

// appearance gives the terms that any picture has.
func (l *labeller) appearance(position int) (terms []tree.Term) {
	picture := l.Picture(position)
	for i, colour := range picture.Colours {
		terms = append(terms, tree.Term{Text: colour, Weight: 1 - 0.3*float32(i)})
	}
	if taken := strings.TrimPrefix(picture.Meta.Taken, "c. "); len(taken) >= 4 {
		year, _, _ := strings.Cut(taken, "-")
		terms = append(terms, tree.Term{Text: year, Weight: 0.8})
	}
	if picture.Height > picture.Width*5/4 {
		terms = append(terms, tree.Term{Text: "upright", Weight: 0.3})
	}
	return terms
}
