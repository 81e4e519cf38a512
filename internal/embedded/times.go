package embedded

import (
	"bytes"
)

// The tags of EXIF that say when a picture was shot.
const (
	tagDateTime           = 0x0132
	tagDateTimeOriginal   = 0x9003
	tagDateTimeDigitized  = 0x9004
	tagOffsetTimeOriginal = 0x9011
	tagSubSecTimeOriginal = 0x9291
)

// Times has EXIF's times as they are written, for package date to read.
type Times struct {
	Original, Digitized, Edited string
	// Zone and Subsecond are those of Original.
	Zone, Subsecond string
}

// Times returns the times that a file's EXIF has. They are ASCII by the standard.
func (b *Blocks) Times() Times {
	text := func(field []byte) string {
		field, _, _ = bytes.Cut(bytes.TrimLeft(field, "\x00"), []byte{0})
		return string(bytes.TrimSpace(field))
	}
	return Times{
		Original:  text(b.Photo.Bytes(tagDateTimeOriginal)),
		Digitized: text(b.Photo.Bytes(tagDateTimeDigitized)),
		Edited:    text(b.Image.Bytes(tagDateTime)),
		Zone:      text(b.Photo.Bytes(tagOffsetTimeOriginal)),
		Subsecond: text(b.Photo.Bytes(tagSubSecTimeOriginal)),
	}
}
