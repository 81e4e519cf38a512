package build

import (
	"context"
	"slices"
	"time"

	"github.com/espalier/espalier/index/internal/manifest"
)

// A server moves to a new generation within a second, and only then lets go of the old one.
const (
	readerPatience = 2 * time.Second
	readerPoll     = 100 * time.Millisecond
)

// sweepAfterReaders waits a little for the readers that keep removed pictures on
// the disk after a rebuild, and says so if they outlast that.
func (b *builder) sweepAfterReaders(ctx context.Context, m *manifest.Manifest) {
	for waited := time.Duration(0); b.hasSpareSegments(m); waited += readerPoll {
		if waited >= readerPatience || ctx.Err() != nil {
			b.warnf("another program is still reading the old index, so the pictures that have left are still in %s: "+
				"build again once it is done", b.Dir)
			return
		}
		time.Sleep(readerPoll)
		sweep(b.Dir, m)
	}
}

func (b *builder) hasSpareSegments(m *manifest.Manifest) bool {
	numbers, _ := b.shelf.Numbers()
	return slices.ContainsFunc(numbers, func(number uint32) bool {
		_, used := slices.BinarySearch(m.Segments, number)
		return !used
	})
}
