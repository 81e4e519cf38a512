package build

import (
	"context"
	"slices"
	"time"

	"github.com/espalier/espalier/index/internal/store/manifest"
	"github.com/espalier/espalier/index/internal/store/segment"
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
	numbers, _ := b.segments.Numbers()
	return slices.ContainsFunc(numbers, func(number uint32) bool {
		_, used := slices.BinarySearch(m.Segments, number)
		return !used
	})
}

// warnOfForgottenText says when a forgotten table's text outlives it. The text of a
// file that is away cannot be made again, as its sidecars are away too.
func (b *builder) warnOfForgottenText(held []heldFile) {
	if len(b.forgotten) == 0 {
		return
	}
	isForgotten := func(share segment.TableShare) bool { return b.forgotten[share.Table] }
	pictures := 0
	for _, h := range held {
		for _, ref := range b.pool.at(h.rows) {
			if slices.ContainsFunc(b.segments.Record(ref).Tables, isForgotten) {
				pictures++
			}
		}
	}
	if pictures > 0 {
		b.warnf("%d pictures that are away still have the text of a forgotten table: build again once they are back, "+
			"or drop them with --prune", pictures)
	}
}
