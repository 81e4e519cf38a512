package arrange

import (
	"context"

	"github.com/espalier/espalier/index/internal/label"
)

// label names the nodes. In an update, siblings keep their labels unless one of
// them is stale.
func (a *arranger) label(ctx context.Context) error {
	job := label.Job{
		Nodes:      a.tree.Nodes,
		Picture:    func(position int) label.Picture { return label.Stored(a.Shelf, a.items[a.at(position)].Ref) },
		Vocabulary: a.vocabulary,
		Threads:    a.Threads,
		Progress:   func(done, total int64) { a.Progress("Labelling", done, total) },
	}
	if a.Model != nil {
		job.TagGroup = a.Model.TagGroup
	}
	if a.keepsLabels() {
		job.Old = a.oldLabels()
		job.OldSuggestions = a.meta.Suggestions
	}
	result, err := label.Tree(ctx, job)
	a.labels = result.Labels
	a.meta.Suggestions = result.Suggestions
	return err
}

// staleAfter is how small a part of a node may change before its label is stale: a twentieth.
const staleAfter = 20

// oldLabels returns a function that gives a node's old label, and whether it still fits.
func (a *arranger) oldLabels() func(node int) (string, bool) {
	olds := a.Old.Nodes.All()
	oldByID := map[uint32]int{}
	for i, n := range olds {
		oldByID[n.ID] = i
	}
	editedBefore := make([]int, len(a.tree.Order)+1)
	for position := range a.tree.Order {
		editedBefore[position+1] = editedBefore[position]
		if it := &a.items[a.at(position)]; it.newText && !it.newLook {
			editedBefore[position+1]++
		}
	}
	return func(node int) (string, bool) {
		n := a.tree.Nodes[node]
		was, known := oldByID[n.ID]
		if !known {
			return "", false
		}
		step := n.Built/staleAfter + 1
		samePictures := n.Built == olds[was].Built && n.Changed/step == olds[was].Changed/step
		sameText := editedBefore[n.End]-editedBefore[n.Start] < int(step)
		return string(a.Old.Labels.At(was)), samePictures && sameText
	}
}
