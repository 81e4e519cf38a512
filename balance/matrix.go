package balance

import (
	"errors"
	"fmt"
	"math"

	"github.com/espalier/espalier/internal/half"
	"github.com/espalier/espalier/internal/kernel"
)

// A Matrix holds one vector a row, end to end. It is only ever read, so it may
// be a mapped file.
type Matrix struct {
	Cols int
	// One of Data and Half is set. Half holds IEEE 754 half-precision numbers.
	Data []float32
	Half []uint16
}

// Len returns the number of rows.
func (m Matrix) Len() int {
	if m.Cols <= 0 {
		return 0
	}
	return (len(m.Data) + len(m.Half)) / m.Cols
}

// Row copies row i into dst, which must hold Cols numbers, and returns it.
func (m Matrix) Row(i int, dst []float32) []float32 {
	if m.Half != nil {
		half.Decode(dst, m.Half[i*m.Cols:][:m.Cols])
	} else {
		copy(dst, m.Data[i*m.Cols:][:m.Cols])
	}
	return dst[:m.Cols]
}

// Check reports a matrix that is empty or ragged. It does not read the numbers.
func (m Matrix) Check() error {
	switch size := len(m.Data) + len(m.Half); {
	case size == 0 || m.Cols <= 0:
		return errors.New("the matrix is empty")
	case m.Data != nil && m.Half != nil:
		return errors.New("the matrix has both Data and Half: set one")
	case size%m.Cols != 0:
		return fmt.Errorf("the matrix is ragged: %d numbers do not make rows of %d", size, m.Cols)
	case m.Len() > math.MaxInt32:
		return fmt.Errorf("the matrix has %d rows; the limit is %d", m.Len(), math.MaxInt32)
	}
	return nil
}

// A RowError reports a row that has no distance to the others.
type RowError struct{ Row int }

func (e *RowError) Error() string {
	return fmt.Sprintf("row %d (counting from 0) holds NaN, infinity or a number too large to square: remove or rescale it", e.Row)
}

// maxNorm leaves room to add squared lengths without overflow.
const maxNorm = 1e36

// A view is the rows being clustered.
type view struct {
	Matrix
	rows []uint32 // nil for all
	n    int
}

func (v *view) row(i int) int {
	if v.rows == nil {
		return i
	}
	return int(v.rows[i])
}

// stage stores the view's row i as a row of a block. Its length, which the
// kernel finds anyway, shows whether it is finite.
func (v *view) stage(b *kernel.Block, at, i int) error {
	row := v.row(i)
	if v.Half != nil {
		b.SetHalf(at, v.Half[row*v.Cols:])
	} else {
		b.Set(at, v.Data[row*v.Cols:])
	}
	if b.Norms[at] < maxNorm {
		return nil
	}
	return &RowError{row}
}

// ahead names the rows from first, to be fetched from memory meanwhile.
func (v *view) ahead(first int, into *kernel.Ahead) *kernel.Ahead {
	if first+kernel.Tile > v.n {
		return nil
	}
	for r := range into.Rows {
		if start := v.row(first+r) * v.Cols; v.Half != nil {
			into.Rows[r] = kernel.Address(v.Half[start:])
			into.Bytes = 2 * v.Cols
		} else {
			into.Rows[r] = kernel.Address(v.Data[start:])
			into.Bytes = 4 * v.Cols
		}
	}
	return into
}

// origin returns a point amid the picked rows: the mean of a few.
func (v *view) origin(picks []int) ([]float32, error) {
	mean := make([]float32, v.Cols)
	x := make([]float32, v.Cols)
	for n, i := range picks[:min(len(picks), 4)] {
		if !(kernel.Blend(mean, v.Row(v.row(i), x), 1/float32(n+1)) < maxNorm) {
			return nil, &RowError{v.row(i)}
		}
	}
	return mean, nil
}
