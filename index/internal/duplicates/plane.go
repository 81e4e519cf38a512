package duplicates

import (
	"image"

	"github.com/disintegration/imaging"
)

// Luma returns a picture's brightness, which is what originals are compared by.
func Luma(img image.Image) *image.Gray {
	if planes, ok := img.(*image.YCbCr); ok {
		return &image.Gray{Pix: planes.Y, Stride: planes.YStride, Rect: planes.Rect}
	}
	colours, ok := img.(*image.NRGBA)
	if !ok {
		colours = imaging.Clone(img)
	}
	size := colours.Rect.Size()
	grey := image.NewGray(image.Rectangle{Max: size})
	for y := range size.Y {
		line := colours.Pix[y*colours.Stride:]
		out := grey.Pix[y*grey.Stride:][:size.X]
		for x := range out {
			rgb := line[4*x : 4*x+3 : 4*x+3]
			out[x] = byte((299*uint32(rgb[0]) + 587*uint32(rgb[1]) + 114*uint32(rgb[2]) + 500) / 1000) // as in JPEG
		}
	}
	return grey
}

// A plane is brightness that can be filtered without rounding.
type plane struct {
	width, height int
	values        []float32
}

// planeOf returns a picture at a size, as sharp as it can be there.
func planeOf(img *image.Gray, size image.Point) plane { return resample(img, size, imaging.CatmullRom) }

// softPlaneOf is planeOf with less of the noise and less of the detail.
func softPlaneOf(img *image.Gray, size image.Point) plane { return resample(img, size, imaging.Linear) }

func resample(img *image.Gray, size image.Point, filter imaging.ResampleFilter) plane {
	img = resize(img, size, filter)
	p := plane{size.X, size.Y, make([]float32, size.X*size.Y)}
	for y := range p.height {
		row := p.row(y)
		for x, level := range img.Pix[y*img.Stride:][:len(row)] {
			row[x] = float32(level)
		}
	}
	return p
}

// row returns a line of the plane. The first and the last go on beyond its edges.
func (p plane) row(y int) []float32 {
	y = min(max(y, 0), p.height-1)
	return p.values[y*p.width:][:p.width]
}

// smooth blurs in place, by the weights 1, 2, 1 across and then down.
func (p plane) smooth() {
	for y := range p.height {
		row := p.row(y)
		left := row[0]
		for x, here := range row {
			row[x] = (left + 2*here + row[min(x+1, len(row)-1)]) / 4
			left = here
		}
	}
	above := append([]float32(nil), p.row(0)...)
	for y := range p.height {
		row := p.row(y)
		below := p.row(y + 1)
		for x, here := range row {
			row[x] = (above[x] + 2*here + below[x]) / 4
			above[x] = here
		}
	}
}
