package duplicates

import (
	"image"

	"github.com/disintegration/imaging"
)

// Sharpness is the energy of a picture's gradients, with its sides as the units
// of length. So measured, enlarging adds none, and shrinking and blurring lose some.
type Sharpness float32

// sampledLines is about how many rows, and how many columns, are measured.
const sampledLines = 512

func sharpnessOf(img *image.Gray) Sharpness {
	size := img.Rect.Size()
	across := energy(img.Pix, size.Y, img.Stride, size.X, 1)
	down := energy(img.Pix, size.X, 1, size.Y, img.Stride)
	return Sharpness(1 + across + down) // zero stands for a picture that was not measured
}

// halvingLoss is the most by which halving divides the sharpness of a picture that was doubled.
const halvingLoss = 1.3

// isSoft reports a picture that would show as much at half its size.
func isSoft(img *image.Gray, sharpness Sharpness) bool {
	half := resize(img, divide(img.Rect.Size(), 2), imaging.Lanczos)
	return sharpness < halvingLoss*sharpnessOf(half)
}

// energy measures along lines that start lineStep apart, whose pixels are pixelStep apart.
func energy(pixels []byte, lines, lineStep, length, pixelStep int) float64 {
	var squares, count float64
	const before, after = 2, 3 // the reach of the difference, for which the ends are repeated
	padded := make([]float64, before+length+after)
	for line := 0; line < lines; line += lines/sampledLines | 1 {
		for i := range padded {
			padded[i] = float64(pixels[line*lineStep+min(max(i-before, 0), length-1)*pixelStep])
		}
		for i := range length {
			at := (*[before + 1 + after]float64)(padded[i:])
			// The sixth-order difference. A plain one would understate fine detail, and so favour enlargements.
			slope := 75.0/64*(at[3]-at[2]) - 25.0/384*(at[4]-at[1]) + 3.0/640*(at[5]-at[0])
			squares += slope * slope
			count++
		}
	}
	return squares / count * float64(length) * float64(length)
}
