package duplicates

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

const (
	stillHEIF  = "\x00\x00\x00\x10ftypheic\x00\x00\x00\x00" + "\x00\x00\x00\x01mdat\x00\x00\x00\x00\x00\x00\x00\x18mpvdmoov"
	motionHEIF = stillHEIF + "\x00\x00\x00\x10mpvdthe clip"
)

func TestAHEIFFileHasAClipOnlyInABoxOfItsOwn(t *testing.T) {
	for file, want := range map[string]bool{stillHEIF: false, motionHEIF: true} {
		got, err := extrasOf(io.NewSectionReader(strings.NewReader(file), 0, int64(len(file))), "heic")
		if err != nil || got.Clip != want {
			t.Errorf("%q: got %+v, %v", file, got, err)
		}
	}
}

func FuzzExtras(f *testing.F) {
	f.Add([]byte(motionHEIF))
	f.Add(fixture.JPEG(1))
	f.Add(fixture.Pages(1))
	f.Fuzz(func(_ *testing.T, data []byte) {
		for _, format := range []string{"jpeg", "heic", "png", "tiff"} {
			_, _ = extrasOf(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), format)
		}
	})
}
