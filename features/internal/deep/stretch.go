// Package deep makes visible the pictures whose samples do not fill a range from
// black to white: measurements stored as float or signed numbers, and a sensor's
// 10, 12 or 14 bits in 16.
package deep

import (
	"encoding/binary"
	"image"
	"math"
	"slices"
)

// A window is the range of samples that is spread from black to white.
type window struct{ black, white float64 }

func (w window) level(sample float64) uint16 {
	return uint16(min(max((sample-w.black)/(w.white-w.black), 0), 1)*math.MaxUint16 + 0.5)
}

var fullRange = window{0, math.MaxUint16}

// A survey is what the choice of a window needs to know of a picture's samples.
type survey struct {
	least, most float64
	// low and high leave out one sample in 500 at each end, such as dead and hot pixels.
	low, high float64
	colour    bool
}

// surveyed is about how many samples are sorted to find low and high.
const surveyed = 1 << 16

// surveyOf looks at count samples. Those that are NaN are missing.
func surveyOf(count int, colour bool, sample func(i int) float64) survey {
	s := survey{least: math.Inf(1), most: math.Inf(-1), colour: colour}
	step := 6*(count/surveyed/6) + 1 // shares no factor with the number of channels
	var some []float64
	for i := range count {
		value := sample(i)
		if math.IsNaN(value) {
			continue
		}
		s.least = min(s.least, value)
		s.most = max(s.most, value)
		if i%step == 0 || some == nil {
			some = append(some, value)
		}
	}
	if some == nil {
		return survey{}
	}
	slices.Sort(some)
	outliers := len(some) / 500
	s.low = some[outliers]
	s.high = some[len(some)-1-outliers]
	if s.low == s.high { // a mask with a few marks
		s.low = s.least
		s.high = s.most
	}
	return s
}

// window keeps a picture's own scale, of 0 to 1 or of so many bits, where that shows
// it well. It then looks like its 8-bit copy. Any other picture is stretched.
func (s survey) window() window {
	own := window{0, 1}
	if s.high > 1.1 { // resampling and sharpening overshoot a little
		own.white = math.Exp2(math.Ceil(math.Log2(s.high+1))) - 1
	}
	span := s.high - s.low
	startsAtBlack := s.low >= -0.05*own.white
	switch {
	case span == 0 && s.low >= 0:
		return own
	case span == 0:
		return window{s.low - 1, s.low + 1}
	case startsAtBlack && span >= own.white/2:
		return own
	case startsAtBlack && s.colour && s.high >= own.white/4:
		return own
	case startsAtBlack && s.colour: // raising black would change the hues
		return window{0, s.high}
	}
	return window{s.low, s.high}
}

// Of 16 bits: a sensor of up to 14 stays under darkLimit, and a thermal camera or
// a scanner of bodies uses a band narrower than narrowSpan. So does a blank page,
// which lies above paperLevel.
const (
	darkLimit  = 1 << 14
	narrowSpan = 1 << 12
	paperLevel = 3 << 14
)

// windowOf16 is window for unsigned 16-bit samples, most of which are ordinary pictures.
func (s survey) windowOf16() window {
	span := s.high - s.low
	dark := s.most < darkLimit
	faintGrey := !s.colour && (s.high < narrowSpan || span < narrowSpan && s.high < paperLevel)
	if span > 0 && (dark || faintGrey) {
		return s.window()
	}
	return fullRange
}

// Stretch spreads, in place, the samples of a 16-bit picture that would otherwise
// be black or flat, and reports whether it did.
func Stretch(img image.Image) bool {
	var pix []byte
	colour := true
	switch img := img.(type) {
	case *image.Gray16:
		pix = img.Pix
		colour = false
	case *image.RGBA64:
		pix = img.Pix
	case *image.NRGBA64:
		pix = img.Pix
	}
	isAlpha := func(i int) bool { return colour && i%4 == 3 }
	stored := func(i int) float64 { return float64(binary.BigEndian.Uint16(pix[2*i:])) }
	sample := func(i int) float64 {
		if isAlpha(i) {
			return math.NaN()
		}
		return stored(i)
	}
	count := len(pix) / 2
	widened := true // an 8-bit picture saved in 16 bits has each byte twice
	for i := range count {
		if colour && sample(i) >= darkLimit {
			return false
		}
		widened = widened && pix[2*i] == pix[2*i+1]
	}
	if widened {
		return false
	}
	w := surveyOf(count, colour, sample).windowOf16()
	if w == fullRange {
		return false
	}
	opacity := window{0, 1} // alpha may have as few bits as the colours
	for i := 3; colour && i < count; i += 4 {
		opacity.white = max(opacity.white, stored(i))
	}
	_, premultiplied := img.(*image.RGBA64)
	for i := range count {
		level := w.level(stored(i))
		if isAlpha(i) {
			level = opacity.level(stored(i))
		} else if premultiplied {
			level = min(level, opacity.level(stored(i|3)))
		}
		binary.BigEndian.PutUint16(pix[2*i:], level)
	}
	return true
}
