package duplicates

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// To first order, the difference between a picture and a copy that is a little
// brighter, moved or blurred is a weighted sum of these terms of their mean.
const (
	termOffset = iota
	// The weights of these four are in pixels: for turning and zooming, at the edge.
	termShiftX
	termShiftY
	termTurn
	termZoom
	termBlurX
	termBlurY
	termWideBlur
	termWiderBlur
	termCount
)

// terms holds the terms at one pixel, or their weights.
type terms [termCount]float32

// drift is about the furthest that weights move any part of the picture.
func (w *terms) drift() float32 {
	shift := math.Hypot(float64(w[termShiftX]), float64(w[termShiftY]))
	return float32(shift + math.Hypot(float64(w[termTurn]), float64(w[termZoom])))
}

// A neighbourhood is one row of a plane, and those one, two and four above and below it.
type neighbourhood struct {
	row          []float32
	above, below [3][]float32
	// Places are measured from the middle, in halves of the longer side.
	middle, scale, y float32
}

func neighbourhoodOf(p plane, y int) *neighbourhood {
	n := &neighbourhood{row: p.row(y), middle: float32(p.width) / 2, scale: 2 / float32(max(p.width, p.height))}
	n.y = (float32(y) - float32(p.height)/2) * n.scale
	for i := range n.above {
		n.above[i] = p.row(y - 1<<i)
		n.below[i] = p.row(y + 1<<i)
	}
	return n
}

func (n *neighbourhood) terms(x int, t *terms) {
	last := len(n.row) - 1
	here := n.row[x]
	left := n.row[max(x-1, 0)]
	right := n.row[min(x+1, last)]
	up := n.above[0][x]
	down := n.below[0][x]
	across := (float32(x) - n.middle) * n.scale
	t[termOffset] = 1
	t[termShiftX] = (right - left) / 2
	t[termShiftY] = (down - up) / 2
	t[termTurn] = across*t[termShiftY] - n.y*t[termShiftX]
	t[termZoom] = across*t[termShiftX] + n.y*t[termShiftY]
	t[termBlurX] = left + right - 2*here
	t[termBlurY] = up + down - 2*here
	t[termWideBlur] = n.row[max(x-2, 0)] + n.row[min(x+2, last)] + n.above[1][x] + n.below[1][x] - 4*here
	t[termWiderBlur] = n.row[max(x-4, 0)] + n.row[min(x+4, last)] + n.above[2][x] + n.below[2][x] - 4*here
}

const (
	// fitPixels is about how many pixels the weights are fitted to.
	fitPixels = 100_000
	// ridge keeps at zero the weight of a term that the picture hardly has.
	ridge = 100
)

// fit returns the weights that explain most of a difference, by least squares.
func fit(mean, difference plane) (weights terms) {
	normal := make([]float64, termCount*termCount) // its upper half
	target := make([]float64, termCount)
	step := len(mean.values)/fitPixels | 1 // odd, so as not to keep step with JPEG's blocks
	var at terms
	for y := range mean.height {
		around := neighbourhoodOf(mean, y)
		differences := difference.row(y)
		for x := y % step; x < mean.width; x += step {
			around.terms(x, &at)
			for i, term := range at {
				target[i] += float64(term * differences[x])
				for j := i; j < termCount; j++ {
					normal[i*termCount+j] += float64(term * at[j])
				}
			}
		}
	}
	for i := range termCount {
		normal[i*termCount+i] += ridge
	}
	var solved mat.VecDense
	if solved.SolveVec(mat.NewSymDense(termCount, normal), mat.NewVecDense(termCount, target)) != nil {
		return weights // nothing is explained away
	}
	for i := range weights {
		weights[i] = float32(solved.AtVec(i))
	}
	return weights
}
