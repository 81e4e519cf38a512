package tree

import (
	"slices"
	"strings"

	"github.com/espalier/espalier/internal/naming"
)

// A Term is a word or phrase that describes a row, and how well: from 0 to 1.
type Term struct {
	Text   string
	Weight float32
}

// oldNews scales the weight of a term that labels the way to a node.
const oldNews = 0.3

// Label returns up to three terms for each child of a node, the best first: those
// that together cover most of it, and that its siblings lack. The terms in above,
// which label the way there, count for less. A child that no term describes gets
// none. Terms gives the terms of the row at a position.
func (t *Tree) Label(node int, above []string, terms func(position int) []Term) [][]string {
	parent := t.Nodes[node]
	var groups []*naming.Group
	for _, child := range t.Nodes[parent.First:][:parent.Children] {
		sample := naming.Sample(int(child.Start), int(child.End))
		group := naming.NewGroup(len(sample))
		for row, position := range sample {
			for _, term := range terms(position) {
				if slices.Contains(above, term.Text) {
					term.Weight *= oldNews
				}
				key := strings.ToLower(strings.ReplaceAll(term.Text, " ", ""))
				group.Add(row, naming.Term{Key: key, Text: term.Text, Weight: term.Weight})
			}
		}
		groups = append(groups, group)
	}
	labels := make([][]string, len(groups))
	for i, group := range groups {
		for _, term := range group.Choose(group.Candidates(groups)).Terms {
			labels[i] = append(labels[i], term.Text)
		}
	}
	return labels
}
