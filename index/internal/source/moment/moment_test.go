package moment

import (
	"fmt"
	"testing"
	"time"

	"github.com/espalier/espalier/internal/fixture"
)

func FuzzRead(f *testing.F) {
	exif := fixture.Exif{Camera: "One", Taken: "2024:08:15 10:00:00", Zone: "+02:00", LivePhoto: "A-B-C-D"}
	f.Add(fixture.Shot(fixture.Image(1, 8, 8), 50, exif))
	f.Add(fixture.Raw(fixture.Image(1, 8, 8), exif))
	f.Add(fixture.Clip(exif.Taken, 3, "content.identifier", "A-B-C-D", "creationdate", "2024-08-15T10:00:00+0200"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m := Read(data)
		if SameTime(m, Moment{}) || SameTime(Moment{}, m) || SameLivePhoto(m, Moment{}) {
			t.Errorf("%+v agrees with a file that says nothing", m)
		}
	})
}

// The values are ExifTool's.
func TestAnIPhonesPhotoIsReadFromItsFile(t *testing.T) {
	m := OfFile(fixture.Shared(t, "images/formats/heic/IMG_5195.HEIC"))
	got := fmt.Sprint(m.clock.Format(time.DateTime), " ", m.instant.Format(time.TimeOnly), " ", m.Subsecond, " ", m.identifier)
	if want := "2021-04-11 15:47:53 20:47:53 054 570F1469-09C7-4E50-9875-05F21D5BD166"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSubsecondsKeepTheirLeadingZeros(t *testing.T) {
	for _, digits := range []string{"05", "5", "005"} {
		shot := fixture.Shot(fixture.Image(1, 8, 8), 50, fixture.Exif{Taken: "2024:08:15 10:00:00", Subsecond: digits})
		if got := Read(shot).Subsecond; got != digits {
			t.Errorf("got %q, want %q", got, digits)
		}
	}
}
