package duplicates

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"
)

const (
	// maxFlips is the most bits in which the signatures of copies differ.
	maxFlips = 16
	// reach bounds the pictures, on each side in a bucket, that one is compared with.
	reach = 24
	// maxCandidates bounds the thumbnails that one picture is compared with.
	maxCandidates = 8
)

// A candidate is an earlier picture, and how unlike the new one it is: at first by
// fingerprint, and after screening by thumbnail.
type candidate struct {
	picture  uint32
	distance float32
}

// nearestFirst breaks ties for the later picture, which is the likelier to be decoded already.
func nearestFirst(a, b candidate) int {
	return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(b.picture, a.picture))
}

// A slot is a picture's place in a table. Within a bucket, a second key brings
// equal signatures together.
type slot struct{ bucket, second, picture uint32 }

// propose finds each new picture's candidates, in the buckets that it falls in.
func (f *finder) propose(ctx context.Context) error {
	f.candidates = make([][]candidate, len(f.Pictures)-f.Known)
	for table := range tables {
		slots := f.table(table)
		if err := each(ctx, f.Threads, len(slots), 1024, func(at int) { f.lookAround(slots, at) }); err != nil {
			return err
		}
	}
	return nil
}

// table sorts the pictures of those buckets that have a new one.
func (f *finder) table(table int) (slots []slot) {
	wanted := make([]uint64, 1<<keyBits/64)
	for i := f.Known; i < len(f.Pictures); i++ {
		key := f.Pictures[i].Signature.key(table)
		wanted[key/64] |= 1 << (key % 64)
	}
	for i := range uint32(len(f.Pictures)) {
		signature := f.Pictures[i].Signature
		key := signature.key(table)
		if isWanted := wanted[key/64]&(1<<(key%64)) != 0; isWanted && !f.isTwin(i) {
			slots = append(slots, slot{key, signature.key((table + tables/4) % tables), i})
		}
	}
	slices.SortFunc(slots, func(a, b slot) int {
		if a.bucket != b.bucket {
			return cmp.Compare(a.bucket, b.bucket)
		}
		return cmp.Or(cmp.Compare(a.second, b.second), cmp.Compare(a.picture, b.picture))
	})
	return slots
}

// lookAround offers a new picture the earlier ones near it in its bucket.
func (f *finder) lookAround(slots []slot, at int) {
	own := slots[at]
	if int(own.picture) < f.Known {
		return
	}
	signature := f.Pictures[own.picture].Signature
	for _, near := range slots[max(0, at-reach):min(len(slots), at+reach)] {
		isEarlierMate := near.bucket == own.bucket && near.picture < own.picture
		if isEarlierMate && signature.flips(f.Pictures[near.picture].Signature) <= maxFlips {
			f.offer(own.picture, near.picture)
		}
	}
}

func (f *finder) offer(i, earlier uint32) {
	list := f.candidates[int(i)-f.Known]
	if slices.ContainsFunc(list, func(c candidate) bool { return c.picture == earlier }) {
		return
	}
	distance, alike := compareFingerprints(f.Collection.Fingerprint(int(i)), f.Collection.Fingerprint(int(earlier)))
	if !alike {
		return
	}
	// Among forms with one fingerprint, the one with the very same thumbnail comes first.
	if distance == 0 && bytes.Equal(f.Collection.Thumb(int(i)), f.Collection.Thumb(int(earlier))) {
		distance = -1
	}
	list = append(list, candidate{earlier, distance})
	slices.SortFunc(list, nearestFirst)
	f.candidates[int(i)-f.Known] = list[:min(len(list), maxCandidates)]
}

// screen drops the candidates that were shot at another time, or whose thumbnails differ.
func (f *finder) screen(ctx context.Context) error {
	return each(ctx, f.Threads, len(f.candidates), 64, func(n int) {
		if len(f.candidates[n]) == 0 {
			return
		}
		taken := f.Collection.Taken(f.Known + n)
		own := f.Collection.Thumb(f.Known + n)
		decoded := sync.OnceValue(func() thumb { return decodeThumb(own) })
		var kept []candidate
		for _, c := range f.candidates[n] {
			if conflict(taken, f.Collection.Taken(int(c.picture))) {
				continue
			}
			other := f.Collection.Thumb(int(c.picture))
			if len(own) > 0 && bytes.Equal(own, other) { // as of copies that differ only in their tags
				kept = append(kept, candidate{picture: c.picture})
			} else if distance, alike := compareThumbs(decoded(), decodeThumb(other)); alike {
				kept = append(kept, candidate{c.picture, distance})
			}
		}
		slices.SortFunc(kept, nearestFirst)
		f.candidates[n] = kept
	})
}

// conflict reports two times that are both known, and differ. A copy may lose its time, but gets no other.
func conflict(a, b string) bool { return a != "" && b != "" && a != b }
