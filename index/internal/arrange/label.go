package arrange

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/espalier/espalier/tree"
)

// label names the nodes, level by level, since a label depends on those above it.
// In an update, a family of siblings keeps its labels unless one of them is stale.
func (a *arranger) label(ctx context.Context) error {
	nodes := a.tree.Nodes
	a.labels = make([]string, len(nodes))
	stale := a.keepLabels()
	var done atomic.Int64
	for start, end := 0, 1; start < end; start, end = end, int(nodes[end-1].First+nodes[end-1].Children) {
		err := a.each(ctx, end-start, 1, func(at, _ int) error {
			if n := nodes[start+at]; slices.Contains(stale[n.First:][:n.Children], true) {
				a.labelChildren(start + at)
			}
			a.Progress("Labelling", done.Add(1), int64(len(nodes)))
			return nil
		})
		if err != nil {
			return err
		}
	}
	a.meta.Suggestions = nil
	for _, label := range a.labels[nodes[0].First:][:nodes[0].Children] {
		if term, _, _ := strings.Cut(label, "\n"); !strings.HasPrefix(term, plain) && !slices.Contains(a.meta.Suggestions, term) {
			a.meta.Suggestions = append(a.meta.Suggestions, term)
		}
	}
	for i, label := range a.labels {
		a.labels[i] = strings.TrimPrefix(label, plain)
	}
	return nil
}

// plain marks, until the end of label, one that is not made of searchable words.
const plain = "\x00"

// keepLabels copies the old labels, and reports the nodes that are new or of
// which a twentieth has changed.
func (a *arranger) keepLabels() (stale []bool) {
	stale = slices.Repeat([]bool{true}, len(a.tree.Nodes))
	if a.refit {
		return stale
	}
	old, olds := map[uint32]int{}, a.Old.Nodes.All()
	for i, n := range olds {
		old[n.ID] = i
	}
	edited := make([]int, len(a.tree.Order)+1) // before each position
	for position := range a.tree.Order {
		edited[position+1] = edited[position]
		if a.items[a.at(position)].newText && !a.items[a.at(position)].newLook {
			edited[position+1]++
		}
	}
	for i, n := range a.tree.Nodes {
		if was, known := old[n.ID]; known {
			step := n.Built/20 + 1
			stale[i] = n.Built != olds[was].Built || n.Changed/step != olds[was].Changed/step ||
				edited[n.End]-edited[n.Start] >= int(step)
			a.labels[i] = string(a.Old.Labels.At(was))
			if !slices.Contains(a.meta.Suggestions, strings.SplitN(a.labels[i], "\n", 2)[0]) {
				a.labels[i] = plain + a.labels[i]
			}
		}
	}
	return stale
}

func (a *arranger) labelChildren(node int) {
	var above []string
	for up := node; up != 0; up = int(a.tree.Nodes[up].Parent) {
		above = append(above, strings.Split(strings.TrimPrefix(a.labels[up], plain), "\n")...)
	}
	parent := a.tree.Nodes[node]
	labels := a.tree.Label(node, above, func(position int) []tree.Term { return a.vocabulary.LabelTerms(a.gist(a.at(position))) })
	// Where words say nothing, or only what a neighbour's do, dates and colours are still true.
	wordless := func(c int) bool {
		return len(labels[c]) == 0 || strings.Join(labels[c], "\n") == a.labels[node] ||
			slices.ContainsFunc(labels[:c], func(other []string) bool { return slices.Equal(other, labels[c]) })
	}
	var looks [][]string
	for c, label := range labels {
		mark := ""
		if wordless(c) {
			if looks == nil {
				looks = a.tree.Label(node, above, a.appearance)
			}
			if len(label) == 0 {
				mark = plain
			}
			label = slices.Concat(label[:min(len(label), 2)], looks[c])
		}
		if len(label) == 0 {
			label = []string{"mixed colours"}
		}
		a.labels[int(parent.First)+c] = mark + strings.Join(label[:min(len(label), 3)], "\n")
	}
}

// appearance gives the terms that any picture has.
func (a *arranger) appearance(position int) (terms []tree.Term) {
	record := a.Shelf.Record(a.items[a.at(position)].Ref)
	for i, colour := range record.Colours {
		terms = append(terms, tree.Term{Text: colour, Weight: 1 - 0.3*float32(i)})
	}
	if taken := strings.TrimPrefix(record.Meta().Taken, "c. "); len(taken) >= 4 {
		year, _, _ := strings.Cut(taken, "-")
		terms = append(terms, tree.Term{Text: year, Weight: 0.8})
	}
	if record.Height > record.Width*5/4 {
		terms = append(terms, tree.Term{Text: "upright", Weight: 0.3})
	}
	return terms
}
