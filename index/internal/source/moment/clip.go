package moment

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/espalier/espalier/internal/bigendian"
	"github.com/espalier/espalier/internal/bmff"
)

// moov/mvhd has a clip's time in UTC. Apple's values are in moov/meta, which ffmpeg
// writes as moov/udta/meta: its "keys" box names them, and "ilst" holds them.
const (
	identifierKey = "com.apple.quicktime.content.identifier"
	createdKey    = "com.apple.quicktime.creationdate"
	// unixEpoch is the start of 1970 in QuickTime's seconds, which count from 1904.
	unixEpoch = 2_082_844_800
)

func ofClip(data []byte) Moment {
	var m Moment
	movie := bmff.Find(data, "moov")
	m.instant, m.length = movieHeader(bmff.Find(movie, "mvhd"))
	value := func(key string) string {
		if text := appleValue(bmff.Find(movie, "meta"), key); text != "" {
			return text
		}
		return appleValue(bmff.Find(movie, "udta", "meta"), key)
	}
	m.identifier = value(identifierKey)
	// The photo is then compared by its clock, so the zone of this time is not needed.
	m.clock = clockOf(value(createdKey))
	return m
}

// movieHeader reads two times, the ticks in a second and the length in ticks.
func movieHeader(body []byte) (created time.Time, length time.Duration) {
	c, version, _ := bmff.Full(body)
	width := uint64(4)
	if version == 1 {
		width = 8
	}
	seconds := c.Number(width)
	c.Number(width) // when it was last changed
	scale := c.Number(4)
	ticks := c.Number(width)
	if t := time.Unix(int64(seconds)-unixEpoch, 0).UTC(); isSet(t) {
		created = t
	}
	if scale > 0 {
		length = time.Duration(float64(ticks) / float64(scale) * float64(time.Second))
	}
	return created, length
}

// appleValue returns the text that a meta box has for a key, or "".
func appleValue(meta []byte, key string) string {
	const (
		noVersion  = "\x00\x00\x00\x00" // which MP4 puts before the boxes, and QuickTime does not
		keysHeader = 8                  // a version and a count
		dataHeader = 8                  // a type and a locale
	)
	meta = bytes.TrimPrefix(meta, []byte(noVersion))
	var number uint32
	for _, name := range bmff.Boxes(bigendian.From(bmff.Find(meta, "keys"), keysHeader)) {
		number++
		if string(name) == key {
			item := string(binary.BigEndian.AppendUint32(nil, number)) // a value's box is named by its key's number
			return shortText(bigendian.From(bmff.Find(meta, "ilst", item, "data"), dataHeader))
		}
	}
	return ""
}
