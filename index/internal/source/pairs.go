package source

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// Pairs carries from one scan to the next the photos and companions that were shot
// together, so that a library of Live Photos is not opened again by every build. A pair
// is a hash of its two paths and stamps. One that did not agree is not kept, as a read
// error may have been the reason.
type Pairs struct {
	// Earlier is what Found returned after an earlier scan.
	Earlier []uint64
	found   []uint64
}

// Found returns, in order, the pairs that scans have met.
func (p *Pairs) Found() []uint64 {
	slices.Sort(p.found)
	p.found = slices.Compact(p.found)
	return p.found
}

// in returns the judge of a source's folder. With no Pairs, it reads every file.
func (p *Pairs) in(src Source, dir string) pairJudge {
	if p == nil {
		return folderMoments(src, dir)
	}
	return folderPairs{p, src, dir}
}

type folderPairs struct {
	*Pairs
	src Source
	dir string
}

func (f folderPairs) judge(entries []entry, pairs []namesake) []bool {
	folder := xxh3.HashStringSeed(f.dir, uint64(f.src.ID))
	hashOf := func(e entry) uint64 { return xxh3.HashStringSeed(e.name, e.stamp) }
	hashes := make([]uint64, len(pairs))
	together := make([]bool, len(pairs))
	var unknown []namesake
	for i, pair := range pairs {
		hashes[i] = Mix(folder, hashOf(entries[pair.photo]), hashOf(entries[pair.other]))
		if _, together[i] = slices.BinarySearch(f.Earlier, hashes[i]); !together[i] {
			unknown = append(unknown, pair)
		}
	}
	read := folderMoments(f.src, f.dir).judge(entries, unknown)
	for i := range pairs {
		if !together[i] {
			together[i] = read[0]
			read = read[1:]
		}
		if together[i] {
			f.found = append(f.found, hashes[i])
		}
	}
	return together
}
