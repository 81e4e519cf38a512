package tree

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/blevesearch/mmap-go"

	"github.com/espalier/espalier/balance"
	"github.com/espalier/espalier/internal/blockfile"
)

func rowBytes(m balance.Matrix) int {
	if m.Half != nil {
		return 2 * m.Cols
	}
	return 4 * m.Cols
}

// spill copies the rows of p to a file, each child's together. Left where they
// are, a child's rows would be spread over every page of a matrix that does not
// fit in memory, and each child would read all of it again.
func spill(ctx context.Context, p part, labels []int32, starts []int, dir string) (_ part, release func(), err error) {
	file, err := os.CreateTemp(dir, "espalier-rows-")
	if err != nil {
		return p, nil, fmt.Errorf("the vectors exceed the memory budget, and cannot be spilled: %w", err)
	}
	var mapped mmap.MMap
	discard := func() {
		if mapped != nil {
			_ = mapped.Unmap()
		}
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	if err = copyRows(ctx, file, p, labels, starts); err == nil {
		mapped, err = mmap.Map(file, mmap.RDONLY, 0)
	}
	if err != nil {
		discard()
		return p, nil, err
	}
	if p.m.Half != nil {
		p.m.Half = blockfile.Cast[uint16](mapped)
	} else {
		p.m.Data = blockfile.Cast[float32](mapped)
	}
	p.rows = make([]uint32, len(p.rows))
	for i := range p.rows {
		p.rows[i] = uint32(i)
	}
	return p, discard, nil
}

func copyRows(ctx context.Context, file *os.File, p part, labels []int32, starts []int) error {
	size, from := rowBytes(p.m), blockfile.AsBytes(p.m.Data)
	if p.m.Half != nil {
		from = blockfile.AsBytes(p.m.Half)
	}
	outs := make([]*bufio.Writer, len(starts)-1)
	for c := range outs {
		outs[c] = bufio.NewWriterSize(io.NewOffsetWriter(file, int64(starts[c])*int64(size)), (16<<20)/len(outs))
	}
	for i, row := range p.rows {
		if _, err := outs[labels[i]].Write(from[int(row)*size:][:size]); err != nil {
			return err
		}
		if i%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	for _, out := range outs {
		if err := out.Flush(); err != nil {
			return err
		}
	}
	return nil
}
