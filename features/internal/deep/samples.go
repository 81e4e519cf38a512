package deep

import (
	"io"
	"math"

	"github.com/espalier/espalier/internal/half"
)

// Values of TIFF's Predictor tag.
const (
	differences      = 2 // each sample less the one to its left
	floatDifferences = 3 // Adobe's TIFF Technical Note 3
)

// A sampleCoding says how a row of a TIFF spells its numbers.
type sampleCoding struct {
	format, bits int
	bands        int // samples in each pixel of a row
	predictor    int
	bigEndian    bool
}

// known reports samples that are deep, and that a rowReader can read.
func (c sampleCoding) known() bool {
	if c.predictor == floatDifferences && c.format != float {
		return false
	}
	switch c.format {
	case unsigned:
		return c.bits > 8 && c.bits <= 32 || c.bits == 64
	case signed:
		return c.bits >= 8 && c.bits <= 32 || c.bits == 64
	case float:
		return c.bits == 16 || c.bits == 32 || c.bits == 64
	}
	return false
}

func (c sampleCoding) rowBytes(width int) int { return (width*c.bands*c.bits + 7) / 8 }

// value gives a sample's bits their meaning.
func (c sampleCoding) value(word uint64) float64 {
	spare := 64 - c.bits
	switch {
	case c.format == signed:
		return float64(int64(word<<spare) >> spare)
	case c.format == unsigned:
		return float64(word << spare >> spare)
	case c.bits == 16:
		return float64(half.To(uint16(word)))
	case c.bits == 32:
		return float64(math.Float32frombits(uint32(word)))
	}
	return math.Float64frombits(word)
}

// A rowReader turns rows of one width into numbers.
type rowReader struct {
	sampleCoding
	raw    []byte
	left   []uint64 // for each band, the word before
	values []float64
}

func newRowReader(c sampleCoding, width int) *rowReader {
	return &rowReader{
		sampleCoding: c,
		raw:          make([]byte, c.rowBytes(width)), left: make([]uint64, c.bands), values: make([]float64, width*c.bands),
	}
}

// next returns a row's samples, which hold until the next call.
func (r *rowReader) next(stream io.Reader) ([]float64, error) {
	if _, err := io.ReadFull(stream, r.raw); err != nil {
		return nil, err
	}
	if r.predictor == floatDifferences {
		for i := r.bands; i < len(r.raw); i++ {
			r.raw[i] += r.raw[i-r.bands]
		}
	}
	clear(r.left)
	for i := range r.values {
		word := r.word(i)
		if r.predictor == differences {
			word += r.left[i%r.bands]
			r.left[i%r.bands] = word
		}
		r.values[i] = r.value(word)
	}
	return r.values, nil
}

// word returns the bits of a sample in its low end. Those above them may hold anything.
func (r *rowReader) word(i int) (word uint64) {
	size := r.bits / 8
	switch {
	case r.predictor == floatDifferences: // all the samples' first bytes, then all their second bytes
		for b := range size {
			word = word<<8 | uint64(r.raw[b*len(r.values)+i])
		}
	case r.bits%8 == 0 && !r.bigEndian:
		for b := range size {
			word |= uint64(r.raw[i*size+b]) << (8 * b)
		}
	default: // packed samples start at the high bit in either byte order
		end := (i + 1) * r.bits
		for _, b := range r.raw[i*r.bits/8 : (end+7)/8] {
			word = word<<8 | uint64(b)
		}
		word >>= (8 - end%8) % 8
	}
	return word
}
