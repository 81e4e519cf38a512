package duplicates

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"sync"

	"github.com/espalier/espalier/features/descriptor"
	"github.com/espalier/espalier/internal/kernel"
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

const (
	tables  = 16
	keyBits = 22
)

// key takes a table's own stretch of the signature, which wraps round at its end.
func (s Signature) key(table int) uint32 {
	shift := table * 8 % 64
	first := s[table/8]
	second := s[1-table/8]
	return uint32((first<<shift | second>>1>>(63-shift)) >> (64 - keyBits))
}

// flips counts the bits in which two signatures differ.
func (s Signature) flips(other Signature) int {
	return bits.OnesCount64(s[0]^other[0]) + bits.OnesCount64(s[1]^other[1])
}
