package features

import "slices"

// A turn is one of EXIF's eight ways to turn stored pixels upright. Each is a
// mirroring from left to right, or none, and then some quarter turns clockwise.
type turn struct {
	mirrored bool
	quarters int
}

// turnsByOrientation is indexed by orientation. One that is not known, 0, does nothing.
var turnsByOrientation = [...]turn{
	1: {false, 0}, 2: {true, 0}, 3: {false, 2}, 4: {true, 2}, 5: {true, 3}, 6: {false, 1}, 7: {true, 1}, 8: {false, 3},
}

func isOrientation(n int) bool { return n >= 1 && n < len(turnsByOrientation) }

func turnOf(orientation int) turn {
	if !isOrientation(orientation) {
		return turn{}
	}
	return turnsByOrientation[orientation]
}

// then returns the turn that does t, and next after it.
func (t turn) then(next turn) turn {
	if next.mirrored { // in a mirror, the earlier quarters go the other way
		t.quarters = 4 - t.quarters
	}
	return turn{t.mirrored != next.mirrored, (t.quarters + next.quarters) % 4}
}

func (t turn) undone() turn {
	if t.mirrored {
		return t
	}
	return turn{false, (4 - t.quarters) % 4}
}

// reoriented returns the orientation that shows pixels as wanted, given the one that shows
// them as their file says. The two differ for pixels that a program has already turned.
func reoriented(pending, files, wanted int) int {
	whole := turnOf(pending).then(turnOf(files).undone()).then(turnOf(wanted))
	return 1 + slices.Index(turnsByOrientation[1:], whole)
}
