package moment

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/espalier/espalier/internal/bigendian"
	"github.com/espalier/espalier/internal/embedded"
)

func ofStill(data []byte, format string) Moment {
	blocks := embedded.Declared(data, format)
	if format == "raw" && blocks.Times() == (embedded.Times{}) {
		blocks = embedded.Declared(firstPreview(data), "jpeg")
	}
	times := blocks.Times()
	m := Moment{
		Subsecond:  times.Subsecond,
		clock:      cmp.Or(clockOf(times.Original), clockOf(times.Digitized), clockOf(times.Edited)),
		identifier: appleIdentifier(blocks),
	}
	m.instant = inZone(m.clock, times.Zone)
	return m
}

// firstPreview returns the JPEG near a RAW file's start, in which Fujifilm keeps the EXIF.
func firstPreview(data []byte) []byte {
	const reach = 128 << 10
	start := bytes.Index(data[:min(len(data), reach)], []byte("\xff\xd8\xff"))
	if start < 0 {
		return nil
	}
	return data[start:]
}

// inZone returns the instant of a clock in a zone such as "+02:00", or zero if either is unknown.
func inZone(clock time.Time, offset string) time.Time {
	zone, err := time.Parse("Z0700", strings.ReplaceAll(offset, ":", ""))
	if err != nil || clock.IsZero() {
		return time.Time{}
	}
	_, seconds := zone.Zone()
	return clock.Add(-time.Duration(seconds) * time.Second)
}

// appleIdentifier finds tag 17 of Apple's maker note. The note is a header, then
// a big-endian TIFF directory whose offsets count from the start of the header.
func appleIdentifier(blocks *embedded.Blocks) string {
	const (
		makerNoteTag  = 0x927c
		header        = "Apple iOS\x00\x00\x01MM"
		identifierTag = 17
	)
	note := blocks.Photo.Bytes(makerNoteTag)
	directory, isApples := bytes.CutPrefix(note, []byte(header))
	if !isApples {
		return ""
	}
	c := bigendian.Cursor{Rest: directory}
	for count := c.Number(2); count > 0 && !c.Short; count-- {
		tag := c.Number(2)
		c.Number(2) // its type
		length := c.Number(4)
		value := bigendian.Cursor{Rest: bigendian.From(note, c.Number(4))}
		if tag == identifierTag {
			return shortText(value.Bytes(length))
		}
	}
	return ""
}
