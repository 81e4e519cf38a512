package npy

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	npyio "codeberg.org/sbinet/npyio/npy"
)

// file spells out a version 1 file.
func file(descr, fortran, shape string, order binary.ByteOrder, numbers any) []byte {
	header := "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape + "}"
	header += strings.Repeat(" ", 117-len(header)) + "\n"
	out, _ := binary.Append([]byte("\x93NUMPY\x01\x00\x76\x00"+header), order, numbers)
	return out
}

func open(t *testing.T, data []byte) (*File, error) {
	path := filepath.Join(t.TempDir(), "x.npy")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return Open(path)
}

var (
	little = binary.LittleEndian
	plain  = file("'<f4'", "False", "(2, 3)", little, []float32{1, 2, 3, 4, 5, 6})
)

func TestEveryLayoutGivesTheSameRows(t *testing.T) {
	for name, data := range map[string][]byte{
		"float32":    plain,
		"float16":    file("'<f2'", "False", "(2, 3), ", little, []uint16{0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600}),
		"float64":    file("'<f8'", "False", "(2L, 3L)", little, []float64{1, 2, 3, 4, 5, 6}),
		"big-endian": file("'>f4'", "False", "(2,3)", binary.BigEndian, []float32{1, 2, 3, 4, 5, 6}),
		"by columns": file("'<f4'", "True", "(2, 3)", little, []float32{1, 4, 2, 5, 3, 6}),
		"version 3":  append([]byte("\x93NUMPY\x03\x00\x76\x00\x00\x00"), plain[10:]...),
	} {
		t.Run(name, func(t *testing.T) {
			f, err := open(t, data)
			if err != nil {
				t.Fatal(err)
			}
			defer f.Close()
			row := make([]float32, 3)
			f.Row(1, row)
			if f.Rows != 2 || f.Cols != 3 || !slices.Equal(row, []float32{4, 5, 6}) {
				t.Errorf("%d x %d with second row %v", f.Rows, f.Cols, row)
			}
		})
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for want, data := range map[string][]byte{
		"is empty or":     nil,
		"not a .npy":      []byte("1,2,3\n"),
		".npz":            []byte("PK\x03\x04"),
		"damaged header":  plain[:40],
		"1 of its 2 rows": plain[:len(plain)-1],
		"several arrays":  slices.Concat(plain, plain),
		"ragged":          file("'|O'", "False", "(2,)", little, []byte{0}),
		`dtype "<i8"`:     file("'<i8'", "False", "(1, 1)", little, []int64{1}),
		"shape (3,)":      file("'<f4'", "False", "(3,)", little, []float32{1, 2, 3}),
		"no columns":      file("'<f4'", "False", "(3, 0)", little, []float32{}),
		"too large":       file("'<f4'", "False", "(1, 99999999999999999999)", little, []float32{}),
	} {
		if _, err := open(t, data); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "x.npy") {
			t.Errorf("got %v, want the file's name and %q", err, want)
		}
	}
}

func TestAnotherReaderReadsWhatIsWritten(t *testing.T) {
	var out bytes.Buffer
	want := []int32{1, -2, 3, 4, 5, 1 << 30}
	w := NewWriter[int32](&out, 3, 2)
	if err := w.Write(want[:2]); err != nil || w.Close() == nil {
		t.Fatalf("write: %v; or an incomplete matrix closed without an error", err)
	}
	if err := w.Write(want[2:]); err != nil || w.Close() != nil {
		t.Fatal("a complete matrix failed")
	}
	r, err := npyio.NewReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	var got []int32
	if err := r.Read(&got); err != nil || !slices.Equal(got, want) || !slices.Equal(r.Header.Descr.Shape, []int{3, 2}) {
		t.Errorf("got %v of shape %v, error %v", got, r.Header.Descr.Shape, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(plain)
	f.Add(file("'>f8'", "True", "(1, 1)", little, []float64{1}))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := parse(data)
		if err != nil || m.Rows == 0 {
			return
		}
		if m.Rows*m.Cols*2 > len(data) {
			t.Fatalf("%d x %d numbers in %d bytes", m.Rows, m.Cols, len(data))
		}
		m.Row(m.Rows-1, make([]float32, m.Cols))
	})
}
