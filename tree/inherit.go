package tree

import (
	"cmp"
	"slices"
)

// minOverlap is the least Jaccard index at which a new node counts as an old one.
const minOverlap = 0.1

// Inherit renames the nodes of t after those of an older tree, so that saved ids
// stay useful. Each old id goes to the node that overlaps it most; one that no
// node takes is retired. Was gives the old tree's number for a row, or -1.
func (t *Tree) Inherit(old *Tree, was func(row uint32) int) {
	root := t.unflatten(0)
	root.walk(func(b *branch) { b.id = 0 })
	leafOf := make([]int32, slices.Max(old.Order)+1)
	inherit(root, old.unflatten(0), leafOf, was)
	*t = *flatten(root, int(slices.Max(t.Order))+1, old.NextID)
	t.retire(old)
}

// inherit passes ids from old to fresh. LeafOf is scratch space with a place for
// each row of old, and must be zero at any other row that was gives.
func inherit(fresh, old *branch, leafOf []int32, was func(row uint32) int) {
	fresh.id = old.id
	if len(old.children) == 0 {
		return
	}
	olds := []*branch{old}
	parent := []int{0}
	for i := 0; i < len(olds); i++ {
		for _, c := range olds[i].children {
			olds = append(olds, c)
			parent = append(parent, i)
		}
		for _, row := range olds[i].rows {
			leafOf[row] = int32(i)
		}
	}
	type claim struct {
		heir    *branch
		old     int
		overlap float64
	}
	var claims []claim
	shared := make([]int, len(olds))
	for _, top := range fresh.children {
		top.walk(func(b *branch) {
			var met []int
			for _, row := range b.allRows() {
				if row := was(row); row >= 0 && row < len(leafOf) {
					for o := int(leafOf[row]); o != 0; o = parent[o] {
						shared[o]++
						if shared[o] == 1 {
							met = append(met, o)
						}
					}
				}
			}
			for _, o := range met {
				if overlap := float64(shared[o]) / float64(b.size+olds[o].size-shared[o]); overlap >= minOverlap {
					claims = append(claims, claim{b, o, overlap})
				}
				shared[o] = 0
			}
		})
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.overlap, a.overlap) })
	taken := make([]bool, len(olds))
	for _, c := range claims {
		if c.heir.id == 0 && !taken[c.old] {
			c.heir.id = olds[c.old].id
			taken[c.old] = true
		}
	}
}

// retire records where the ids of old that t lacks now lead.
func (t *Tree) retire(old *Tree) {
	leads := make(map[uint32]uint32, len(old.Nodes))
	for _, n := range t.Nodes {
		leads[n.ID] = n.ID
	}
	for _, n := range old.Nodes { // parents come first
		if _, living := leads[n.ID]; !living {
			leads[n.ID] = leads[old.Nodes[n.Parent].ID]
			t.Retired = append(t.Retired, Alias{n.ID, leads[n.ID]})
		}
	}
	for _, a := range old.Retired {
		t.Retired = append(t.Retired, Alias{a.From, leads[a.To]})
	}
	slices.SortFunc(t.Retired, func(a, b Alias) int { return cmp.Compare(a.From, b.From) })
}
