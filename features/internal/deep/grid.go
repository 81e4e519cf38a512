package deep

import (
	"image"
	"image/color"
	"math"
)

// A grid shrinks a picture as it is read: each cell averages a square of pixels.
type grid struct {
	size     image.Point // in cells
	factor   int         // the side of a cell, in pixels
	channels int         // 1 or 3
	sums     []float64
	counts   []uint32
}

// maxCells bounds a grid's longer side, and so its memory.
const maxCells = 3072

// cellsOf returns the size of a grid that is finer than side, where the picture and maxCells allow.
func cellsOf(size image.Point, side int) (cells image.Point, factor int) {
	limit := min(2*side, maxCells)
	factor = (max(size.X, size.Y) + limit - 1) / limit
	return size.Add(image.Pt(factor-1, factor-1)).Div(factor), factor
}

func newGrid(size image.Point, side, channels int) *grid {
	g := &grid{channels: channels}
	g.size, g.factor = cellsOf(size, side)
	g.sums = make([]float64, g.size.X*g.size.Y*channels)
	g.counts = make([]uint32, len(g.sums))
	return g
}

func (g *grid) add(x, y, channel int, sample float64) {
	i := (y/g.factor*g.size.X+x/g.factor)*g.channels + channel
	g.sums[i] += sample
	g.counts[i]++
}

// mean is NaN for a cell that has no samples.
func (g *grid) mean(i int) float64 { return g.sums[i] / float64(g.counts[i]) }

func (g *grid) survey() survey { return surveyOf(len(g.sums), g.channels > 1, g.mean) }

// image shows the cells through a window. Those without samples are transparent.
func (g *grid) image(w window) *image.NRGBA {
	img := image.NewNRGBA(image.Rectangle{Max: g.size})
	for cell := range g.size.X * g.size.Y {
		var levels [3]uint8
		var alpha uint8
		for c := range levels {
			if mean := g.mean(cell*g.channels + c%g.channels); !math.IsNaN(mean) {
				levels[c] = uint8(w.level(mean) >> 8)
				alpha = math.MaxUint8
			}
		}
		img.SetNRGBA(cell%g.size.X, cell/g.size.X, color.NRGBA{levels[0], levels[1], levels[2], alpha})
	}
	return img
}
