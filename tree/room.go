package tree

import "math"

// extraDepth is how much deeper, on average, a row may lie in a tree of subjects
// than in an even one.
const extraDepth = 0.28

// A room is the depth that a subtree may take.
type room struct {
	levels int     // the most levels below its top, which is a promise
	mean   float64 // the mean depth of its rows, which a split by subject aims to keep
	root   bool    // whether it has the room of a whole tree
}

// limited reports whether the depth of the subtree is a concern.
func (r room) limited() bool { return r.mean > 0 }

// roomFor returns the room of a whole tree of n rows.
func (o *Options) roomFor(n int) room { return o.roomWithin(n, o.maxDepth(n)) }

// roomWithin returns the room of a subtree of n rows that is built by itself.
func (o *Options) roomWithin(n, levels int) room {
	_, _, even := o.plan(max(n, 2), levels)
	return room{levels: levels, mean: float64(even) + extraDepth, root: levels == o.maxDepth(n)}
}

// depthOf returns the mean depth that n rows need below their node: that of a
// tree whose leaves are as full as tightFill, and go deeper one at a time.
func (o *Options) depthOf(n int) float64 {
	if n <= o.LeafSize {
		return 0
	}
	rows := float64(n)
	levels := 1.0
	fits := o.holds(1) * tightFill
	for fits*float64(o.Fanout) < rows {
		levels++
		fits *= float64(o.Fanout)
	}
	if rows <= fits {
		return levels
	}
	// Nodes are seldom full, so each row too many takes a few others down with it.
	const displaced = 2
	return levels + min(1, displaced*(rows-fits)/rows)
}

// meanDepth returns the mean depth that a node with children of these sizes needs.
func (o *Options) meanDepth(sizes []int) float64 {
	var rows, depths float64
	for _, size := range sizes {
		rows += float64(size)
		depths += float64(size) * (1 + o.depthOf(size))
	}
	return depths / rows
}

// shareRoom gives each child the depth that it needs, and shares what is left
// among those that are not leaves.
func (o *Options) shareRoom(r room, sizes []int) []room {
	var rows, inner float64
	for _, size := range sizes {
		rows += float64(size)
		if size > o.LeafSize {
			inner += float64(size)
		}
	}
	spare := max(0, r.mean-o.meanDepth(sizes)) * rows / max(1, inner)
	rooms := make([]room, len(sizes))
	for c, size := range sizes {
		rooms[c] = room{levels: r.levels - 1, mean: o.depthOf(size) + spare}
	}
	return rooms
}

// A node usually has children of usualFill of a leaf, as far as the fan-out
// allows. Where subjects are distinct they may average as little as leastFill.
const (
	usualFill = 0.4
	leastFill = 0.1
)

// A goal is what is asked of one split by subject.
type goal struct {
	rows int
	// The number of children is usual, unless the data speaks for another.
	fewest, usual, most int
	// capacity is the most rows in a child, whatever the number of children.
	capacity int
	// roomy is whether this is the top of a tree so small that it has cards to spare.
	roomy bool
	// room is zero if depth is no concern.
	room room
}

// goalFor shapes a node of n rows, more than fit in a leaf.
func (o *Options) goalFor(n int, r room) goal {
	rows := float64(n)
	g := goal{rows: n, room: r, capacity: int(min(o.holds(r.levels-1), rows-1))}
	g.roomy = r.root && rows <= o.holds(1)/2
	children := func(wanted float64) int { return min(max(2, int(wanted)), o.Fanout, n) }
	g.fewest = children(math.Ceil(rows / (tightFill * float64(g.capacity))))
	g.usual = max(g.fewest, children(math.Round(rows/(usualFill*float64(o.LeafSize)))))
	g.most = max(g.usual, children(rows/(leastFill*float64(o.LeafSize))))
	return g
}
