package deflate64

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

// digests returns text that repeats nothing at length.
func digests(seed string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "%x", sha256.Sum256(fmt.Append(nil, seed, i)))
	}
	return text.String()
}

func unpack(packed []byte) (string, error) {
	data, err := io.ReadAll(io.LimitReader(NewReader(bytes.NewReader(packed)), 4<<20))
	return string(data), err
}

// The sample was packed by 7-Zip's encoder, through Python's inflate64.
func TestMatchesReachPastDeflatesWindow(t *testing.T) {
	packed, err := os.ReadFile("testdata/far.bin")
	fixture.Must(t, err)
	a := digests("a", 20)
	b := digests("b", 20)
	want := a + strings.Repeat("-", 40000) + a + b + strings.Repeat("+", 60000) + b + strings.Repeat("=", 200000)
	if got, err := unpack(packed); got != want || err != nil {
		t.Errorf("got %d bytes of %d, and %v", len(got), len(want), err)
	}
	for _, end := range []int{0, 1, 100, len(packed) - 1} {
		if got, err := unpack(packed[:end]); err == nil || !strings.HasPrefix(want, got) {
			t.Errorf("cut at %d: got %d bytes, and %v", end, len(got), err)
		}
	}
}

func TestTheLastLengthCodeTakesSixteenBits(t *testing.T) {
	// A last, fixed block: "a", then code 285 with 65,535 and distance 1, then the end.
	var packed []byte
	for i, bit := range strings.ReplaceAll("1 10 10010001 11000101 1111111111111111 00000 0000000", " ", "") {
		if i%8 == 0 {
			packed = append(packed, 0)
		}
		packed[i/8] |= byte(bit-'0') << (i % 8)
	}
	if got, err := unpack(packed); got != strings.Repeat("a", 1+3+65535) || err != nil {
		t.Errorf("got %d bytes, and %v", len(got), err)
	}
}

func TestDeflateWithoutItsLongestMatchIsTheSame(t *testing.T) {
	for _, want := range []string{"", "a rose is a rose is a rose", digests("c", 4000)} {
		for _, level := range []int{flate.NoCompression, flate.HuffmanOnly, flate.BestCompression} {
			var packed bytes.Buffer
			w, _ := flate.NewWriter(&packed, level)
			_, _ = io.WriteString(w, want) // Close reports it
			fixture.Must(t, w.Close())
			if got, err := unpack(packed.Bytes()); got != want || err != nil {
				t.Errorf("level %d: got %d bytes of %d, and %v", level, len(got), len(want), err)
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	packed, _ := os.ReadFile("testdata/far.bin")
	f.Add(packed)
	f.Add([]byte("\x01\x01\x00\xfe\xffa"))
	f.Fuzz(func(_ *testing.T, packed []byte) { _, _ = unpack(packed) })
}
