// Package half converts between float32 and IEEE 754 half precision, the form
// in which vectors are stored. A half has 11 significant bits and reaches 65504.
package half

import "math"

// From rounds f to the nearest half, ties to even. What is too large becomes infinite.
func From(f float32) uint16 {
	bits := math.Float32bits(f)
	sign := uint16(bits >> 16 & 0x8000)
	bits &= 0x7fffffff
	switch {
	case bits > 0x7f800000: // NaN
		return sign | 0x7e00
	case bits >= 0x47800000: // 65536 and above
		return sign | 0x7c00
	case bits < 0x38800000:
		// Below 2^-14 halves are multiples of 2^-24, which is the spacing of
		// float32 between 0.5 and 1: adding 0.5 lets the processor round.
		return sign | uint16(math.Float32bits(math.Float32frombits(bits)+0.5))
	}
	bits += 0xfff + bits>>13&1
	return sign | uint16((bits-rebias)>>13)
}

// rebias is the difference of the two exponent biases, in a float32's exponent field.
const rebias = (127 - 15) << 23

// To widens h, exactly.
func To(h uint16) float32 {
	sign := uint32(h&0x8000) << 16
	bits := uint32(h&0x7fff) << 13
	switch h & 0x7c00 {
	case 0:
		bits = math.Float32bits(float32(h&0x3ff) * 0x1p-24)
	case 0x7c00:
		bits |= 0x7f800000
	default:
		bits += rebias
	}
	return math.Float32frombits(sign | bits)
}

// Encode sets dst[i] = From(src[i]) for all of src.
func Encode(dst []uint16, src []float32) {
	dst = dst[:len(src)]
	for i, f := range src {
		dst[i] = From(f)
	}
}

// Decode sets dst[i] = To(src[i]) for all of src.
func Decode(dst []float32, src []uint16) {
	dst = dst[:len(src)]
	for i, h := range src {
		dst[i] = To(h)
	}
}
