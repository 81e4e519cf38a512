package moment

import (
	"bytes"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

func FuzzRead(f *testing.F) {
	exif := fixture.Exif{Camera: "One", Taken: "2024:08:15 10:00:00", Zone: "+02:00", LivePhoto: "A-B-C-D"}
	f.Add(fixture.Shot(fixture.Image(1, 8, 8), 50, exif))
	f.Add(fixture.Raw(fixture.Image(1, 8, 8), exif))
	f.Add(fixture.Clip(exif.Taken, 3, "content.identifier", "A-B-C-D", "creationdate", "2024-08-15T10:00:00+0200"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m := Read(bytes.NewReader(data), int64(len(data)))
		if SameTime(m, Moment{}) || SameTime(Moment{}, m) || SameLivePhoto(m, Moment{}) {
			t.Errorf("%+v agrees with a file that says nothing", m)
		}
	})
}
