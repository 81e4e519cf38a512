package blockfile

import (
	"bufio"
	"hash/crc32"
	"io"
)

// A Writer streams sections one after another. It remembers its first error,
// which Close returns, so that calls need no checks of their own.
type Writer struct {
	out       *bufio.Writer
	size      int64
	sum       uint32 // of the block in progress
	sums      []byte
	directory []byte
	name      string // of the section in progress
	start     int64
}

// NewWriter starts a file. Magic names its kind in at most eight bytes.
func NewWriter(out io.Writer, magic string, version uint32) *Writer {
	w := &Writer{out: bufio.NewWriterSize(out, 1<<20)}
	w.Append(le.AppendUint32([]byte(padded(magic)), version))
	return w
}

// Begin ends the current section and starts the named one.
func (w *Writer) Begin(name string) {
	w.endSection()
	w.Append(make([]byte, -w.size&(alignment-1)))
	w.name = name
	w.start = w.size
}

// Append adds bytes to the current section.
func (w *Writer) Append(p []byte) { _, _ = w.Write(p) }

// Write is Append as an io.Writer.
func (w *Writer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), int(blockSize-w.size%blockSize))
		w.sum = crc32.Update(w.sum, castagnoli, rest[:n])
		rest = rest[n:]
		w.size += int64(n)
		if w.size%blockSize == 0 {
			w.sums = le.AppendUint32(w.sums, w.sum)
			w.sum = 0
		}
	}
	return w.out.Write(p)
}

// Len returns the size of the current section so far.
func (w *Writer) Len() int64 { return w.size - w.start }

func (w *Writer) endSection() {
	if w.name == "" {
		return
	}
	w.directory = append(append(w.directory, byte(len(w.name))), w.name...)
	w.directory = le.AppendUint64(le.AppendUint64(w.directory, uint64(w.start)), uint64(w.Len()))
}

// Close finishes the file. Syncing and closing it is left to the caller.
func (w *Writer) Close() error {
	w.endSection()
	if w.size%blockSize != 0 {
		w.sums = le.AppendUint32(w.sums, w.sum)
	}
	tail := le.AppendUint32(le.AppendUint64(w.directory, uint64(w.size)), uint32(len(w.directory)))
	tail = le.AppendUint32(tail, crc32.Checksum(tail, castagnoli))
	_, _ = w.out.Write(append(w.sums, tail...)) // Flush reports it
	return w.out.Flush()
}

// PutColumn writes a whole section of pointer-free values.
func PutColumn[T any](w *Writer, name string, values []T) {
	w.Begin(name)
	w.Append(AsBytes(values))
}

// PutBlobs writes a list of n byte strings.
func PutBlobs(w *Writer, name string, n int, blob func(i int) []byte) {
	w.Begin(name)
	ends := make([]uint64, n)
	for i := range ends {
		w.Append(blob(i))
		ends[i] = uint64(w.Len())
	}
	PutColumn(w, name+".ends", ends)
}
