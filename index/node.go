package index

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/espalier/espalier/tree"
)

// shape is the tree without its centroids, which are most of it.
func (v *view) shape() *tree.Tree { return &tree.Tree{Nodes: v.Nodes.All()} }

func nodeID(n tree.Node) string {
	if n.ID == 0 {
		return "root"
	}
	return "n" + strconv.FormatUint(uint64(n.ID), 10)
}

// findNode returns the index of a node. A retired id leads to its nearest ancestor.
func (v *view) findNode(id string) (int, error) {
	if id == "" || id == "root" {
		return 0, nil
	}
	if number, err := strconv.ParseUint(strings.TrimPrefix(id, "n"), 10, 32); err == nil &&
		id == nodeID(tree.Node{ID: uint32(number)}) {
		wanted := uint32(number)
		if at, found := sort.Find(v.Retired.Len(), func(i int) int { return cmp.Compare(wanted, v.Retired.At(i).From) }); found {
			wanted = v.Retired.At(at).To
		}
		if at, found := sort.Find(v.Nodes.Len(),
			func(i int) int { return cmp.Compare(wanted, v.Nodes.At(int(v.NodesByID.At(i))).ID) }); found {
			return int(v.NodesByID.At(at)), nil
		}
	}
	return 0, errorf(ErrNotFound, "there is no node %q: `espalier ls` lists the top ones", id)
}

func (v *view) label(node int) string {
	if node == 0 {
		return "All pictures"
	}
	return strings.ReplaceAll(string(v.Labels.At(node)), "\n", ", ")
}

func (v *view) crumb(node int) Crumb {
	n := v.Nodes.At(node)
	return Crumb{nodeID(n), v.label(node), n.Len()}
}

// Node returns one level of the tree as a query sees it: its text and filters
// decide each card's hits and covers, and a leaf's items. Query.In plays no part.
func (x *Index) Node(ctx context.Context, id string, q Query) (Node, error) {
	return answer(x, func(v *view) (Node, error) {
		node, err := v.findNode(id)
		if err != nil {
			return Node{}, err
		}
		hits, err := v.match(ctx, q)
		if err != nil {
			return Node{}, err
		}
		n := v.Nodes.At(node)
		result := Node{
			Card: v.card(node, hits, 0), Corrected: hits.corrected, Warning: hits.warning,
			Siblings: []Crumb{}, Children: []Card{}, Items: []Item{},
		}
		for up := node; len(result.Path) == 0 || result.Path[0].ID != "root"; up = int(v.Nodes.At(up).Parent) {
			result.Path = slices.Insert(result.Path, 0, v.crumb(up))
		}
		for parent, c := v.Nodes.At(int(n.Parent)), uint32(0); node != 0 && c < parent.Children; c++ {
			result.Siblings = append(result.Siblings, v.crumb(int(parent.First+c)))
		}
		levels := 0
		if q.Deep {
			levels = 1
		}
		for c := range n.Children {
			result.Children = append(result.Children, v.card(int(n.First+c), hits, levels))
		}
		if n.Children == 0 {
			q.Sort = cmp.Or(q.Sort, "tree")
			list, err := v.order(hits, n, q)
			if err != nil {
				return result, err
			}
			result.Items, err = v.page(list, hits, q, list.len())
			return result, err
		}
		return result, nil
	})
}

func (v *view) card(node int, hits *hitSet, levels int) Card {
	n := v.Nodes.At(node)
	lo, hi := hits.within(n)
	card := Card{Crumb: v.crumb(node), Hits: hi - lo, Groups: int(n.Children), Covers: []string{}}
	for _, position := range v.covers(n, hits) {
		card.Covers = append(card.Covers, v.id(int(position)))
	}
	for c := uint32(0); levels > 0 && c < n.Children; c++ {
		card.Children = append(card.Children, v.card(int(n.First+c), hits, levels-1))
	}
	return card
}

// covers returns a node's own covers, where they are hits, and then hits from end to end of it.
func (v *view) covers(n tree.Node, hits *hitSet) []uint32 {
	own := slices.Clone(n.Covers[:n.NumCovers])
	if hits.all {
		return own
	}
	covers := slices.DeleteFunc(own, func(position uint32) bool { return !hits.has(position) })
	var flawed []uint32
	lo, hi := hits.within(n)
	steps := min(hi-lo, tree.MaxCovers)
	for step := 0; step < steps && len(covers) < tree.MaxCovers; step++ {
		position := hits.positions[lo+step*(hi-lo)/steps]
		repeats := func(cover uint32) bool { return cover == position || v.sameStack(cover, position) }
		switch {
		case slices.ContainsFunc(covers, repeats) || slices.ContainsFunc(flawed, repeats):
		case v.Shelf.Flawed(v.Entries.At(int(position)).Ref):
			flawed = append(flawed, position)
		default:
			covers = append(covers, position)
		}
	}
	if len(covers) == 0 {
		return flawed
	}
	return covers
}

func (v *view) sameStack(a, b uint32) bool {
	stack := v.StackOf.At(int(a))
	return stack != 0 && stack == v.StackOf.At(int(b))
}
