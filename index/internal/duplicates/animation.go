package duplicates

import "bytes"

// IsAnimated reports a file that has more frames than the first, which is all that is indexed.
func IsAnimated(format string, data []byte) bool {
	switch format {
	case "gif":
		return gifFrames(data) > 1
	case "png":
		header, _, _ := bytes.Cut(data, []byte("IDAT"))
		return bytes.Contains(header, []byte("acTL"))
	case "webp":
		const (
			flagsAt       = 20
			animationFlag = 2
		)
		return len(data) > flagsAt && string(data[12:16]) == "VP8X" && data[flagsAt]&animationFlag != 0
	case "avif":
		return bytes.Contains(data[:min(len(data), 64)], []byte("avis"))
	}
	return false
}

// gifFrames counts the images of a GIF by walking its blocks, without decoding any.
func gifFrames(data []byte) (frames int) {
	const (
		screenBytes     = 13
		screenFlagsAt   = 10
		descriptorBytes = 10
	)
	// paletteBytes is the size of the palette that a byte of flags announces.
	paletteBytes := func(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }
	if len(data) < screenBytes {
		return 0
	}
	for at := screenBytes + paletteBytes(data[screenFlagsAt]); at+descriptorBytes < len(data); at++ {
		switch data[at] {
		case '!': // an extension, and its label
			at += 2
		case ',': // an image, its palette, and the size of its codes
			frames++
			at += descriptorBytes + paletteBytes(data[at+descriptorBytes-1]) + 1
		default:
			return frames
		}
		for at < len(data) && data[at] != 0 { // pieces of data, each after its length
			at += 1 + int(data[at])
		}
	}
	return frames
}
