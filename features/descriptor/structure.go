package descriptor

import (
	"math"
	"math/bits"
)

// shapeOf sorts the 256 local binary patterns: one with a single bright arc by
// the length of the arc, and the others by how broken they are.
var shapeOf = func() (table [256]byte) {
	for pattern := range table {
		table[pattern] = byte(bits.OnesCount8(uint8(pattern)))
		if changes := bits.OnesCount8(uint8(pattern) ^ bits.RotateLeft8(uint8(pattern), 1)); changes > 2 {
			table[pattern] = byte(7 + min(changes/2, 3))
		}
	}
	return table
}()

// brighter is 1 if a is above b.
func brighter(a, b float32) uint32 { return math.Float32bits(b-a) >> 31 }

// A structureLine holds the measures of each pixel of a line. Those of the first and the last stay zero.
type structureLine struct {
	pattern   [side]int32   // which of the eight neighbours are brighter
	slope     [side]int32   // 8 times the band of strength, plus the nearest direction
	direction [side]int32   // the first of the two directions that share the edge, modulo 8
	share     [side]float32 // of the second
	weight    [side]float32
}

// structureOfLine is the plain twin of the assembly, which must give the same bits.
func structureOfLine(out *structureLine, lines *[3][side]float32) {
	up := &lines[0]
	row := &lines[1]
	down := &lines[2]
	for x := 1; x < side-1; x++ {
		level := row[x] + 3 // above the noise of a flat area
		above := brighter(up[x-1], level) | brighter(up[x], level)<<1 | brighter(up[x+1], level)<<2
		below := brighter(down[x+1], level)<<4 | brighter(down[x], level)<<5 | brighter(down[x-1], level)<<6
		beside := brighter(row[x+1], level)<<3 | brighter(row[x-1], level)<<7
		out.pattern[x] = int32(above | below | beside)

		dx := row[x+1] - row[x-1]
		dy := down[x] - up[x]
		// Edges have no sign, and a way round a diamond stands in for the angle.
		flip := math.Float32bits(dy) & (1 << 31)
		dx = math.Float32frombits(math.Float32bits(dx) ^ flip)
		dy = math.Float32frombits(math.Float32bits(dy) ^ flip)
		angle := 4 - 4*dx/(math.Float32frombits(math.Float32bits(dx)&^(1<<31))+dy+1e-6)
		strength := float32(math.Sqrt(float64(dx*dx + dy*dy)))
		band := min(3, (bits.Len(uint(strength)/3)+1)/2) // they meet at 3, 12 and 48
		out.slope[x] = int32(8*band + int(angle+0.5)&7)
		out.direction[x] = int32(angle)
		out.share[x] = angle - float32(int32(angle))
		out.weight[x] = strength + 0.2
	}
}

// Edges are summed in a grid of cells.
const (
	cellsAcross = 4
	cellSide    = side / cellsAcross
)

func measureStructure(sums *[Size]float32, grey *[side][side]float32) {
	var line structureLine
	var patterns [2][256]int32 // of the middle and of the rim
	var slopes [32]int32
	var edges [cellsAcross][cellsAcross][8]float32
	for y := 1; y < side-1; y++ {
		fastStructureOfLine(&line, (*[3][side]float32)(grey[y-1:]))
		line.count(&patterns, &slopes, &rim[y])
		line.addEdges(&edges[y/cellSide])
	}
	for region := range patterns {
		for pattern, count := range &patterns[region] {
			sums[atTexture+shapes*region+int(shapeOf[pattern])] += float32(count)
		}
	}
	for slope, count := range slopes {
		sums[atSlopes+slope] = float32(count)
	}
	for cell := range cellsAcross * cellsAcross {
		copy(sums[atEdges+8*cell:], edges[cell/cellsAcross][cell%cellsAcross][:])
	}
}

// count tallies the line's patterns and slopes. The masks only spare checks of bounds.
func (l *structureLine) count(patterns *[2][256]int32, slopes *[32]int32, rim *[side]byte) {
	for x := 1; x < side-1; x++ {
		patterns[rim[x]&1][l.pattern[x]&255]++
		slopes[l.slope[x]&31]++
	}
}

// addEdges takes the cells in turn, so that no sum waits for the one before it. Each
// cell still gets its pixels from left to right, on which the rounding depends.
func (l *structureLine) addEdges(cells *[cellsAcross][8]float32) {
	for column := range cellSide {
		l.addEdge(&cells[0], column)
		l.addEdge(&cells[1], column+cellSide)
		l.addEdge(&cells[2], column+2*cellSide)
		l.addEdge(&cells[3], column+3*cellSide)
	}
}

func (l *structureLine) addEdge(cell *[8]float32, x int) {
	direction := l.direction[x]
	weight := l.weight[x]
	share := l.share[x]
	cell[direction&7] += weight * (1 - share)
	cell[(direction+1)&7] += weight * share
}
