package half

import (
	"math"
	"testing"
)

// byDefinition is the standard's formula for a finite, positive half.
func byDefinition(h uint16) float64 {
	exponent, fraction := int(h>>10), float64(h&0x3ff)/1024
	if exponent == 0 {
		return math.Ldexp(fraction, -14)
	}
	return math.Ldexp(1+fraction, exponent-15)
}

func TestEveryHalfWidensExactlyAndComesBack(t *testing.T) {
	for h := range uint16(0x7c00) {
		want := float32(byDefinition(h))
		if To(h) != want || To(h|0x8000) != -want {
			t.Fatalf("To(%#04x) = %v, want %v", h, To(h), want)
		}
		if From(want) != h || From(-want) != h|0x8000 {
			t.Fatalf("From(%v) = %#04x, want %#04x", want, From(want), h)
		}
	}
}

func TestRoundsToNearestAndTiesToEven(t *testing.T) {
	for h := range uint16(0x7c00) {
		tie := float32((byDefinition(h) + byDefinition(h+1)) / 2)
		got := [3]uint16{From(math.Nextafter32(tie, 0)), From(tie), From(math.Nextafter32(tie, 1e9))}
		if want := [3]uint16{h, h + h&1, h + 1}; got != want {
			t.Fatalf("round %v: got %#04x, want %#04x", tie, got, want)
		}
	}
}

func TestSlicesKeepInfinityAndNaN(t *testing.T) {
	halves, back := make([]uint16, 3), make([]float32, 3)
	Encode(halves, []float32{1e9, float32(math.Inf(-1)), float32(math.NaN())})
	Decode(back, halves)
	if !math.IsInf(float64(back[0]), 1) || !math.IsInf(float64(back[1]), -1) || !math.IsNaN(float64(back[2])) {
		t.Errorf("got %v, want [+Inf -Inf NaN]", back)
	}
}
