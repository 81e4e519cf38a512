// Package descriptor describes how a picture looks, with no model: its colours,
// their layout, its edges and its texture.
package descriptor

import (
	"image"
	"math"
	"sync"

	"github.com/disintegration/imaging"
)

const side = 64

// The blocks of a descriptor. Histograms are stored as square roots, so that the
// Euclidean distance between them is the Hellinger distance.
const (
	hues    = 12
	greys   = 6
	colours = hues*3*3 + greys
	coarse  = hues*2 + greys/2

	atColour  = 0                    // colours of the whole
	atCentre  = atColour + colours   // coarse colours of the middle, then of the rim
	atTint    = atCentre + 2*coarse  // 3 x 3 means of two colour differences
	atShade   = atTint + 18          // 8 x 8 means of brightness
	atEdges   = atShade + 64         // 4 x 4 cells of 8 directions
	atTexture = atEdges + 128        // local binary patterns of the middle, then of the rim
	atSlopes  = atTexture + 2*shapes // 4 strengths of 8 directions
	// Size is the length of a descriptor.
	Size = atSlopes + 32

	shapes = 11
)

// A Descriptor holds one byte for each measure.
type Descriptor [Size]byte

// weights balances the blocks. Colour sorts photographs best; edges and shading
// must be strong enough to take over where a collection has little colour.
var weights = []struct {
	end    int
	weight float32
}{{atCentre, 1}, {atTint, 0.3}, {atShade, 0.3}, {atEdges, 0.25}, {atTexture, 0.9}, {atSlopes, 1.5}, {Size, 1.3}}

// Vector writes the weighted measures to dst, which must hold Size numbers.
func (d *Descriptor) Vector(dst []float32) {
	i := 0
	for _, block := range weights {
		for ; i < block.end; i++ {
			dst[i] = float32(d[i]) * block.weight / 255
		}
	}
}

// greyPlanes spares the collector a plane of brightness for each picture.
var greyPlanes = sync.Pool{New: func() any { return new([side][side]float32) }}

// Of describes an opaque picture, best given at 64 x 64.
func Of(img *image.NRGBA) (d Descriptor, f Fingerprint) {
	if img.Rect.Dx() != side || img.Rect.Dy() != side {
		img = imaging.Resize(img, side, side, imaging.Box)
	}
	var sums [Size]float32
	grey := greyPlanes.Get().(*[side][side]float32)
	defer greyPlanes.Put(grey)
	measureColour(&sums, grey, img)
	measureStructure(&sums, grey)
	roots := func(from, to int, gain float64) {
		total := float32(1e-6)
		for _, x := range sums[from:to] {
			total += x
		}
		for i := from; i < to; i++ {
			d[i] = byte(min(255, 255*gain*math.Sqrt(float64(sums[i]/total))+0.5))
		}
	}
	roots(atColour, atCentre, 1)
	roots(atCentre, atCentre+coarse, 1)
	roots(atCentre+coarse, atTint, 1)
	roots(atEdges, atTexture, 3)
	roots(atTexture, atTexture+shapes, 1)
	roots(atTexture+shapes, atSlopes, 1)
	roots(atSlopes, Size, 1)
	for i := atTint; i < atShade; i++ {
		d[i] = byte(min(255, max(0, 128+sums[i]*9/(side*side))))
	}
	for i := atShade; i < atEdges; i++ {
		d[i] = byte(sums[i] / 64)
	}
	return d, fingerprint(grey, &d)
}

// rim is 1 for a pixel outside the middle of the picture, where the subject tends to be.
var rim = func() (table [side][side]byte) {
	for y := range side {
		for x := range side {
			across := 2*x + 1 - side
			down := 2*y + 1 - side
			if across*across+down*down > side*side*2/5 {
				table[y][x] = 1
			}
		}
	}
	return table
}()
