package naming

import "math/bits"

// MaxSample is the most rows that are read of one group, which keeps the work
// linear. It gives a share to within about 0.04.
const MaxSample = 192

// Sample returns the positions to read of those from start up to end, evenly spread.
func Sample(start, end int) []int {
	size := end - start
	positions := make([]int, min(size, MaxSample))
	for i := range positions {
		positions[i] = start + (2*i+1)*size/(2*len(positions))
	}
	return positions
}

// A rowSet has a bit for each row of a sample.
type rowSet [MaxSample / 64]uint64

func (s *rowSet) add(row int) { s[row/64] |= 1 << (row % 64) }

func (s *rowSet) has(row int) bool { return s[row/64]&(1<<(row%64)) != 0 }

func (s *rowSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func union(a, b rowSet) rowSet {
	for i := range a {
		a[i] |= b[i]
	}
	return a
}
