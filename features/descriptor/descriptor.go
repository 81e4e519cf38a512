// Package descriptor describes how a picture looks, with no model: its colours,
// their layout, its edges and its texture.
package descriptor

import (
	"image"
	"math"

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

// Of describes an opaque picture, best given at 64 x 64.
func Of(img *image.NRGBA) (d Descriptor, f Fingerprint) {
	if img.Rect.Dx() != side || img.Rect.Dy() != side {
		img = imaging.Resize(img, side, side, imaging.Box)
	}
	var sums [Size]float32
	var grey [side][side]float32
	measureColour(&sums, &grey, img)
	measureStructure(&sums, &grey)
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
	return d, fingerprint(&grey, &d)
}

// rim is 1 for a pixel outside the middle of the picture, where the subject tends to be.
func rim(x, y int) int {
	x, y = 2*x+1-side, 2*y+1-side
	if x*x+y*y > side*side*2/5 {
		return 1
	}
	return 0
}

func measureColour(sums *[Size]float32, grey *[side][side]float32, img *image.NRGBA) {
	for y := range side {
		for x := range side {
			p := img.Pix[y*img.Stride+4*x:][:3]
			r, g, b := int(p[0]), int(p[1]), int(p[2])
			grey[y][x] = float32(77*r+150*g+29*b) / 256
			sums[atShade+y/8*8+x/8] += grey[y][x]
			tint := sums[atTint+2*(y*3/side*3+x*3/side):]
			tint[0], tint[1] = tint[0]+float32(r-g), tint[1]+float32((r+g)/2-b)

			region := sums[atCentre+coarse*rim(x, y):]
			high := max(r, g, b)
			chroma := high - min(r, g, b)
			if chroma < 10+high/16 {
				sums[atColour+hues*9+high*greys/256]++
				region[hues*2+high*greys/512]++
				continue
			}
			// A hue is shared between its two nearest bins.
			hue := float32(g-b)/float32(chroma) + 6
			switch high {
			case g:
				hue = float32(b-r)/float32(chroma) + 2
			case b:
				hue = float32(r-g)/float32(chroma) + 4
			}
			bin := int(hue * hues / 6)
			share := hue*hues/6 - float32(bin)
			first, second := bin%hues, (bin+1)%hues
			saturation := min(2, int(float32(chroma)*3.5/float32(high)))
			shade := sums[atColour+(saturation*3+high*3/256)*hues:]
			shade[first], shade[second] = shade[first]+1-share, shade[second]+share
			region = region[min(saturation, 1)*hues:]
			region[first], region[second] = region[first]+1-share, region[second]+share
		}
	}
}
