package blockfile

import (
	"bytes"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/espalier/espalier/internal/fixture"
)

func encode(numbers []uint32, blobs [][]byte) []byte {
	var buf bytes.Buffer
	w := NewWriter(&buf, "test", 7)
	PutColumn(w, "n", numbers)
	if blobs != nil {
		PutBlobs(w, "b", len(blobs), func(i int) []byte { return blobs[i] })
	}
	if err := w.Close(); err != nil {
		panic(err)
	}
	return buf.Bytes()
}

func decode(data []byte) (numbers []uint32, blobs [][]byte, err error) {
	f := &File{path: "memory"}
	err = Guard(func() error {
		if err := f.parse(data, "test"); err != nil {
			return err
		}
		numbers = ColumnOf[uint32](f, "n").All()
		for b, i := BlobsOf(f, "b"), 0; i < b.Len(); i++ {
			blobs = append(blobs, b.At(i))
		}
		return f.Verify()
	})
	return numbers, blobs, err
}

func TestEveryByteOfATinyFile(t *testing.T) {
	sum := func(s string) string { return string(le.AppendUint32(nil, crc32.Checksum([]byte(s), castagnoli))) }
	body := "test    \x07\x00\x00\x00" + string(make([]byte, 52)) + "\x01\x02\x00\x00"
	tail := "\x01n" + "\x40\x00\x00\x00\x00\x00\x00\x00" + "\x04\x00\x00\x00\x00\x00\x00\x00" +
		"\x44\x00\x00\x00\x00\x00\x00\x00" + "\x12\x00\x00\x00"
	if got, want := string(encode([]uint32{0x201}, nil)), body+sum(body)+tail+sum(tail); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestWhatIsWrittenReadsBackAndAnyFlippedBitIsNoticed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := slices.Repeat(rapid.SliceOf(rapid.Uint32()).Draw(t, "numbers"), rapid.IntRange(1, 900).Draw(t, "times"))
		blobs := rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(t, "blobs")
		data := encode(numbers, blobs)
		gotNumbers, gotBlobs, err := decode(data)
		if err != nil || !slices.Equal(gotNumbers, numbers) || !slices.EqualFunc(gotBlobs, blobs, bytes.Equal) {
			t.Fatalf("read back differently: %v", err)
		}
		data[rapid.IntRange(0, len(data)-1).Draw(t, "byte")] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		if _, _, err := decode(data); !errors.Is(err, ErrDamaged) {
			t.Fatalf("got %v, want damage", err)
		}
	})
}

func TestOpenRefusesOtherFiles(t *testing.T) {
	good := encode([]uint32{1}, nil)
	for name, tc := range map[string]struct {
		data  []byte
		magic string
	}{
		"empty":        {nil, "test"},
		"cut short":    {good[:len(good)-1], "test"},
		"another kind": {good, "other"},
	} {
		path := filepath.Join(t.TempDir(), "f")
		if err := os.WriteFile(path, tc.data, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path, tc.magic); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v, want damage", name, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(encode([]uint32{1, 2}, [][]byte{{3}, nil}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) < headerSize+trailerSize {
			return
		}
		if _, _, err := decode(slices.Clone(data)); err != nil && !errors.Is(err, ErrDamaged) {
			t.Fatal(err)
		}
	})
}
