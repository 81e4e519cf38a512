package moment

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bep/imagemeta"
)

const exifTime = "2006:01:02 15:04:05"

var (
	tagFormats = map[string]imagemeta.ImageFormat{
		"jpeg": imagemeta.JPEG, "tiff": imagemeta.TIFF, "raw": imagemeta.TIFF, "webp": imagemeta.WebP,
		"heic": imagemeta.HEIF, "avif": imagemeta.AVIF, "jxl": imagemeta.JXL,
	}
	// timeTags lists the times of a shot, the surest first.
	timeTags    = []string{"DateTimeOriginal", "CreateDate", "DateTimeDigitized"}
	anyExifTime = regexp.MustCompile(`\d{4}:\d\d:\d\d \d\d:\d\d:\d\d`)
)

const (
	zoneTag      = "OffsetTimeOriginal"
	subsecondTag = "SubSecTimeOriginal"
)

func ofStill(file io.ReadSeeker, head []byte, format string) Moment {
	m := Moment{identifier: appleIdentifier(head)}
	tags := readTags(file, format)
	m.Subsecond = tags[subsecondTag]
	var text string
	for _, name := range timeTags {
		text = cmp.Or(text, tags[name])
	}
	if text == "" {
		// CR3, RAF and others wrap their EXIF in ways of their own, but all near the start.
		text = string(anyExifTime.Find(head))
	}
	clock, err := time.Parse(exifTime, text)
	if err != nil || !isSet(clock) {
		return m
	}
	m.clock = clock
	if instant, err := time.Parse(exifTime+"Z07:00", text+tags[zoneTag]); err == nil {
		m.instant = instant
	}
	return m
}

// readTags returns the tags of time that can be read before any damage.
func readTags(file io.ReadSeeker, format string) (tags map[string]string) {
	tags = map[string]string{}
	kind, known := tagFormats[format]
	if !known {
		return tags
	}
	defer func() { _ = recover() }() // the library panics on some damaged files
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: &boundedReader{ReadSeeker: file}, ImageFormat: kind, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Tag == zoneTag || tag.Tag == subsecondTag || slices.Contains(timeTags, tag.Tag)
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			if tag.Value != nil && tags[tag.Tag] == "" {
				tags[tag.Tag] = strings.Trim(fmt.Sprint(tag.Value), " \x00")
			}
			return nil
		},
	})
	return tags
}

// maxReads ends a walk of tags that goes round in circles.
const maxReads = 1 << 16

type boundedReader struct {
	io.ReadSeeker
	reads int
}

func (r *boundedReader) Read(p []byte) (int, error) {
	r.reads++
	if r.reads > maxReads {
		return 0, io.ErrUnexpectedEOF
	}
	return r.ReadSeeker.Read(p)
}

// appleIdentifier finds tag 17 of Apple's maker note. The note is a header, then
// a big-endian TIFF directory whose offsets count from the start of the header.
func appleIdentifier(head []byte) string {
	const (
		header        = "Apple iOS\x00\x00\x01MM"
		countBytes    = 2
		entryBytes    = 12
		identifierTag = 17
	)
	start := bytes.Index(head, []byte(header))
	if start < 0 || start+len(header)+countBytes > len(head) {
		return ""
	}
	note := head[start:]
	count := int(binary.BigEndian.Uint16(note[len(header):]))
	entries := note[len(header)+countBytes:]
	for i := range min(count, len(entries)/entryBytes) {
		entry := entries[i*entryBytes:]
		length := int64(binary.BigEndian.Uint32(entry[4:]))
		offset := int64(binary.BigEndian.Uint32(entry[8:]))
		if binary.BigEndian.Uint16(entry) == identifierTag && offset+length <= int64(len(note)) {
			return strings.TrimRight(string(note[offset:offset+length]), "\x00")
		}
	}
	return ""
}
