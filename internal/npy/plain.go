package npy

import (
	"bufio"
	"errors"
	"os"

	"github.com/blevesearch/mmap-go"

	"github.com/espalier/espalier/internal/blockfile"
)

// Plain returns the numbers as rows of float32 or of halves. Those in any other
// form are first converted, into a mapped file in dir that Close removes.
func (f *File) Plain(dir string) (data []float32, halves []uint16, err error) {
	data, halves = f.Float32(), f.Half()
	if data != nil || halves != nil || f.Rows == 0 {
		return data, halves, nil
	}
	file, err := os.CreateTemp(dir, "espalier-float32-")
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	f.scratch = file.Name()
	out := bufio.NewWriterSize(file, 1<<20)
	row := make([]float32, f.Cols)
	for i := range f.Rows {
		f.Row(i, row)
		_, _ = out.Write(blockfile.AsBytes(row)) // Flush reports it
	}
	if err := errors.Join(out.Flush(), f.mapping.Unmap()); err != nil {
		return nil, nil, err
	}
	f.mapping, err = mmap.Map(file, mmap.RDONLY, 0)
	f.data = f.mapping
	f.width = 4
	f.bigEndian = false
	f.byColumns = false
	return f.Float32(), nil, err
}
