// Package cicp converts to sRGB the pictures whose colours are named by the code
// points of ITU-T H.273, as in video, HEIC, AVIF and PNG. HDR is tone-mapped.
//
// The work is done here, on a picture that is already small, because many builds
// of FFmpeg lack the filter for it and vips ignores the code points.
package cicp

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"sync"
)

// A Space is a colour space. The zero value is taken for sRGB.
type Space struct {
	Primaries, Transfer int
}

// The code points that call for a conversion. All others are shown as sRGB, as browsers do.
const (
	PrimariesBT2020    = 9
	PrimariesDCIP3     = 11
	PrimariesDisplayP3 = 12

	TransferLinear = 8
	TransferPQ     = 16
	TransferHLG    = 18
)

// HDR reports whether the space can hold light that is brighter than white.
func (s Space) HDR() bool { return s.Transfer == TransferPQ || s.Transfer == TransferHLG }

// Plain reports whether the space needs no conversion.
func (s Space) Plain() bool {
	_, wide := toSRGB[s.Primaries]
	return !wide && !s.HDR() && s.Transfer != TransferLinear
}

type rgb = [3]float64

var fromP3 = [3]rgb{{1.2249, -0.2249, 0}, {-0.0421, 1.0421, 0}, {-0.0196, -0.0786, 1.0982}}

// toSRGB has, by primaries, the matrix that takes linear light to sRGB's primaries.
var toSRGB = map[int][3]rgb{
	PrimariesBT2020:    {{1.6605, -0.5876, -0.0729}, {-0.1246, 1.1329, -0.0083}, {-0.0182, -0.1006, 1.1188}},
	PrimariesDCIP3:     fromP3,
	PrimariesDisplayP3: fromP3,
}

// Levels of light, in cd/m².
const (
	referenceWhite = 203 // of paper, in ITU-R BT.2408; it becomes sRGB's white
	peakOfPQ       = 10000
	peakOfHLG      = 1000 // of the reference display
)

// pq is the EOTF of ITU-R BT.2100, with reference white at 1.
func pq(signal float64) float64 {
	const (
		m1 = 2610.0 / 16384
		m2 = 2523.0 / 4096 * 128
		c1 = 3424.0 / 4096
		c2 = 2413.0 / 4096 * 32
		c3 = 2392.0 / 4096 * 32
	)
	p := math.Pow(signal, 1/m2)
	return math.Pow(max(p-c1, 0)/(c2-c3*p), 1/m1) * peakOfPQ / referenceWhite
}

// hlg is the EOTF of ITU-R BT.2100, with reference white at 1. The system gamma goes on
// each channel, as in FFmpeg's zscale. On luminance alone it gives paler colours than SDR cameras do.
func hlg(signal float64) float64 {
	const (
		a           = 0.17883277
		b           = 0.28466892
		c           = 0.55991073
		systemGamma = 1.2
	)
	scene := signal * signal / 3
	if signal > 0.5 {
		scene = (math.Exp((signal-c)/a) + b) / 12
	}
	return math.Pow(scene, systemGamma) * peakOfHLG / referenceWhite
}

func srgbToLinear(signal float64) float64 {
	if signal <= 0.04045 {
		return signal / 12.92
	}
	return math.Pow((signal+0.055)/1.055, 2.4)
}

func linearToSRGB(light float64) float64 {
	if light <= 0.0031308 {
		return 12.92 * light
	}
	return 1.055*math.Pow(light, 1/2.4) - 0.055
}

// A table samples a function from 0 to 1 at 4,096 points.
type table [4096]float64

func tableOf(f func(float64) float64) *table {
	t := new(table)
	for i := range t {
		t[i] = f(float64(i) / float64(len(t)-1))
	}
	return t
}

func (t *table) at(x float64) float64 { return t[int(min(max(x, 0), 1)*float64(len(t)-1)+0.5)] }

var encoding = sync.OnceValue(func() *table { return tableOf(linearToSRGB) })

// decoder returns a function that gives a pixel's light in sRGB's primaries.
func (s Space) decoder() func(color.RGBA64) rgb {
	transfer := srgbToLinear
	switch s.Transfer {
	case TransferPQ:
		transfer = pq
	case TransferHLG:
		transfer = hlg
	case TransferLinear:
		transfer = func(signal float64) float64 { return signal }
	}
	linear := tableOf(transfer)
	matrix, wide := toSRGB[s.Primaries]
	if !wide {
		matrix = [3]rgb{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	}
	return func(p color.RGBA64) (light rgb) {
		alpha := float64(max(p.A, 1)) // the samples are premultiplied
		in := rgb{linear.at(float64(p.R) / alpha), linear.at(float64(p.G) / alpha), linear.at(float64(p.B) / alpha)}
		for c, row := range matrix {
			light[c] = max(0, row[0]*in[0]+row[1]*in[1]+row[2]*in[2])
		}
		return light
	}
}

// peakOf returns the light of a picture's highlights, less a few stray pixels.
func peakOf(img image.RGBA64Image, decode func(color.RGBA64) rgb) float64 {
	const samplesAcross = 128
	bounds := img.Bounds()
	var levels []float64
	for y := bounds.Min.Y; y < bounds.Max.Y; y += 1 + bounds.Dy()/samplesAcross {
		for x := bounds.Min.X; x < bounds.Max.X; x += 1 + bounds.Dx()/samplesAcross {
			light := decode(img.RGBA64At(x, y))
			levels = append(levels, slices.Max(light[:]))
		}
	}
	slices.Sort(levels)
	return levels[len(levels)*99/100]
}

// rollOff returns the factor that brings a level into sRGB's range. Levels below the
// knee are kept, and those from there to the peak follow Reinhard's extended curve.
func rollOff(level, peak float64) float64 {
	const knee = 0.5
	if level <= knee {
		return 1
	}
	x := (level - knee) / (1 - knee)
	white := (max(peak, 1) - knee) / (1 - knee)
	compressed := min(1, x*(1+x/(white*white))/(1+x))
	return (knee + (1-knee)*compressed) / level
}

// ToSRGB converts a picture in place. One with a palette, or in YCbCr, is left as it is.
func (s Space) ToSRGB(picture image.Image) {
	img, writable := picture.(draw.RGBA64Image)
	_, paletted := picture.(*image.Paletted)
	bounds := picture.Bounds()
	if s.Plain() || !writable || paletted || bounds.Empty() {
		return
	}
	decode := s.decoder()
	encode := encoding()
	peak := peakOf(img, decode)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			p := img.RGBA64At(x, y)
			light := decode(p)
			gain := 1.0
			if s.HDR() { // one factor for all channels keeps the hue
				gain = rollOff(slices.Max(light[:]), peak)
			}
			alpha := float64(p.A)
			p.R = uint16(alpha*encode.at(gain*light[0]) + 0.5)
			p.G = uint16(alpha*encode.at(gain*light[1]) + 0.5)
			p.B = uint16(alpha*encode.at(gain*light[2]) + 0.5)
			img.SetRGBA64(x, y, p)
		}
	}
}
