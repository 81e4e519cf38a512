package tree

import (
	"context"
	"fmt"

	"github.com/espalier/espalier/balance"
)

// Partition splits every node Fanout ways down to depth, whatever the leaf
// size, and returns for each row its child's number at each level: row after
// row, depth numbers each. A node of fewer rows gives each its own child.
func Partition(ctx context.Context, m balance.Matrix, depth int, opts Options) ([]int32, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	if err := m.Check(); err != nil {
		return nil, err
	}
	if depth < 1 || depth > 64 {
		return nil, fmt.Errorf("the depth is %d: it must be from 1 to 64", depth)
	}
	s := &splitter{Options: opts}
	s.spend(m, 0.75)
	if m.Len() < s.Fanout {
		return nil, fmt.Errorf("cannot make %d clusters of %d rows: ask for fewer", s.Fanout, m.Len())
	}
	paths := make([]int32, m.Len()*depth)
	var descend func(p part, level int) error
	descend = func(p part, level int) error {
		if level == depth || len(p.ids) < s.Fanout {
			for c := 0; level < depth && c < len(p.ids); c++ {
				paths[int(p.ids[c])*depth+level] = int32(c)
			}
			s.report(len(p.ids))
			return nil
		}
		d, err := s.divideFully(ctx, p)
		if err != nil {
			return err
		}
		return s.descend(ctx, p, d, func(c int, child part) error {
			for _, id := range child.ids {
				paths[int(id)*depth+level] = int32(c)
			}
			return descend(child, level+1)
		})
	}
	return paths, descend(s.whole(m), 0)
}

// divideFully makes exactly Fanout children.
func (s *splitter) divideFully(ctx context.Context, p part) (division, error) {
	if !s.bySubject() {
		return s.divideEvenly(ctx, p, s.Fanout, 0, *s.Balance)
	}
	n := len(p.rows)
	return s.divideBySubject(ctx, p, goal{rows: n, fewest: s.Fanout, usual: s.Fanout, most: s.Fanout, capacity: n})
}
