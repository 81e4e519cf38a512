package jpeg

import (
	"bytes"
	"image"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/disintegration/imaging"

	"github.com/espalier/espalier/features/internal/raster"
	"github.com/espalier/espalier/internal/fixture"
)

func meanDifference(a, b *image.NRGBA) (mean float64) {
	for i, p := range a.Pix {
		mean += math.Abs(float64(p)-float64(b.Pix[i])) / float64(len(a.Pix))
	}
	return mean
}

func TestEveryKindMatchesTheStandardDecoderAtEveryScale(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(fixture.Shared(t, "images/formats"), "jpeg-*", "video-*"))
	var d Decoder
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		want, err := imaging.Decode(bytes.NewReader(data))
		fixture.Must(t, err)
		for _, size := range []int{8, 4, 2, 1} {
			fixture.Must(t, d.Open(data))
			planes, whole, err := d.Decode(size)
			fixture.Must(t, err)
			// Compared at a size that subsampled colour still fills.
			w, h := d.Width*size/32, d.Height*size/32
			if diff := meanDifference(planes.Image(w, h), raster.Split(want, 1<<20).Image(w, h)); !whole || diff > 1+4/float64(size) {
				t.Errorf("%s at %d/8: off by %.2f, whole %v", filepath.Base(path), size, diff, whole)
			}
		}
	}
	if len(paths) < 25 {
		t.Errorf("only %d files", len(paths))
	}
}

func TestFullScaleBrightnessIsWithinRounding(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(fixture.Shared(t, "images/formats"), "jpeg-progressive", "*q50.4*"))
	for _, path := range append(paths, fixture.Shared(t, "images/corel1k/africa/1.jpg")) {
		data, _ := os.ReadFile(path)
		img, _ := imaging.Decode(bytes.NewReader(data))
		var d Decoder
		fixture.Must(t, d.Open(data))
		planes, _, _ := d.Decode(8)
		for i, want := 0, img.(*image.YCbCr); i < d.Width*d.Height; i++ {
			if diff := int(planes.Planes[0].Pix[i/d.Width*planes.Planes[0].Stride+i%d.Width]) - int(want.Y[want.YOffset(i%d.Width, i/d.Width)]); diff*diff > 4 {
				t.Fatalf("%s: pixel %d is off by %d", path, i, diff)
			}
		}
	}
}

func TestAFileCutShortGivesWhatIsThere(t *testing.T) {
	data := fixture.JPEG(1)
	decode := func(data []byte) ([]byte, bool) {
		var d Decoder
		fixture.Must(t, d.Open(data))
		planes, whole, err := d.Decode(8)
		fixture.Must(t, err)
		return planes.Planes[0].Pix, whole
	}
	full, _ := decode(data)
	if got, whole := decode(data[:len(data)-2]); !whole || !bytes.Equal(got, full) {
		t.Error("a missing end marker changed the picture")
	}
	if got, whole := decode(data[:len(data)-200]); whole || !bytes.Equal(got[:64*16], full[:64*16]) || got[len(got)-1] != 128 {
		t.Error("the top should be there, and the bottom grey")
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(fixture.JPEG(1), uint8(0))
	for _, name := range []string{"jpeg-progressive/video-001.q50.420.progressive.jpeg", "jpeg-subsampling/video-001.restart2.jpeg"} {
		if data, err := os.ReadFile(filepath.Join(fixture.Root(f), "../shared/data/images/formats", name)); err == nil {
			f.Add(data, uint8(3))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, scale uint8) {
		var d Decoder
		if d.Open(data) != nil || d.Memory(8) > 4<<20 {
			return
		}
		if planes, _, err := d.Decode(1 << (scale % 4)); err == nil && len(planes.Image(5, 3).Pix) != 60 {
			t.Fatal("wrong size")
		}
	})
}
