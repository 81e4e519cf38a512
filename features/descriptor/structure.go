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

func measureStructure(sums *[Size]float32, grey *[side][side]float32) {
	for y := 1; y < side-1; y++ {
		up, row, down := &grey[y-1], &grey[y], &grey[y+1]
		for x := 1; x < side-1; x++ {
			level := row[x] + 3 // above the noise of a flat area
			pattern := brighter(up[x-1], level) | brighter(up[x], level)<<1 | brighter(up[x+1],
				level)<<2 | brighter(row[x+1], level)<<3 |
				brighter(down[x+1], level)<<4 | brighter(down[x], level)<<5 | brighter(down[x-1], level)<<6 | brighter(row[x-1], level)<<7
			sums[atTexture+shapes*rim(x, y)+int(shapeOf[pattern&255])]++

			dx, dy := row[x+1]-row[x-1], down[x]-up[x]
			// Edges have no sign, and a way round a diamond stands in for the angle.
			flip := math.Float32bits(dy) & (1 << 31)
			dx = math.Float32frombits(math.Float32bits(dx) ^ flip)
			dy = math.Float32frombits(math.Float32bits(dy) ^ flip)
			angle := 4 - 4*dx/(math.Float32frombits(math.Float32bits(dx)&^(1<<31))+dy+1e-6)
			strength := float32(math.Sqrt(float64(dx*dx + dy*dy)))
			bin := int(angle)
			share := angle - float32(bin)
			cell := sums[atEdges+8*(y/16*4+x/16):]
			cell[bin&7] += (strength + 0.2) * (1 - share)
			cell[(bin+1)&7] += (strength + 0.2) * share
			band := min(3, (bits.Len(uint(strength)/3)+1)/2)
			sums[atSlopes+8*band+int(angle+0.5)&7]++
		}
	}
}
