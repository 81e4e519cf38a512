package tree

import "math"

// nearestRows is how many of a row's nearest others should share its group.
const nearestRows = 10

// A shortlist keeps the nearest of the rows offered to it, nearest first.
type shortlist struct {
	length    int
	rows      [nearestRows]int32
	distances [nearestRows]float32
}

func (l *shortlist) held() []int32 { return l.rows[:l.length] }

// limit returns the distance that a row must beat to be kept.
func (l *shortlist) limit() float32 {
	if l.length < nearestRows {
		return math.MaxFloat32
	}
	return l.distances[nearestRows-1]
}

func (l *shortlist) offer(row int32, distance float32) {
	if distance >= l.limit() {
		return
	}
	l.length = min(l.length+1, nearestRows)
	at := l.length - 1
	for ; at > 0 && l.distances[at-1] > distance; at-- {
		l.rows[at] = l.rows[at-1]
		l.distances[at] = l.distances[at-1]
	}
	l.rows[at] = row
	l.distances[at] = distance
}
