package source

import (
	"bytes"
	"io"
	"io/fs"
	"os"
)

// Untouched reports whether a file has the size and time that it was indexed with.
func (want Indexed) Untouched(info fs.FileInfo) bool { return want.hasStamp(info) }

// endBytes is how much of each end of a RAW file or clip tells it from any other shot.
const endBytes = 64 << 10

// SameEnds reports whether two files have the same size, start and end.
func SameEnds(first, second string) bool {
	sizeA, endsA := readEnds(first)
	sizeB, endsB := readEnds(second)
	return endsA != nil && sizeA == sizeB && bytes.Equal(endsA, endsB)
}

// readEnds returns no bytes for a file that cannot be read.
func readEnds(location string) (size int64, ends []byte) {
	info, err := os.Stat(location)
	if err != nil || !info.Mode().IsRegular() {
		return 0, nil
	}
	file, err := os.Open(location)
	if err != nil {
		return 0, nil
	}
	defer file.Close()
	length := min(info.Size(), endBytes)
	ends, err = io.ReadAll(io.MultiReader(io.NewSectionReader(file, 0, length), io.NewSectionReader(file, info.Size()-length, length)))
	if err != nil {
		return 0, nil
	}
	return info.Size(), ends
}
