// At v3 the compiler fuses multiplications and additions, which round differently.
//go:build !amd64.v3

package descriptor

import (
	"encoding/binary"
	"hash/crc32"
	"image"
	"math/rand/v2"
	"testing"
)

// wander returns a picture whose colour takes a random walk: small steps give flat areas and ties, large ones noise.
func wander(seed uint64) *image.NRGBA {
	random := rand.New(rand.NewPCG(seed, 0))
	img := image.NewNRGBA(image.Rect(0, 0, side, side))
	step := 1 << (seed % 8)
	colour := [3]int{random.IntN(256), random.IntN(256), random.IntN(256)}
	for i := 0; i < len(img.Pix); i += 4 {
		for c := range colour {
			colour[c] = min(255, max(0, colour[c]+random.IntN(2*step+1)-step))
			img.Pix[i+c] = byte(colour[c])
		}
		img.Pix[i+3] = 255
	}
	return img
}

func TestSumsAreThoseOfTheFirstReleaseToTheBit(t *testing.T) {
	const released = 0xf7e50890 // of the same pictures' sums, by the code of 10a27ed
	available := useAVX2
	defer func() { useAVX2 = available }()
	for _, useAVX2 = range []bool{false, available} {
		checksum := crc32.NewIEEE()
		for seed := range uint64(400) {
			var sums [Size]float32
			var grey [side][side]float32
			measureColour(&sums, &grey, wander(seed))
			measureStructure(&sums, &grey)
			if err := binary.Write(checksum, binary.LittleEndian, sums[:]); err != nil {
				t.Fatal(err)
			}
		}
		if got := checksum.Sum32(); got != released {
			t.Errorf("with AVX2 %v, the checksum is %#x, want %#x", useAVX2, got, released)
		}
	}
}
