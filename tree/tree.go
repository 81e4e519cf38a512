// Package tree arranges vectors into a balanced hierarchy for people to browse:
// bo-k-means applied top-down, as in Althoff, Ulges and Dengel, "Balanced
// Clustering for Content-based Image Browsing" (2011). It also keeps a tree
// balanced as rows come and go, chooses covers and labels, finds nearest
// neighbours and measures quality.
package tree

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/internal/parallel"
)

// The shape of a tree when Options does not say.
const (
	DefaultFanout   = 12
	DefaultLeafSize = 100
)

// A Split is a way to divide a node among its children.
type Split string

const (
	// Even gives a node's children nearly equal sizes, as the paper does.
	Even Split = "even"
	// Subjects lets sizes follow the data, so that a subject stays in one group.
	// No child holds over three times an even share, or under a sixteenth of one.
	// The fan-out is at most 1,000.
	Subjects Split = "subjects"
)

// Options tunes a tree. The zero value is a good choice.
type Options struct {
	// Fanout is the most children that a node has, LeafSize the most rows in a leaf.
	Fanout, LeafSize int
	// Split is Even if empty.
	Split Split
	// Balance is balance.Options.Beta. With Subjects, a balance above the default
	// tightens the bound on a child's size, until 1 gives equal sizes.
	Balance *float64
	// Effort is balance.Options.Effort. Zero chooses from the size of the matrix.
	Effort float64
	Seed   uint64
	// Threads is the number of cores to use. Zero means all.
	Threads int
	// Memory, if set, is the most bytes of the matrix that are read out of order.
	// A larger node is copied, child by child, to a file in TempDir.
	Memory  int64
	TempDir string
	// Copy, if set, reports the rows that repeat another and make poor covers.
	Copy func(row uint32) bool
	// Flawed, if set, reports the rows that are covers only where there is no
	// other, such as blank pictures. It may be called from several goroutines.
	Flawed func(row uint32) bool
	// Progress, if set, is told how many rows have reached their leaves.
	// It may be called from several goroutines.
	Progress func(done, total int)
}

func (o Options) withDefaults() (Options, error) {
	o.Fanout = cmp.Or(o.Fanout, DefaultFanout)
	o.LeafSize = cmp.Or(o.LeafSize, DefaultLeafSize)
	o.Balance = cmp.Or(o.Balance, new(balance.DefaultBeta))
	o.Split = cmp.Or(o.Split, Even)
	o.Threads = parallel.Threads(o.Threads)
	switch {
	case o.Fanout < 2:
		return o, fmt.Errorf("the fan-out is %d: it must be at least 2", o.Fanout)
	case o.LeafSize < 1:
		return o, fmt.Errorf("the leaf size is %d: it must be at least 1", o.LeafSize)
	case o.Split != Even && o.Split != Subjects:
		return o, fmt.Errorf("the split is %q: it must be %s or %s", o.Split, Subjects, Even)
	case o.Split == Subjects && o.Fanout > maxSubjectFanout:
		return o, fmt.Errorf("the fan-out is %d: a split by subject allows at most %d, so ask for more levels or an even split",
			o.Fanout, maxSubjectFanout)
	case !(*o.Balance >= 0 && *o.Balance <= 1):
		return o, fmt.Errorf("the balance is %v: it must be from 0 to 1", *o.Balance)
	}
	return o, nil
}

// bySubject reports whether sizes follow the data. At a balance of 1 they cannot.
func (o *Options) bySubject() bool { return o.Split == Subjects && *o.Balance < 1 }

// A Tree is flat arrays without pointers, so that it can live in a mapped file.
type Tree struct {
	// Nodes starts with the root. The children of a node are neighbours.
	Nodes []Node
	// Order lists the matrix's rows depth first, so that a node is one range of
	// it. An index into Order is called a position.
	Order []uint32
	// Centroids has a row for each node: the mean of its vectors.
	Centroids []float32
	// Retired leads from the ids of nodes that are gone to their nearest
	// living ancestors. It is sorted by id.
	Retired []Alias
	// NextID is above every id that was ever given out.
	NextID uint32
}

// MaxCovers is the most covers that a node has.
const MaxCovers = 9

// A Node is a group of rows.
type Node struct {
	// ID is 0 for the root. It lasts through updates, unlike the node's index.
	ID uint32
	// Parent and First are indexes into Nodes. The root is its own parent.
	Parent, First, Children uint32
	// Start and End are the node's range of positions.
	Start, End uint32
	// Built is the node's size when it was last built, and Changed the number of
	// rows that have come or gone since.
	Built, Changed uint32
	// Spread is the mean distance from a row to the centroid of its leaf.
	Spread float32
	// Covers holds the positions of NumCovers typical and varied rows, the most typical first.
	NumCovers uint32
	Covers    [MaxCovers]uint32
}

// An Alias gives the living node To for the retired id From.
type Alias struct{ From, To uint32 }

// Len returns the number of rows under n.
func (n Node) Len() int { return int(n.End - n.Start) }

// Path returns the indexes of the nodes that hold a position, from the root to its leaf.
func (t *Tree) Path(position int) []int {
	path := []int{0}
	for n := t.Nodes[0]; n.Children > 0; n = t.Nodes[path[len(path)-1]] {
		child, _ := slices.BinarySearchFunc(t.Nodes[n.First:][:n.Children], uint32(position)+1,
			func(c Node, end uint32) int { return cmp.Compare(c.End, end) })
		path = append(path, int(n.First)+child)
	}
	return path
}

// Depth returns the number of steps from the root to the deepest leaf.
func (t *Tree) Depth() (depth int) {
	for i := uint32(len(t.Nodes) - 1); i != 0; i = t.Nodes[i].Parent { // nodes are stored level by level
		depth++
	}
	return depth
}

func (t *Tree) centroid(node int) []float32 {
	cols := len(t.Centroids) / len(t.Nodes)
	return t.Centroids[node*cols:][:cols]
}
