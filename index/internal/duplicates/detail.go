package duplicates

import (
	"image"
	"math"
	"slices"
)

// The limits below are in levels of brightness, out of 255, after smoothing.
const (
	// maxComparedPixels is just above a 4K screen, and A4 at 300 dots an inch. Larger pairs are halved.
	maxComparedPixels = 9_000_000
	tileSide          = 8

	// maxDrift is how far, in pixels, copies of one size are out of line. Resizers
	// disagree by up to half a pixel about where a picture starts.
	maxDrift        = 0.12
	maxResizedDrift = 0.6

	// maxError is the most that compression leaves, down to a JPEG quality of 20. A
	// resized photo may also have jagged edges.
	maxError        = 28
	maxResizedError = 50
	// maxLosslessError allows for a palette, or a change of colour profile.
	maxLosslessError = 4

	// errorPerStep is the most that a step of quantisation leaves in the calmest quarter of the tiles.
	errorPerStep = 0.45

	// A tile may be off by this many times what is usual among tiles with as much contrast.
	// A photo's errors vary more than a document's, in which one stroke can matter.
	photoOutlier    = 3.0
	documentOutlier = 2.1
	// roundingError is allowed even where the other tiles agree exactly.
	roundingError = 1

	// Tiles are classed by the octave of their contrast: under 8, 16, 32 and 64, and the rest.
	contrastClasses = 5
	lowestOctave    = 4
	// minPeers is the fewest tiles that show what error is usual.
	minPeers = 20
	// flatContrast is the most that a tile of blank paper or screen has.
	flatContrast = 1
)

// sameDetail compares two originals at the size of the smaller. Resizing, blurring
// and compressing leave errors wherever there is detail. Another digit, a blink or
// a bird leaves one far above those of like places, and a shaken camera moves all.
func sameDetail(a, b Original) bool {
	mean, difference := overlay(a.Luma, b.Luma)
	blurAndDrift := fit(mean, difference)
	tiles, isDocument := busyTiles(tilesOf(mean, difference, blurAndDrift))
	limit := limitsFor(a, b, isDocument)
	if blurAndDrift.drift() > limit.drift || !isDocument && hasOtherGrain(a, b, tiles) {
		return false
	}
	usual := usualErrors(tiles)
	return !slices.ContainsFunc(tiles, func(t tile) bool {
		return t.worst > min(limit.worst, limit.outlier*(roundingError+usual[t.class()]))
	})
}

// hasOtherGrain reports photos of one size that differ nearly everywhere by more than
// their compression explains. They are two exposures, each with its sensor's own noise.
func hasOtherGrain(a, b Original, tiles []tile) bool {
	if a.Luma.Rect.Size() != b.Luma.Rect.Size() || a.Step == 0 || b.Step == 0 {
		return false
	}
	explained := errorPerStep * float32(math.Hypot(float64(a.Step), float64(b.Step)))
	above := 0
	for _, t := range tiles {
		if t.worst > explained {
			above++
		}
	}
	return 4*above > 3*len(tiles)
}

type limits struct{ drift, worst, outlier float32 }

// limitsFor allows only the errors that could have come between two originals.
func limitsFor(a, b Original, isDocument bool) limits {
	limit := limits{drift: maxDrift, worst: maxError, outlier: photoOutlier}
	if isDocument {
		limit.outlier = documentOutlier
	}
	switch isResized := a.Luma.Rect.Size() != b.Luma.Rect.Size(); {
	case isResized && isDocument:
		limit.drift = maxResizedDrift
	case isResized:
		limit.drift = maxResizedDrift
		limit.worst = maxResizedError
	case a.Step == losslessStep && b.Step == losslessStep:
		limit.worst = maxLosslessError
	}
	return limit
}

// overlay returns the mean and the difference of two pictures, smoothed past the ringing of JPEG.
func overlay(a, b *image.Gray) (mean, difference plane) {
	size := image.Pt(min(a.Rect.Dx(), b.Rect.Dx()), min(a.Rect.Dy(), b.Rect.Dy()))
	for size.X*size.Y > maxComparedPixels {
		size = divide(size, 2)
	}
	mean = planeOf(a, size)
	difference = planeOf(b, size)
	for i, x := range mean.values {
		y := difference.values[i]
		mean.values[i] = (x + y) / 2
		difference.values[i] = x - y
	}
	mean.smooth()
	difference.smooth()
	return mean, difference
}

// A tile has the range of its brightness, and the worst error that the fit leaves in it.
type tile struct{ low, high, worst float32 }

func (t tile) class() int {
	octave := math.Log2(float64(max(t.high-t.low, lowestOctave) / lowestOctave))
	return min(int(octave), contrastClasses-1)
}

func tilesOf(mean, difference plane, weights terms) []tile {
	across := (mean.width + tileSide - 1) / tileSide
	down := (mean.height + tileSide - 1) / tileSide
	tiles := slices.Repeat([]tile{{low: math.MaxFloat32}}, across*down)
	var at terms
	for y := range mean.height {
		around := neighbourhoodOf(mean, y)
		means := mean.row(y)
		band := tiles[y/tileSide*across:]
		for x, rest := range difference.row(y) {
			around.terms(x, &at)
			for i := range at {
				rest -= weights[i] * at[i]
			}
			band[x/tileSide].add(means[x], rest)
		}
	}
	return tiles
}

// add uses comparisons, as min and max are several times slower for their care of NaN.
func (t *tile) add(brightness, rest float32) {
	if brightness < t.low {
		t.low = brightness
	}
	if brightness > t.high {
		t.high = brightness
	}
	if rest*rest > t.worst*t.worst {
		t.worst = max(rest, -rest)
	}
}

// busyTiles leaves out the tiles that are blank in both pictures. A document is a picture with many.
func busyTiles(tiles []tile) (busy []tile, isDocument bool) {
	all := len(tiles)
	busy = slices.DeleteFunc(tiles, func(t tile) bool { return t.high-t.low <= flatContrast && t.worst <= roundingError })
	return busy, 5*len(busy) < 3*all
}

// usualErrors returns the upper quartile of the errors in each class. A small class
// is judged with those above it, and one with hardly any peers must match exactly.
func usualErrors(tiles []tile) (usual [contrastClasses]float32) {
	var byClass [contrastClasses][]float32
	for _, t := range tiles {
		byClass[t.class()] = append(byClass[t.class()], t.worst)
	}
	for class, peers := range byClass {
		for from := class; from >= 0 && len(peers) < minPeers; from-- {
			peers = slices.Concat(byClass[from:]...)
		}
		if len(peers) >= minPeers/2 {
			slices.Sort(peers)
			usual[class] = peers[(len(peers)-1)*3/4]
		}
	}
	return usual
}
