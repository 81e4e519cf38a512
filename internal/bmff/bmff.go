// Package bmff walks the boxes of the ISO base media file format (ISO/IEC 14496-12), of
// which MP4, QuickTime, HEIC, AVIF, CR3, JPEG XL and JPEG 2000 are made. A box is
//
//	size  4 bytes, counting the whole box; 0 runs to the end, and 1 puts 8 bytes after the name
//	name  4 bytes; "uuid" puts an id of 16 bytes after the size
//	body  fields, or more boxes
package bmff

import (
	"iter"

	"github.com/espalier/espalier/internal/bigendian"
)

// The sizes that stand for another.
const (
	sizeToEnd   = 0
	sizeFollows = 1
)

// Boxes yields the name and the body of each box in a sequence. A "uuid" box has its
// id for a name, and one that is cut short gives the part that is there.
func Boxes(data []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		c := bigendian.Cursor{Rest: data}
		for {
			remaining := uint64(len(c.Rest))
			size := c.Number(4)
			name := string(c.Bytes(4))
			switch size {
			case sizeToEnd:
				size = remaining
			case sizeFollows:
				size = c.Number(8)
			}
			if name == "uuid" {
				name = string(c.Bytes(16))
			}
			header := remaining - uint64(len(c.Rest))
			if c.Short || size < header || !yield(name, c.Bytes(size-header)) {
				return
			}
		}
	}
}

// Find returns the body of the first box that a path of names leads to, or nil.
func Find(data []byte, path ...string) []byte {
	if len(path) == 0 {
		return data
	}
	for name, body := range Boxes(data) {
		if name == path[0] {
			return Find(body, path[1:]...)
		}
	}
	return nil
}

// Full reads the version and flags that start a full box's body, and returns a cursor on the rest.
func Full(body []byte) (c *bigendian.Cursor, version, flags uint64) {
	c = &bigendian.Cursor{Rest: body}
	version = c.Number(1)
	flags = c.Number(3)
	return c, version, flags
}
