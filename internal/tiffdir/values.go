package tiffdir

import (
	"encoding/binary"
	"math"
	"slices"
)

// The types of value that are not plain whole numbers.
const (
	rational       = 5
	signedRational = 10
	float          = 11
	double         = 12
)

// Sub returns the directory that a tag points to, or an empty one.
func (p Page) Sub(tag uint16) Page {
	for _, e := range p.entries {
		if e.tag == tag {
			sub, _, _ := p.directory(p.number(e.value, widths[e.kind]), math.MaxUint64)
			return sub
		}
	}
	return Page{}
}

// With returns p with the tags of another directory of its file after its own.
func (p Page) With(other Page) Page {
	if p.file == nil {
		return other
	}
	p.entries = slices.Concat(p.entries, other.entries)
	return p
}

// BigEndian reports the file's byte order.
func (p Page) BigEndian() bool { return p.order == byteOrder(binary.BigEndian) }

// Floats returns the first values of a tag, at most limit. A fraction of 0/0, which
// is how a camera says that it does not know, is NaN.
func (p Page) Floats(tag uint16, limit int) (values []float64) {
	at := slices.IndexFunc(p.entries, func(e entry) bool { return e.tag == tag })
	if at < 0 {
		return nil
	}
	e := p.entries[at]
	width := widths[e.kind]
	for b := e.value; len(b) > 0 && len(values) < limit; b = b[width:] {
		var value float64
		switch e.kind {
		case rational:
			value = float64(p.order.Uint32(b)) / float64(p.order.Uint32(b[4:]))
		case signedRational:
			value = float64(int32(p.order.Uint32(b))) / float64(int32(p.order.Uint32(b[4:])))
		case float:
			value = float64(math.Float32frombits(p.order.Uint32(b)))
		case double:
			value = math.Float64frombits(p.order.Uint64(b))
		default:
			value = float64(p.number(b, width))
		}
		values = append(values, value)
	}
	return values
}
