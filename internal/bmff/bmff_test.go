package bmff

import (
	"slices"
	"testing"
)

var sequences = map[string][]string{
	"\x00\x00\x00\x09ftypa\x00\x00\x00\x08free":                     {"ftyp=a", "free="},
	"\x00\x00\x00\x00mdatto the end":                                {"mdat=to the end"},
	"\x00\x00\x00\x01mdat\x00\x00\x00\x00\x00\x00\x00\x11ab":        {"mdat=a"},
	"\x00\x00\x00\x01mdat\xff\xff\xff\xff\xff\xff\xff\xffcut short": {"mdat=cut short"},
	"\x00\x00\x00\x19uuidJpgTiffExif->JP2a":                         {"JpgTiffExif->JP2=a"},
	"\x00\x00\x00\x07tiny\x00\x00\x00\x08free":                      nil,
	"\x00\x00\x00\x08moo":                                           nil,
}

func TestEachFormOfHeader(t *testing.T) {
	for data, want := range sequences {
		var got []string
		for name, body := range Boxes([]byte(data)) {
			got = append(got, name+"="+string(body))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", data, got, want)
		}
	}
}

func FuzzBoxes(f *testing.F) {
	for data := range sequences {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const leastHeader = 8
		covered := 0
		for _, body := range Boxes(data) {
			covered += leastHeader + len(body)
			if covered > len(data) {
				t.Fatal("boxes overlap")
			}
		}
	})
}
