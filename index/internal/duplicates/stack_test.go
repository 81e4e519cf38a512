package duplicates

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/gif"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/espalier/espalier/features/descriptor"
	"github.com/espalier/espalier/internal/fixture"
)

// A crowd is pictures with one fingerprint and one thumbnail, which counts what is read of it.
type crowd struct {
	thumb             []byte
	allSame           bool
	thumbs, originals atomic.Int64
}

func (*crowd) Fingerprint(int) *descriptor.Fingerprint { return &descriptor.Fingerprint{Contrast: 50} }
func (*crowd) Taken(int) string                        { return "" }
func (*crowd) Prepare(context.Context, []int) error    { return nil }

func (c *crowd) Thumb(int) []byte {
	c.thumbs.Add(1)
	return c.thumb
}

func (c *crowd) Original(_ context.Context, i int) (Original, error) {
	c.originals.Add(1)
	if c.allSame {
		i = 0
	}
	img := image.NewGray(image.Rect(0, 0, 16, 16))
	_, _ = rand.NewChaCha8([32]byte{byte(i), byte(i >> 8)}).Read(img.Pix)
	return Original{Luma: img}, nil
}

func TestTheWorkInACrowdIsLinear(t *testing.T) {
	for allSame, wantStacks := range map[bool]int{false: 400, true: 1} {
		c := &crowd{thumb: fixture.Shot(fixture.Image(1, 16, 16), 75, fixture.Exif{}), allSame: allSame}
		pictures := make([]Picture, 400)
		for i := range pictures {
			pictures[i] = Picture{Content: uint64(i), Leader: uint32(i)}
		}
		fixture.Must(t, Find(t.Context(), Job{Collection: c, Pictures: pictures, Progress: func(int64, int64) {}}))
		leaders := map[uint32]bool{}
		for _, p := range pictures {
			leaders[p.Leader] = true
		}
		if len(leaders) != wantStacks {
			t.Errorf("there are %d stacks, not %d", len(leaders), wantStacks)
		}
		thumbs := c.thumbs.Load() / int64(len(pictures))
		originals := c.originals.Load() / int64(len(pictures))
		if thumbs > 2*tables*reach || originals > 2*(1+maxRefusals) {
			t.Errorf("each picture cost %d thumbnails and %d originals", thumbs, originals)
		}
	}
}

func FuzzHeaders(f *testing.F) {
	frame := image.NewPaletted(image.Rect(0, 0, 4, 4), color.Palette{color.Black, color.White})
	var data bytes.Buffer
	fixture.Must(f, gif.EncodeAll(&data, &gif.GIF{Image: []*image.Paletted{frame, frame}, Delay: []int{1, 1}}))
	f.Add(data.Bytes())
	f.Add(fixture.JPEG(1))
	f.Add([]byte("RIFF\x00\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x02"))
	f.Fuzz(func(_ *testing.T, data []byte) {
		for _, format := range []string{"jpeg", "gif", "png", "webp", "avif"} {
			IsAnimated(format, data)
			StepOf(format, data)
		}
	})
}
