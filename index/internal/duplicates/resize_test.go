package duplicates

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/disintegration/imaging"
)

func TestResizeGivesTheLibrarysPixels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		whole := image.NewGray(image.Rect(0, 0, 64, 64))
		for i := range whole.Pix {
			whole.Pix[i] = byte(random.IntN(256))
		}
		from := image.Pt(1+random.IntN(60), 1+random.IntN(60))
		img := whole.SubImage(image.Rectangle{Max: from}).(*image.Gray)
		size := image.Pt(1+random.IntN(from.X+2), 1+random.IntN(from.Y+2))
		if trial%3 == 0 { // which gives many exact halves
			size = divide(from, 2)
		}
		for _, filter := range []imaging.ResampleFilter{imaging.Linear, imaging.CatmullRom} {
			got := resize(img, size, filter)
			want := imaging.Resize(img, size.X, size.Y, filter)
			for i := range size.X * size.Y {
				x := i % size.X
				y := i / size.X
				if got.GrayAt(x, y).Y != want.NRGBAAt(x, y).R {
					t.Fatalf("%v to %v: pixel %d, %d is %v, want %v", from, size, x, y, got.At(x, y), want.At(x, y))
				}
			}
		}
	}
}
