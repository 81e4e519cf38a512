// Package stack finds copies of a picture, exact, resized or compressed again, in
// about linear time. Hashes of the fingerprint propose pairs; the fingerprints
// and then the thumbnails themselves must agree.
package stack

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/espalier/espalier/features/descriptor"
	"github.com/espalier/espalier/internal/blockfile"
	"github.com/espalier/espalier/internal/kernel"
	"github.com/espalier/espalier/internal/parallel"
)

// A Signature says on which side of 128 fixed planes a fingerprint lies, so that
// the bits in which two differ measure the angle between them.
type Signature [2]uint64

var planes = sync.OnceValue(func() *kernel.Block {
	rng := rand.NewPCG(7, 7)
	block := new(kernel.Block)
	normal := make([]float32, 63)
	block.Reset(128, len(normal), nil)
	for i := range 128 {
		for j := range normal {
			normal[j] = float32(bits.OnesCount64(rng.Uint64())-32) + 0.01 // near enough to normal
		}
		block.Set(i, normal)
	}
	return block
})

// Sign returns a fingerprint's signature.
func Sign(f *descriptor.Fingerprint) (s Signature) {
	var waves [63]float32
	for i, w := range f.Waves {
		waves[i] = float32(w)
	}
	for i := range 128 {
		s[i/64] |= uint64(math.Float32bits(kernel.Dot(waves[:], planes().Row(i)))>>31) << (i % 64)
	}
	return s
}

// A Picture is what is compared.
type Picture struct {
	Content     uint64 // a hash of the file and the frame
	Fingerprint *descriptor.Fingerprint
	Thumb       func() []byte
}

const (
	tables   = 16
	keyBits  = 22
	maxFlips = 16
	// reach bounds the pictures of a bucket that one is compared with.
	reach = 24
)

// key takes a table's own stretch of the signature.
func (s Signature) key(table int) uint64 {
	shift, first, second := table*8%64, s[table/8], s[1-table/8]
	return (first<<shift | second>>1>>(63-shift)) >> (64 - keyBits)
}

// Find joins copies. Leaders holds for each picture the first of its stack, or
// itself; on entry, it is right for those before from, which are not compared
// again. Picture is called under blockfile.Guard.
func Find(ctx context.Context, signatures []Signature, leaders []uint32, from, threads int, picture func(i int) Picture) error {
	find := func(i uint32) uint32 {
		for leaders[i] != i {
			leaders[i], i = leaders[leaders[i]], leaders[i]
		}
		return i
	}
	tried := map[[2]uint32]bool{}
	for table := range tables {
		pairs := slices.DeleteFunc(propose(signatures, from, table, find), func(p [2]uint32) bool { return tried[p] })
		same := make([]bool, len(pairs))
		looked := make([]bool, len(pairs))
		err := parallel.Ranges(ctx, threads, len(pairs), 64, func(_, lo, hi int) error {
			return blockfile.Guard(func() error {
				for i := lo; i < hi; i++ {
					a := picture(int(pairs[i][0]))
					b := picture(int(pairs[i][1]))
					looked[i] = a.Content != b.Content && alike(a, b)
					same[i] = a.Content == b.Content || looked[i] && sameDetail(a.Thumb(), b.Thumb())
				}
				return nil
			})
		})
		if err != nil {
			return err
		}
		for i, p := range pairs {
			if a, b := find(p[0]), find(p[1]); same[i] {
				leaders[max(a, b)] = min(a, b)
			} else if looked[i] {
				tried[p] = true
			}
		}
	}
	for i := range leaders {
		leaders[i] = find(uint32(i))
	}
	return nil
}

// propose pairs each new picture with the nearest signature, of another stack, in
// its bucket of one table. Later tables join the small stacks that this makes.
func propose(signatures []Signature, from, table int, find func(uint32) uint32) (pairs [][2]uint32) {
	wanted := make([]uint64, 1<<keyBits/64)
	for _, s := range signatures[from:] {
		wanted[s.key(table)/64] |= 1 << (s.key(table) % 64)
	}
	var order []uint64
	for i, s := range signatures {
		if key := s.key(table); wanted[key/64]>>(key%64)&1 != 0 {
			// Within a bucket, equal signatures come together.
			order = append(order, (key<<10|s.key((table+4)%tables)>>(keyBits-10))<<32|uint64(i))
		}
	}
	slices.Sort(order)
	for at, entry := range order {
		i, best, least := uint32(entry), -1, maxFlips+1
		for near := max(0, at-reach); int(i) >= from && near < min(len(order), at+reach); near++ {
			j := uint32(order[near])
			if order[near]>>42 != entry>>42 || j >= i {
				continue
			}
			flips := bits.OnesCount64(signatures[i][0]^signatures[j][0]) + bits.OnesCount64(signatures[i][1]^signatures[j][1])
			if flips <= least && flips <= maxFlips && find(i) != find(j) {
				best, least = int(j), flips
			}
		}
		if best >= 0 {
			pairs = append(pairs, [2]uint32{uint32(best), i})
		}
	}
	return pairs
}
