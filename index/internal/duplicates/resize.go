package duplicates

import (
	"image"
	"math"

	"github.com/disintegration/imaging"
)

// resize is imaging.Resize for one channel. The library works on four whatever it is
// given, and reads each column apart, which would be most of the time of a comparison.
func resize(img *image.Gray, size image.Point, filter imaging.ResampleFilter) *image.Gray {
	if width := img.Rect.Dx(); width != size.X {
		img = resizeAcross(img, windowsOf(width, size.X, filter))
	}
	if height := img.Rect.Dy(); height != size.Y {
		img = resizeDown(img, windowsOf(height, size.Y, filter))
	}
	return img
}

// A window is the run of inputs that make one output.
type window struct {
	start   int
	weights []float64
	scale   float64 // one over their sum
}

func (w *window) level(sum float64) byte { return byte(min(max(int64(sum*w.scale+0.5), 0), 255)) }

func windowsOf(inputs, outputs int, filter imaging.ResampleFilter) []window {
	// Weights are scaled as the library's are by an opaque pixel, so that halves round the same way.
	const opaque = 255
	step := float64(inputs) / float64(outputs)
	stretch := max(step, 1)
	radius := math.Ceil(stretch * filter.Support)
	windows := make([]window, outputs)
	weights := make([]float64, 0, outputs*(2*int(radius)+1))
	for i := range windows {
		centre := (float64(i)+0.5)*step - 0.5
		first := max(int(math.Ceil(centre-radius)), 0)
		last := min(int(math.Floor(centre+radius)), inputs-1)
		weightOf := func(input int) float64 { return filter.Kernel((float64(input) - centre) / stretch) }
		for first < last && weightOf(first) == 0 {
			first++
		}
		for first < last && weightOf(last) == 0 {
			last--
		}
		from := len(weights)
		var total, scaled float64
		for input := first; input <= last; input++ {
			weight := weightOf(input)
			weights = append(weights, weight)
			total += weight
		}
		for n := from; n < len(weights); n++ {
			weights[n] = opaque * (weights[n] / total)
			scaled += weights[n]
		}
		windows[i] = window{start: first, weights: weights[from:], scale: 1 / scaled}
	}
	return windows
}

func resizeAcross(img *image.Gray, windows []window) *image.Gray {
	out := image.NewGray(image.Rect(0, 0, len(windows), img.Rect.Dy()))
	line := make([]float64, img.Rect.Dx())
	for y := range img.Rect.Dy() {
		for x, level := range img.Pix[y*img.Stride:][:len(line)] {
			line[x] = float64(level)
		}
		resized := out.Pix[y*out.Stride:][:len(windows)]
		for x := range windows {
			w := &windows[x]
			inputs := line[w.start:][:len(w.weights)]
			var sum float64
			for n, weight := range w.weights {
				sum += inputs[n] * weight
			}
			resized[x] = w.level(sum)
		}
	}
	return out
}

func resizeDown(img *image.Gray, windows []window) *image.Gray {
	out := image.NewGray(image.Rect(0, 0, img.Rect.Dx(), len(windows)))
	sums := make([]float64, img.Rect.Dx())
	for y, w := range windows {
		clear(sums)
		for n, weight := range w.weights {
			for x, level := range img.Pix[(w.start+n)*img.Stride:][:len(sums)] {
				sums[x] += float64(level) * weight
			}
		}
		resized := out.Pix[y*out.Stride:][:len(sums)]
		for x, sum := range sums {
			resized[x] = w.level(sum)
		}
	}
	return out
}
