// Package npy reads and writes NumPy's .npy files that hold one matrix.
// Reading maps the file, so its size costs neither time nor memory.
//
// The format: "\x93NUMPY", a major and a minor version byte, the length of the
// header (2 bytes in version 1, else 4, little-endian), the header, which is a
// Python dictionary of descr, fortran_order and shape, and then the numbers.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unsafe"

	"github.com/blevesearch/mmap-go"

	"github.com/espalier/espalier/internal/half"
)

const magic = "\x93NUMPY"

// File is a matrix of float16, float32 or float64, in either byte order, by
// rows or by columns. It is safe for concurrent use.
type File struct {
	Rows, Cols int

	mapping   mmap.MMap
	data      []byte
	width     int // bytes in a number
	bigEndian bool
	byColumns bool
	scratch   string // a converted copy
}

// Open maps the matrix at path. Its errors name the file.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return nil, fmt.Errorf("%s is empty or not a plain file: name a .npy file written by numpy.save", path)
	}
	mapping, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f, err := parse(mapping)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s %w", path, err), mapping.Unmap())
	}
	f.mapping = mapping
	return f, nil
}

// Close unmaps the file. Slices from Float32 and Half must not be used afterwards.
func (f *File) Close() error {
	if f.scratch != "" {
		defer os.Remove(f.scratch)
	}
	if f.mapping == nil {
		return nil
	}
	f.data = nil
	return f.mapping.Unmap()
}

// The header is matched here because npyio's reader panics on a damaged one,
// and drops a dimension when the writer left out Python's trailing comma.
var (
	descrField = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[)`)
	orderField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeField = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([0-9L,\s]*)\)`)
	floatType  = regexp.MustCompile(`^[<>=]?f[248]$`)
	digits     = regexp.MustCompile(`[0-9]+`)

	errHeader = errors.New("has a damaged header: save it again with numpy.save")
)

// parse checks a whole file. Its errors read on from the file's name.
func parse(file []byte) (*File, error) {
	header, data, err := cutHeader(file)
	if err != nil {
		return nil, err
	}
	descr := descrField.FindStringSubmatch(header)
	order := orderField.FindStringSubmatch(header)
	shape := shapeField.FindStringSubmatch(header)
	if descr == nil || order == nil || shape == nil {
		return nil, errHeader
	}
	switch kind := descr[1]; {
	case strings.Contains(kind, "O"):
		return nil, errors.New("holds Python objects, as ragged rows do: make the rows one length and save numpy.stack(rows)")
	case !floatType.MatchString(kind):
		return nil, fmt.Errorf("has dtype %q, not float16, float32 or float64: save x.astype('float32')", kind)
	}
	sizes := digits.FindAllString(shape[1], -1)
	if len(sizes) != 2 {
		return nil, fmt.Errorf("has shape (%s), not two dimensions: save x.reshape(len(x), -1), one row an item", shape[1])
	}
	rows, rowsErr := strconv.ParseInt(sizes[0], 10, 48)
	cols, colsErr := strconv.ParseInt(sizes[1], 10, 24)
	if rowsErr != nil || colsErr != nil {
		return nil, fmt.Errorf("has shape (%s), which is too large: reduce it to fewer rows or columns", shape[1])
	}
	if cols == 0 {
		return nil, errors.New("is empty: its rows have no columns")
	}
	f := &File{
		Rows: int(rows), Cols: int(cols), width: int(descr[1][len(descr[1])-1] - '0'),
		bigEndian: descr[1][0] == '>', byColumns: order[1] == "True",
	}
	if have := len(data) / (f.Cols * f.width); have < f.Rows {
		return nil, fmt.Errorf("is cut short: it has room for %d of its %d rows; copy or save it again", have, f.Rows)
	}
	f.data = data[:f.Rows*f.Cols*f.width]
	if bytes.HasPrefix(data[len(f.data):], []byte(magic)) {
		return nil, errors.New("holds several arrays, one after another: join them with numpy.concatenate and save once")
	}
	return f, nil
}

func cutHeader(file []byte) (header string, data []byte, err error) {
	if bytes.HasPrefix(file, []byte("PK")) {
		return "", nil, errors.New("is a zip archive, such as .npz: unzip it and name the .npy file inside")
	}
	if !bytes.HasPrefix(file, []byte(magic)) {
		return "", nil, errors.New("is not a .npy file: write one with numpy.save")
	}
	if len(file) < 12 {
		return "", nil, errHeader
	}
	start, size := 10, int(binary.LittleEndian.Uint16(file[8:]))
	if file[6] > 1 {
		start, size = 12, int(binary.LittleEndian.Uint32(file[8:]))
	}
	if file[6] > 3 || size > min(len(file)-start, math.MaxUint16) {
		return "", nil, errHeader
	}
	return string(file[start : start+size]), file[start+size:], nil
}

// Row copies row i into dst, which must hold Cols numbers.
func (f *File) Row(i int, dst []float32) {
	dst = dst[:f.Cols]
	if data := f.Float32(); data != nil {
		copy(dst, data[i*f.Cols:(i+1)*f.Cols])
		return
	}
	if data := f.Half(); data != nil {
		half.Decode(dst, data[i*f.Cols:(i+1)*f.Cols])
		return
	}
	var order binary.ByteOrder = binary.LittleEndian
	if f.bigEndian {
		order = binary.BigEndian
	}
	at, step := i*f.Cols, 1
	if f.byColumns {
		at = i
		step = f.Rows
	}
	for j := range dst {
		number := f.data[(at+j*step)*f.width:]
		switch f.width {
		case 2:
			dst[j] = half.To(order.Uint16(number))
		case 4:
			dst[j] = math.Float32frombits(order.Uint32(number))
		default:
			dst[j] = float32(math.Float64frombits(order.Uint64(number)))
		}
	}
}

// Float32 returns the mapped, read-only numbers if they are plain float32 rows, else nil.
func (f *File) Float32() []float32 { return view[float32](f, 4) }

// Half returns the mapped, read-only numbers if they are plain float16 rows, else nil.
func (f *File) Half() []uint16 { return view[uint16](f, 2) }

func view[T any](f *File, width int) []T {
	start := unsafe.Pointer(unsafe.SliceData(f.data))
	if f.width != width || f.bigEndian || f.byColumns || len(f.data) == 0 || uintptr(start)%uintptr(width) != 0 {
		return nil
	}
	return unsafe.Slice((*T)(start), len(f.data)/width)
}
