package embedded

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/espalier/espalier/internal/bigendian"
)

// The markers of JPEG that matter here.
const (
	markerApp1  = 0xe1
	markerApp13 = 0xed
	markerStart = 0xd8
	markerEnd   = 0xd9
	markerScan  = 0xda
	markerFirst = 0xc0 // lower codes start no segment
)

// segments yields the segments that come before a JPEG's pixels. Like libjpeg, it passes
// over stray bytes between them.
func segments(data []byte) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		for {
			at := bytes.IndexByte(data, 0xff)
			if at < 0 || at+1 == len(data) {
				return
			}
			data = data[at+1:]
			marker := data[0]
			if marker == markerScan || marker == markerEnd {
				return
			}
			if marker == 0xff || marker == markerStart || marker < markerFirst {
				continue
			}
			c := bigendian.Cursor{Rest: data[1:]}
			length := max(c.Number(2), 2) // it counts itself
			if !yield(marker, c.Bytes(length-2)) {
				return
			}
			data = c.Rest
		}
	}
}

// An extension is a piece of the XMP that did not fit in one segment.
type extension struct {
	offset uint64
	data   []byte
}

// readJPEG joins each kind of block, since one over 64 KiB takes several segments.
func (b *Blocks) readJPEG(data []byte) {
	var exif, resources []byte
	var extensions []extension
	for marker, body := range segments(data) {
		if marker != markerApp1 && marker != markerApp13 {
			continue
		}
		name, rest, _ := bytes.Cut(body, []byte{0})
		switch string(name) {
		case "Exif":
			if exif == nil {
				exif = bigendian.From(rest, 1)
			} else {
				exif = append(exif, bigendian.From(rest, 1)...) // a segment has no spare capacity, so this copies
			}
		case "http://ns.adobe.com/xap/1.0/":
			b.XMP = append(b.XMP, rest)
		case "http://ns.adobe.com/xmp/extension/":
			const digestAndLength = 32 + 4
			c := bigendian.Cursor{Rest: bigendian.From(rest, digestAndLength)}
			offset := c.Number(4)
			extensions = append(extensions, extension{offset, c.Rest})
		case "Photoshop 3.0":
			resources = append(resources, rest...)
		}
	}
	b.addEXIF(exif)
	b.readResources(resources)
	slices.SortStableFunc(extensions, func(x, y extension) int { return cmp.Compare(x.offset, y.offset) })
	var extended []byte
	for _, e := range extensions {
		extended = append(extended, e.data...)
	}
	// Phones keep whole depth maps here, which hold no words and are no cause for a warning.
	if extended != nil && len(extended) <= MaxBlock {
		b.XMP = append(b.XMP, extended)
	}
}
