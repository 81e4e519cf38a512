package query

import (
	"cmp"
	"sort"
	"strconv"
	"strings"

	"github.com/espalier/espalier/tree"
)

// NodeID returns the name by which users know a node.
func NodeID(n tree.Node) string {
	if n.ID == 0 {
		return "root"
	}
	return "n" + strconv.FormatUint(uint64(n.ID), 10)
}

// FindNode returns the index of a node. A retired id leads to its nearest ancestor.
func (s *Searcher) FindNode(id string) (int, error) {
	if id == "" || id == "root" {
		return 0, nil
	}
	number, err := strconv.ParseUint(strings.TrimPrefix(id, "n"), 10, 32)
	isCanonical := err == nil && id == NodeID(tree.Node{ID: uint32(number)})
	if isCanonical {
		if node, found := s.nodeNumbered(uint32(number)); found {
			return node, nil
		}
	}
	return 0, Errorf(ErrNotFound, "there is no node %q: `espalier ls` lists the top ones", id)
}

func (s *Searcher) nodeNumbered(number uint32) (node int, found bool) {
	g := s.g
	at, retired := sort.Find(g.Retired.Len(), func(i int) int { return cmp.Compare(number, g.Retired.At(i).From) })
	if retired {
		number = g.Retired.At(at).To
	}
	at, found = sort.Find(g.Nodes.Len(), func(i int) int { return cmp.Compare(number, g.Nodes.At(int(g.NodesByID.At(i))).ID) })
	if !found {
		return 0, false
	}
	return int(g.NodesByID.At(at)), true
}
