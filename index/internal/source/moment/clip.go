package moment

import (
	"encoding/binary"
	"io"
	"iter"
	"strings"
	"time"
)

// A QuickTime or MP4 file is nested boxes, each a 32-bit size and four letters.
// moov/mvhd has the time in UTC. Apple's values are in moov/meta, which ffmpeg
// writes as moov/udta/meta: its "keys" box names them, and "ilst" holds them.
const (
	boxHeader = 8
	// maxBoxes bounds the boxes read of one level, and maxValue the bytes read of one box.
	maxBoxes = 1024
	maxValue = 64 << 10

	identifierKey = "com.apple.quicktime.content.identifier"
	createdKey    = "com.apple.quicktime.creationdate"
	// unixEpoch is the start of 1970 in QuickTime's seconds, which count from 1904.
	unixEpoch = 2_082_844_800
)

func ofClip(file *io.SectionReader) Moment {
	var m Moment
	movie := child(file, "moov")
	m.instant, m.length = movieHeader(content(child(movie, "mvhd")))
	values := appleValues(child(movie, "meta"))
	if len(values) == 0 {
		values = appleValues(child(child(movie, "udta"), "meta"))
	}
	m.identifier = values[identifierKey]
	for _, layout := range []string{"2006-01-02T15:04:05-0700", "2006-01-02T15:04:05-07:00"} {
		if created, err := time.Parse(layout, values[createdKey]); err == nil && isSet(created) {
			_, zone := created.Zone()
			m.instant = created
			m.clock = created.UTC().Add(time.Duration(zone) * time.Second)
		}
	}
	return m
}

// boxes yields the name and the body of each box in a range.
func boxes(in *io.SectionReader) iter.Seq2[string, *io.SectionReader] {
	return func(yield func(string, *io.SectionReader) bool) {
		var at int64
		for range maxBoxes {
			var header [2 * boxHeader]byte
			if n, _ := in.ReadAt(header[:], at); n < boxHeader {
				return
			}
			size := int64(binary.BigEndian.Uint32(header[:]))
			skip := int64(boxHeader)
			switch size {
			case 0: // it runs to the end
				size = in.Size() - at
			case 1: // a 64-bit size follows
				size = int64(binary.BigEndian.Uint64(header[boxHeader:]))
				skip = 2 * boxHeader
			}
			if size < skip || size > in.Size()-at {
				return
			}
			if !yield(string(header[4:boxHeader]), io.NewSectionReader(in, at+skip, size-skip)) {
				return
			}
			at += size
		}
	}
}

// child returns the body of the first box of a name, which is empty if there is none.
func child(in *io.SectionReader, name string) *io.SectionReader {
	for found, body := range boxes(in) {
		if found == name {
			return body
		}
	}
	return io.NewSectionReader(in, 0, 0)
}

func content(box *io.SectionReader) []byte {
	data := make([]byte, min(box.Size(), maxValue))
	n, _ := box.ReadAt(data, 0)
	return data[:n]
}

// after returns a box's body without its first bytes.
func after(box *io.SectionReader, skip int64) *io.SectionReader {
	return io.NewSectionReader(box, skip, max(0, box.Size()-skip))
}

// movieHeader reads a version and flags, two times, the ticks in a second and the
// length in ticks. The times and the length have 64 bits in version 1, and else 32.
func movieHeader(data []byte) (created time.Time, length time.Duration) {
	const longest = 32
	if len(data) < longest {
		return created, 0
	}
	seconds := uint64(binary.BigEndian.Uint32(data[4:]))
	scale := binary.BigEndian.Uint32(data[12:])
	ticks := uint64(binary.BigEndian.Uint32(data[16:]))
	if data[0] == 1 {
		seconds = binary.BigEndian.Uint64(data[4:])
		scale = binary.BigEndian.Uint32(data[20:])
		ticks = binary.BigEndian.Uint64(data[24:])
	}
	if t := time.Unix(int64(seconds)-unixEpoch, 0).UTC(); isSet(t) {
		created = t
	}
	if scale > 0 {
		length = time.Duration(float64(ticks) / float64(scale) * float64(time.Second))
	}
	return created, length
}

// appleValues returns the texts of a meta box by their keys.
func appleValues(meta *io.SectionReader) map[string]string {
	const (
		versionBytes = 4 // which MP4 puts before the boxes, and QuickTime does not
		keysHeader   = 8 // a version and a count
		dataHeader   = 8 // a type and a locale
	)
	var version [versionBytes]byte
	if _, err := meta.ReadAt(version[:], 0); err == nil && version == [versionBytes]byte{} {
		meta = after(meta, versionBytes)
	}
	var keys []string
	for _, key := range boxes(after(child(meta, "keys"), keysHeader)) {
		keys = append(keys, string(content(key)))
	}
	values := map[string]string{}
	for name, item := range boxes(child(meta, "ilst")) {
		number := int64(binary.BigEndian.Uint32([]byte(name))) // of its key, from 1
		if number >= 1 && number <= int64(len(keys)) {
			text := content(after(child(item, "data"), dataHeader))
			values[keys[number-1]] = strings.TrimRight(string(text), "\x00")
		}
	}
	return values
}
