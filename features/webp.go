package features

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/draw"
	"slices"

	"golang.org/x/image/webp"

	"github.com/espalier/espalier/internal/embedded"
)

// decodeWebP decodes a still, or the first frame of an animation, which neither Go's
// decoder nor FFmpeg before version 9 reads. The layout is that of RFC 9649.
func decodeWebP(data []byte, canvas image.Point) (image.Image, error) {
	const frameHeader = 16 // its left, top, width, height and duration in three bytes each, and flags
	for name, frame := range embedded.Chunks(data, "webp") {
		if name != "ANMF" || len(frame) < frameHeader {
			continue
		}
		corner := image.Pt(2*uint24(frame), 2*uint24(frame[3:]))
		area := image.Rectangle{corner, corner.Add(image.Pt(1+uint24(frame[6:]), 1+uint24(frame[9:])))}
		if !area.In(image.Rectangle{Max: canvas}) {
			return nil, errors.New("its first frame lies outside it")
		}
		img, err := decodeStillWebP(stillWebP(frame[6:12], frame[frameHeader:]))
		if err != nil || area.Size() == canvas {
			return img, err
		}
		whole := image.NewRGBA(image.Rectangle{Max: canvas})
		draw.Draw(whole, area, img, image.Point{}, draw.Src)
		return whole, nil
	}
	return decodeStillWebP(data)
}

func uint24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

// stillWebP makes a file of a frame's chunks. Size is its width and height, as stored.
func stillWebP(size, frame []byte) []byte {
	const hasAlpha = 0x10
	var flags byte
	if bytes.HasPrefix(frame, []byte("ALPH")) {
		flags = hasAlpha
	}
	body := slices.Concat([]byte("WEBPVP8X\x0a\x00\x00\x00"), []byte{flags, 0, 0, 0}, size, frame)
	return slices.Concat([]byte("RIFF"), binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body)
}

func decodeStillWebP(data []byte) (image.Image, error) {
	img, err := webp.Decode(bytes.NewReader(data))
	if err == nil {
		toFullRange(img)
	}
	return img, err
}

// toFullRange stretches a lossy WebP's samples, which have video's range of 16 to
// 235 (RFC 6386), to the 0 to 255 that image.YCbCr stands for.
func toFullRange(img image.Image) {
	planes, ok := img.(*image.YCbCr)
	if withAlpha, alpha := img.(*image.NYCbCrA); alpha {
		planes = &withAlpha.YCbCr
	} else if !ok {
		return
	}
	for i, y := range planes.Y {
		planes.Y[i] = byte(min(max(((int(y)-16)*255+109)/219, 0), 255))
	}
	for _, plane := range [][]byte{planes.Cb, planes.Cr} {
		for i, c := range plane {
			plane[i] = byte(min(max((int(c)*255-128*31+112)/224, 0), 255))
		}
	}
}
