package npy

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"unsafe"
)

// Writer streams a matrix whose shape is known beforehand.
type Writer[T float32 | int32] struct {
	w       *bufio.Writer
	missing int // numbers still to come
}

// NewWriter starts a matrix of rows x cols on w.
func NewWriter[T float32 | int32](w io.Writer, rows, cols int) *Writer[T] {
	descr := "<f4"
	if _, ok := any(T(0)).(int32); ok {
		descr = "<i4"
	}
	// NumPy pads the header so that the numbers start at a multiple of 64.
	const start = 128
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d), }", descr, rows, cols)
	header += strings.Repeat(" ", start-11-len(header)) + "\n"
	buffered := bufio.NewWriterSize(w, 1<<16)
	// A bufio.Writer keeps its first error for Write and Close to return.
	_, _ = buffered.Write(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(header))))
	_, _ = buffered.WriteString(header)
	return &Writer[T]{w: buffered, missing: rows * cols}
}

// Write appends numbers: one row or many.
func (w *Writer[T]) Write(numbers []T) error {
	w.missing -= len(numbers)
	_, err := w.w.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), 4*len(numbers)))
	return err
}

// Close flushes, and fails unless the matrix is complete. It does not close the underlying writer.
func (w *Writer[T]) Close() error {
	if err := w.w.Flush(); err != nil {
		return err
	}
	if w.missing != 0 {
		return fmt.Errorf("the .npy header promises %d numbers more than were written", w.missing)
	}
	return nil
}
