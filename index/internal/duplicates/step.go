package duplicates

import "encoding/binary"

// losslessStep is the step of a file that only rounds to whole levels.
const losslessStep = 1

// StepOf returns how coarsely a file stores the broad changes of its brightness, in
// levels, or 0 if its format does not say.
func StepOf(format string, data []byte) float32 {
	switch {
	case isLossless(format):
		return losslessStep
	case format == "jpeg":
		return jpegStep(data)
	}
	return 0
}

func isLossless(format string) bool { return format == "png" || format == "bmp" || format == "tiff" }

// jpegStep is the mean of the lowest frequencies in a JPEG's first table of
// quantisation, which encoders use for brightness. Each segment before it is a
// marker of two bytes, and a length that counts itself.
func jpegStep(data []byte) float32 {
	const (
		markerBytes = 2
		tableMarker = 0xdb
		tableAt     = 5  // after the marker, the length, and a byte that is 0 for table 0 in 8 bits
		frequencies = 21 // the six lowest diagonals, which outlast smoothing
	)
	for at := markerBytes; at+tableAt+frequencies <= len(data) && data[at] == 0xff; {
		if data[at+1] == tableMarker && data[at+tableAt-1] == 0 {
			var sum float32
			for _, step := range data[at+tableAt:][:frequencies] {
				sum += float32(step)
			}
			return sum / frequencies
		}
		at += markerBytes + int(binary.BigEndian.Uint16(data[at+markerBytes:]))
	}
	return 0
}
