package index

import "testing"

func TestAScreenshotIsKeptBeforeItsLargerJPEG(t *testing.T) {
	screen := receipt(600, 400, "1234")
	lossless := plainPNG(screen)
	lossy := plainJPEG(screen, 90)
	same(t, len(lossless) < len(lossy), true)
	b := newBed(t).put(map[string][]byte{"a.jpg": lossy, "b.png": lossless})
	b.wantStacks("b.png a.jpg")
	same(t, b.spares(), "a.jpg")
}
