// Package icc converts pictures with a matrix colour profile, such as Display
// P3, Adobe RGB or ProPhoto, to sRGB. The layout is that of ICC.1:2010.
package icc

import (
	"encoding/binary"
	"math"

	"gonum.org/v1/gonum/mat"
)

// A Transform takes one colour space to sRGB.
type Transform struct {
	linear [3][256]float32
	matrix [3][3]float32
}

// srgb holds sRGB's primaries in the D50 space of profiles, one a column.
var srgb = mat.NewDense(3, 3, []float64{0.43607, 0.38515, 0.14307, 0.22249, 0.71687, 0.06061, 0.01392, 0.09708, 0.71410})

var encoded = func() (table [4096]byte) {
	for i := range table {
		x := float64(i) / 4095
		table[i] = byte(255*min(12.92*x, max(1.055*math.Pow(x, 1/2.4)-0.055, 0.04045)) + 0.5)
	}
	return table
}()

var be = binary.BigEndian

func fixed(b []byte) float64 { return float64(int32(be.Uint32(b))) / 65536 }

// tagsOf returns the tags of an RGB profile, and none for any other.
func tagsOf(profile []byte) map[string][]byte {
	const (
		tableStart = 132
		entrySize  = 12
		maxTags    = 200
	)
	if len(profile) < tableStart || string(profile[16:20]) != "RGB " {
		return nil
	}
	tags := map[string][]byte{}
	count := min(int(be.Uint32(profile[tableStart-4:])), maxTags, (len(profile)-tableStart)/entrySize)
	for i := range count {
		entry := profile[tableStart+entrySize*i:]
		start := int64(be.Uint32(entry[4:]))
		end := start + int64(be.Uint32(entry[8:]))
		if end <= int64(len(profile)) {
			tags[string(entry[:4])] = profile[start:end]
		}
	}
	return tags
}

// Parse returns nil for a profile that is sRGB already, of another kind, or damaged.
func Parse(profile []byte) *Transform {
	tags := tagsOf(profile)
	if tags == nil || string(profile[20:24]) != "XYZ " {
		return nil
	}
	primaries := mat.NewDense(3, 3, nil)
	var curves [3]func(float64) float64
	for c, name := range []string{"r", "g", "b"} {
		xyz := tags[name+"XYZ"]
		curves[c] = curve(tags[name+"TRC"])
		if curves[c] == nil || len(xyz) < 20 {
			return nil
		}
		primaries.SetCol(c, []float64{fixed(xyz[8:]), fixed(xyz[12:]), fixed(xyz[16:])})
	}
	var m mat.Dense
	if mat.EqualApprox(primaries, srgb, 0.01) && math.Abs(curves[1](0.5)-0.214) < 0.01 || m.Solve(srgb, primaries) != nil {
		return nil
	}
	t := new(Transform)
	for c := range 3 {
		for i := range 256 {
			t.linear[c][i] = float32(curves[c](float64(i) / 255))
		}
		t.matrix[c] = [3]float32{float32(m.At(c, 0)), float32(m.At(c, 1)), float32(m.At(c, 2))}
	}
	return t
}

// curve reads a curveType or a parametricCurveType.
func curve(tag []byte) func(float64) float64 {
	if len(tag) < 12 {
		return nil
	}
	switch kind, n, body := string(tag[:4]), int(be.Uint32(tag[8:])), tag[12:]; {
	case kind == "curv" && n == 0:
		return func(x float64) float64 { return x }
	case kind == "curv" && n == 1 && len(body) >= 2:
		return func(x float64) float64 { return math.Pow(x, float64(be.Uint16(body))/256) }
	case kind == "curv" && n > 1 && len(body)/2 >= n:
		return func(x float64) float64 {
			at := min(int(x*float64(n-1)), n-2)
			low := float64(be.Uint16(body[2*at:]))
			high := float64(be.Uint16(body[2*at+2:]))
			return (low + (high-low)*(x*float64(n-1)-float64(at))) / 65535
		}
	case kind == "para" && n>>16 == 0 && len(body) >= 4:
		return func(x float64) float64 { return math.Pow(x, fixed(body)) }
	case kind == "para" && n>>16 >= 3 && len(body) >= 20:
		return func(x float64) float64 {
			if x < fixed(body[16:]) {
				return fixed(body[12:]) * x
			}
			return math.Pow(fixed(body[4:])*x+fixed(body[8:]), fixed(body))
		}
	}
	return nil
}

// Apply converts pixels of four bytes in place. A nil Transform does nothing.
func (t *Transform) Apply(pixels []byte) {
	for ; t != nil && len(pixels) >= 4; pixels = pixels[4:] {
		r, g, b := t.linear[0][pixels[0]], t.linear[1][pixels[1]], t.linear[2][pixels[2]]
		for c, m := range &t.matrix {
			pixels[c] = encoded[min(max(int32(4095*(m[0]*r+m[1]*g+m[2]*b)+0.5), 0), 4095)]
		}
	}
}
