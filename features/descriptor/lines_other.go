//go:build !amd64

package descriptor

func fastColourOfLine(out *colourLine, pixels *[4 * side]byte, grey, shades *[side]float32, tints *columnTints) {
	colourOfLine(out, pixels, grey, shades, tints)
}

func fastStructureOfLine(out *structureLine, lines *[3][side]float32) { structureOfLine(out, lines) }
