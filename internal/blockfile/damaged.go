package blockfile

import "math"

// OpenDamaged is Open for a repair: it takes a file whose first block is damaged too.
func OpenDamaged(path string) (*File, error) {
	return open(path, (*File).parseDirectory)
}

// Trust ends the checking of blocks. The caller must have its own proof of all that it
// reads from then on.
func (f *File) Trust() {
	for i := range f.checked {
		f.checked[i].Store(math.MaxUint32)
	}
}
