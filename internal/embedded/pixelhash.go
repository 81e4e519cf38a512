package embedded

import (
	"bytes"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/internal/tiffdir"
)

const (
	markerRestart = 0xd0 // the first of eight, which markerStart follows
	markerComment = 0xfe
	markerBytes   = 2
)

// PixelHash is the same for JPEG files that differ only in their EXIF, XMP, IPTC and
// comments, or in what follows the picture, and are the same way up. They decode alike.
func PixelHash(data []byte) xxh3.Uint128 {
	hash := xxh3.NewSeed(uint64(Find(data, "jpeg").Image.Int(tiffdir.Orientation)))
	inScans := false
	for len(data) > 0 {
		marker, start, end := nextSegment(data)
		inScans = inScans || marker == markerScan
		// Among the scans even a comment counts, as it ends the data before it.
		isTags := !inScans && (marker == markerApp1 || marker == markerApp13 || marker == markerComment)
		counted := data[:end]
		if isTags {
			counted = data[:start]
		}
		_, _ = hash.Write(counted) // which never fails
		if marker == markerEnd {
			break
		}
		data = data[end:]
	}
	return hash.Sum128()
}

// nextSegment finds the next segment, or the marker at the picture's end. If there is
// none, or it is cut short, the marker is 0 and the segment is empty, at the end of the data.
func nextSegment(data []byte) (marker byte, start, end int) {
	for ; ; start++ {
		distance := bytes.IndexByte(data[start:], 0xff)
		start += distance
		if distance < 0 || start+markerBytes > len(data) {
			break
		}
		marker = data[start+1]
		body := data[start+markerBytes:]
		if marker == markerEnd {
			return marker, start, start + markerBytes
		}
		if hasNoLength := marker <= 1 || marker == 0xff || marker >= markerRestart && marker <= markerStart; hasNoLength {
			continue
		}
		const lengthBytes = 2 // which the length counts
		if len(body) < lengthBytes {
			break
		}
		length := int(binary.BigEndian.Uint16(body))
		if length < lengthBytes || length > len(body) {
			break
		}
		return marker, start, start + markerBytes + length
	}
	return 0, len(data), len(data)
}
