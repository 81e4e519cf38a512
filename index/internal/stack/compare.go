package stack

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"

	"github.com/disintegration/imaging"
)

// alike compares fingerprints. A blank picture has no fingerprint to
// speak of, and is a copy only of the same file.
func alike(a, b Picture) bool {
	f, g := a.Fingerprint, b.Fingerprint
	if min(f.Contrast, g.Contrast) < 1 {
		return false
	}
	differ := func(x, y byte) int { return int(max(x, y) - min(x, y)) }
	squares := 0
	for i, w := range f.Waves {
		d := int(w) - int(g.Waves[i])
		squares += d * d
	}
	// Compression adds the same noise to any picture, which counts for more in a faint one.
	limit := 20 + 250/int(f.Contrast)
	return squares <= limit*limit && differ(f.Contrast, g.Contrast) <= 2+int(f.Contrast)/10 &&
		differ(f.Colour[0], g.Colour[0]) <= 5 && differ(f.Colour[1], g.Colour[1]) <= 5 && differ(f.Colour[2], g.Colour[2]) <= 5
}

// sameDetail compares two thumbnails tile by tile. Pages of text with one layout
// have one fingerprint, and differ only here: a copy is off by a little
// everywhere, while another page is off by as much as it has detail somewhere.
func sameDetail(first, second []byte) bool {
	a, errA := jpeg.Decode(bytes.NewReader(first))
	b, errB := jpeg.Decode(bytes.NewReader(second))
	if errA != nil || errB != nil {
		return false
	}
	width := min(a.Bounds().Dx(), b.Bounds().Dx())
	height := min(a.Bounds().Dy(), b.Bounds().Dy())
	stretch := float64(a.Bounds().Dx()*b.Bounds().Dy()) / float64(a.Bounds().Dy()*b.Bounds().Dx())
	if math.Abs(math.Log(stretch)) > 0.015+1.5/float64(min(width, height)) {
		return false
	}
	if max(width, height) >= 64 { // past the blur of resizing and the blocks of compression
		width, height = max(1, width/2), max(1, height/2)
	}
	x := brightness(a, width, height)
	y := brightness(b, width, height)
	const tile = 8
	for top := 0; top < height; top += tile {
		for left := 0; left < width; left += tile {
			var detail, difference, n float64
			// Along rows only, since lines of text agree from row to row on any page.
			for row := top; row < min(height, top+tile); row++ {
				from := row*width + max(0, min(left, width-tile))
				to := row*width + min(width, left+tile)
				var sumX, sumY, squaresX, squaresY, cross float64
				for i := from; i < to; i++ {
					p, q := float64(x[4*i]), float64(y[4*i])
					sumX = sumX + p
					sumY = sumY + q
					squaresX = squaresX + p*p
					squaresY = squaresY + q*q
					cross = cross + p*q
				}
				count := float64(to - from)
				spread := squaresX - sumX*sumX/count + squaresY - sumY*sumY/count
				detail, n = detail+spread, n+count
				difference += spread - 2*(cross-sumX*sumY/count) + 0.25*(sumX-sumY)*(sumX-sumY)/count
			}
			if difference > noise*n+tolerance*detail {
				return false
			}
		}
	}
	return true
}

// What a tile's mean squared difference may be: this much, and this share of its detail.
const (
	noise     = 20
	tolerance = 0.3
)

// brightness returns a thumbnail's luma, as the first of each four bytes.
func brightness(img image.Image, width, height int) []byte {
	if planes, ok := img.(*image.YCbCr); ok {
		img = &image.Gray{Pix: planes.Y, Stride: planes.YStride, Rect: planes.Rect}
	}
	return imaging.Resize(img, width, height, imaging.Linear).Pix
}
