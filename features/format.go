package features

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Kind is the broad sort of a picture.
type Kind string

// The kinds. A Page is one of several in a file.
const (
	Photo   Kind = "photo"
	Graphic Kind = "graphic"
	Page    Kind = "page"
	Raw     Kind = "raw"
	Video   Kind = "video"
)

var extensions = map[Kind][]string{
	Photo:   strings.Fields("jpg jpeg jpe jfif webp tif tiff btf heic heif hif avif jxl jp2"),
	Graphic: strings.Fields("png apng gif bmp dib svg psd ppm pgm pbm"),
	Raw:     strings.Fields("cr2 cr3 crw nef nrw arw sr2 srf dng raf orf rw2 rwl pef srw 3fr erf kdc mrw iiq"),
	Video:   strings.Fields("mp4 m4v mov 3gp 3g2 webm mkv avi mpg mpeg mts m2ts m2t wmv flv ogv"),
}

var kindOfExtension = func() map[string]Kind {
	kinds := map[string]Kind{}
	for kind, list := range extensions {
		for _, extension := range list {
			kinds["."+extension] = kind
		}
	}
	return kinds
}()

// KindOfName returns the kind that a file's extension suggests, or "".
func KindOfName(name string) Kind { return kindOfExtension[strings.ToLower(path.Ext(name))] }

// signatures are tried in order. A "?" stands for any byte.
var signatures = [][2]string{
	{"\xff\xd8\xff", "jpeg"}, {"\x89PNG", "png"}, {"GIF8", "gif"}, {"RIFF????WEBP", "webp"}, {"BM????\x00\x00", "bmp"},
	{"II*\x00????CR", "raw"}, {"IIRO", "raw"}, {"IIRS", "raw"}, {"MMOR", "raw"}, {"IIU\x00", "raw"}, {"FUJIFILM", "raw"},
	{"????ftypcrx", "raw"}, {"\x00MRM", "raw"}, {"II????HEAPCCDR", "raw"},
	{"II*\x00", "tiff"}, {"MM\x00*", "tiff"}, {"II+\x00", "tiff"}, {"MM\x00+", "tiff"},
	{"\xff\x0a", "jxl"}, {"????JXL ", "jxl"}, {"????jP  ", "jp2"}, {"8BPS", "psd"},
	{"P6\n", "ppm"}, {"P5\n", "pgm"}, {"P4\n", "pbm"},
	{"????ftypavi", "avif"}, {"????ftyphei", "heic"}, {"????ftyphev", "heic"}, {"????ftypmif1", "heic"}, {"????ftypmsf1", "heic"},
	{"????ftypqt", "mov"}, {"????moov", "mov"}, {"????mdat", "mov"}, {"????wide", "mov"}, {"????ftyp3g", "3gp"},
	{"????ftyp", "mp4"},
	{"\x1a\x45\xdf\xa3", "webm"}, {"RIFF????AVI ", "avi"}, {"\x00\x00\x01\xba", "mpg"}, {"????G@\x00", "mts"},
	{"G@\x11", "mts"}, {"G@\x00", "mts"}, {"????G@\x11", "mts"}, {"\x00\x00\x01\xb3", "mpg"},
	{"\x00???free", "mov"}, {"\x00???skip", "mov"}, {"\x00???pnot", "mov"},
	{"\x30\x26\xb2\x75", "wmv"}, {"FLV\x01", "flv"}, {"OggS", "ogv"},
}

var svgStart = regexp.MustCompile(`(?s)^\x{feff}?\s*(<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE\s+svg[^\[>]*(\[.*?\])?\s*>\s*)*<(\w+:)?svg[\s>]`)

// isTransportStream finds MPEG's packets, whichever comes first. Each starts with a sync
// byte, before which Blu-ray and AVCHD put a time of four bytes.
func isTransportStream(head []byte) bool {
	const (
		syncByte   = 0x47
		packetSize = 188
		enough     = 8 // packets, that chance does not line up
	)
	for _, prefix := range []int{0, 4} {
		packets := 0
		for at := prefix; at < len(head) && head[at] == syncByte; at += prefix + packetSize {
			packets++
		}
		if packets >= enough {
			return true
		}
	}
	return false
}

// SniffBytes is how much of a file's start Sniff can use.
const SniffBytes = 8192

// Sniff names a file's format from its first bytes, and gives its kind. Both are
// empty if it is no picture or video.
func Sniff(head []byte) (format string, kind Kind) {
	head = head[:min(len(head), SniffBytes)]
	for _, s := range signatures {
		if len(head) >= len(s[0]) &&
			slices.EqualFunc([]byte(s[0]), head[:len(s[0])], func(want, got byte) bool { return want == '?' || want == got }) {
			format = s[1]
			break
		}
	}
	switch {
	case format == "raw":
		return format, Raw
	case format == "heic" && bytes.Contains(head[:min(len(head), 40)], []byte("avif")):
		format = "avif"
	case format == "" && isTransportStream(head):
		format = "mts"
	case format == "" && bytes.Contains(head, []byte("svg")) && svgStart.Match(head):
		format = "svg"
	}
	return format, kindOfExtension["."+format]
}
