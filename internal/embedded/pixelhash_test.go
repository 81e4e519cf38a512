package embedded

import (
	"strings"
	"testing"
)

const (
	hashedStart = "\xff\xd8"
	// The table holds what looks like the picture's end, and the scan a stuffed byte and a restart.
	hashedBody = "\xff\xdb\x00\x06\xff\xd9ab" + "\xff\xda\x00\x02" + "one\xff\x00\xff\xd0two" + "\xff\xd9"
)

func exifTurned(orientation string) string {
	return "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01" +
		"\x01\x12\x00\x03\x00\x00\x00\x01\x00" + orientation + "\x00\x00\x00\x00\x00\x00"
}

func TestPixelHashMindsAllButTags(t *testing.T) {
	plain := PixelHash([]byte(hashedStart + hashedBody))
	for _, c := range []struct {
		name, rest string
		same       bool
	}{
		{"a comment", "\xff\xfe\x00\x04hi" + hashedBody, true},
		{"a thumbnail among the tags", "\xff\xed\x00\x06\xff\xd8\xff\xd9" + hashedBody, true},
		{"EXIF with no orientation", exifTurned("\x00") + hashedBody, true},
		{"a clip after it", hashedBody + "ftyp", true},
		{"turned", exifTurned("\x06") + hashedBody, false},
		{"a colour profile", "\xff\xe2\x00\x04hi" + hashedBody, false},
		{"another table", strings.Replace(hashedBody, "ab", "ac", 1), false},
		{"another last pixel", strings.Replace(hashedBody, "two", "twp", 1), false},
		{"a comment that cuts the scan", strings.Replace(hashedBody, "two", "t\xff\xfe\x00\x02wo", 1), false},
		{"cut short", hashedBody[:len(hashedBody)-3], false},
	} {
		if same := PixelHash([]byte(hashedStart+c.rest)) == plain; same != c.same {
			t.Errorf("%s: the same hash is %v, want %v", c.name, same, c.same)
		}
	}
}

func FuzzPixelHash(f *testing.F) {
	f.Add([]byte(hashedStart + exifTurned("\x06") + hashedBody))
	f.Add([]byte("\xff\xd8\xff\xe1\x00"))
	f.Fuzz(func(_ *testing.T, data []byte) { PixelHash(data) })
}
