package duplicates

import (
	"image/color"
	"image/png"
	"io"
	"os"
	"regexp"

	"golang.org/x/image/tiff"

	"github.com/espalier/espalier/internal/bmff"
)

// Extras are what a file holds that a comparison of pictures does not see.
type Extras struct {
	Clip bool // it is a motion photo, with a video inside
	Deep bool // it has, or may have, more than 8 bits a sample
}

// ReadExtras looks at the headers of a picture's file.
func ReadExtras(location, format string) (Extras, error) {
	file, err := os.Open(location)
	if err != nil {
		return Extras{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Extras{}, err
	}
	return extrasOf(io.NewSectionReader(file, 0, info.Size()), format)
}

func extrasOf(file *io.SectionReader, format string) (extras Extras, err error) {
	switch format {
	case "jpeg":
		extras.Clip, err = hasAppendedClip(file)
	case "heic", "avif":
		extras.Clip, err = hasClipBox(file)
	case "png":
		config, unknown := png.DecodeConfig(file)
		extras.Deep = unknown != nil || isDeep(config.ColorModel)
	case "tiff":
		config, unknown := tiff.DecodeConfig(file) // which refuses floats and CMYK
		extras.Deep = unknown != nil || isDeep(config.ColorModel)
	}
	return extras, err
}

func isDeep(model color.Model) bool {
	return model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model
}

// hasAppendedClip reports a JPEG file with an MP4 file after it. Makers announce that
// in several ways or in none, so the clip itself is sought, unless nothing follows the picture.
func hasAppendedClip(file *io.SectionReader) (bool, error) {
	const endOfImage = "\xff\xd9"
	end := make([]byte, len(endOfImage))
	if _, err := file.ReadAt(end, file.Size()-int64(len(end))); err != nil || string(end) == endOfImage {
		return false, err
	}
	data, err := io.ReadAll(file)
	return clipStart.Match(data), err
}

// clipStart is the first box of an MP4 file: a small size, and its type.
var clipStart = regexp.MustCompile(`\x00\x00\x00[\x08-\x7f]ftyp`)

// hasClipBox reports a HEIF file with a video among its outermost boxes.
func hasClipBox(file io.Reader) (bool, error) {
	data, err := io.ReadAll(file)
	return bmff.Find(data, "mpvd") != nil || bmff.Find(data, "moov") != nil, err
}
