package descriptor

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2

func fastColourOfLine(out *colourLine, pixels *[4 * side]byte, grey, shades *[side]float32, tints *columnTints) {
	if useAVX2 {
		colourOfLineAVX2(out, pixels, grey, shades, tints)
	} else {
		colourOfLine(out, pixels, grey, shades, tints)
	}
}

func fastStructureOfLine(out *structureLine, lines *[3][side]float32) {
	if useAVX2 {
		structureOfLineAVX2(out, lines)
	} else {
		structureOfLine(out, lines)
	}
}

//go:noescape
func colourOfLineAVX2(out *colourLine, pixels *[4 * side]byte, grey, shades *[side]float32, tints *columnTints)

//go:noescape
func structureOfLineAVX2(out *structureLine, lines *[3][side]float32)
