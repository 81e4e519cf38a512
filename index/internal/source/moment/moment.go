// Package moment tells whether two files record the same press of the shutter.
// It reads only headers, so that a scan can ask it of every pair of namesakes.
package moment

import (
	"bytes"
	"time"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/internal/date"
)

const (
	// slack is how far apart the two halves of one shot may be stamped: a Live
	// Photo's clip lasts three seconds, and is stamped at its start or its end.
	slack = 4 * time.Second
	// Time zones are whole quarters of an hour, and at most 14 hours from UTC.
	zoneStep = 15 * time.Minute
	maxZone  = 14 * time.Hour
	// maxLive is the length of the longest clip that a phone takes with a photo.
	maxLive = 6 * time.Second
)

// A Moment is what a file says of when it was shot. The zero value agrees with nothing.
type Moment struct {
	// Subsecond has the digits after the second, which tell apart the frames of a burst.
	Subsecond string
	// clock is the time on the camera's clock, and instant the same in UTC. Either may be zero.
	clock, instant time.Time
	// length is a clip's, or zero.
	length time.Duration
	// identifier is the one that Apple gives both halves of a Live Photo.
	identifier string
}

// Read returns the moment of a photo, a RAW file, or a QuickTime or MP4 clip.
func Read(data []byte) Moment {
	format, kind := features.Sniff(data)
	if kind == features.Video {
		return ofClip(data)
	}
	return ofStill(data, format)
}

// clockOf reads a time as the date of an item is read. It is zero unless it has a time of day.
func clockOf(written string) time.Time {
	canonical, _ := date.Parse(written)
	clock, err := time.Parse(date.Clock, canonical)
	if err != nil || !isSet(clock) {
		return time.Time{}
	}
	return clock
}

// shortText copies an identifier or a time out of a file.
func shortText(field []byte) string {
	const longest = 256
	return string(bytes.TrimRight(field[:min(len(field), longest)], "\x00"))
}

// SameLivePhoto reports two files with one Live Photo identifier.
func SameLivePhoto(photo, clip Moment) bool {
	return photo.identifier != "" && photo.identifier == clip.identifier
}

// SameTime reports whether a photo and a RAW file or clip were shot together.
func SameTime(photo, other Moment) bool {
	switch {
	case photo.clock.IsZero():
		return false
	case photo.identifier != "" && other.identifier != "" && photo.identifier != other.identifier:
		return false
	case !other.clock.IsZero():
		return near(photo.clock, other.clock)
	case other.instant.IsZero():
		return false
	case near(photo.clock, other.instant): // many cameras put their own clock where UTC belongs
		return true
	case !photo.instant.IsZero():
		return near(photo.instant, other.instant)
	}
	// The photo's zone is unknown. Any will do, but only for a clip as short as a Live Photo's.
	apart := photo.clock.Sub(other.instant)
	zone := apart.Round(zoneStep)
	isLive := other.length > 0 && other.length <= maxLive
	return isLive && zone.Abs() <= maxZone && (apart-zone).Abs() <= slack
}

func near(a, b time.Time) bool { return a.Sub(b).Abs() <= slack }

// isSet tells a real time from those at which clocks start.
func isSet(t time.Time) bool { return t.Year() > 1970 }
