package source

import (
	"os"

	"github.com/zeebo/xxh3"
)

// A large file is known by this many pieces, spread evenly from its start to its end.
const (
	samples     = 64
	sampleBytes = 16 << 10
)

// SameSamples reports whether two files have the same size, and the same bytes
// wherever they are sampled. It is for videos and RAW files, which are too large to
// read whole in a query, and in which another shot or cut changes all that follows.
func SameSamples(first, second string) bool {
	a, readA := hashSamples(first)
	b, readB := hashSamples(second)
	return readA && readB && a == b
}

func hashSamples(location string) (hash uint64, ok bool) {
	info, err := os.Stat(location)
	if err != nil || !info.Mode().IsRegular() {
		return 0, false
	}
	file, err := os.Open(location)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	hash = uint64(info.Size())
	sample := make([]byte, min(info.Size(), sampleBytes))
	lastStart := info.Size() - int64(len(sample))
	for i := range int64(samples) {
		if _, err := file.ReadAt(sample, lastStart*i/(samples-1)); err != nil {
			return 0, false
		}
		hash = xxh3.HashSeed(sample, hash)
	}
	return hash, true
}
