package date

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// The origins of a date. Those in UTC may be hours, and so a day, off the photographer's clock.
const (
	Stated      = ""            // in a table or in a sidecar's columns
	Capture     = "capture"     // DateTimeOriginal and its like
	CaptureUTC  = "capture-utc" // Takeout's time, for one
	Digitized   = "digitized"   // when a camera or scanner stored it
	Creation    = "creation"    // when a program made the file
	Name        = "name"
	NameUTC     = "name-utc"
	GPS         = "gps"
	CreationUTC = "creation-utc" // a video's, for one
	Edit        = "edit"
)

// trust lists the origins, best first.
var trust = []string{Stated, Capture, CaptureUTC, Digitized, Creation, Name, NameUTC, GPS, CreationUTC, Edit}

// Clock is the layout of a canonical date that has a time.
const Clock = "2006-01-02T15:04:05"

// maxOffset is the furthest that any zone is from UTC.
const maxOffset = 14 * time.Hour

// A Claim is a canonical date with its origin. The zero value claims nothing.
type Claim struct{ Date, Origin string }

// Best returns the claim to believe, and of equals the first.
func Best(claims ...Claim) (best Claim) {
	for _, c := range claims {
		if c.Date != "" && (best.Date == "" || c.beats(best)) {
			best = c
		}
	}
	return best
}

// Correct returns the claim to believe where one may be a person's correction of the other,
// as a sidecar's may be of a file's. Unlike Best, it lets a date overrule the camera's if
// nothing else explains it: a time in UTC that no zone fits, or a creation before the capture.
func Correct(outer, inner Claim) Claim {
	noZoneFits := outer.Origin == CaptureUTC && !inner.couldBeAt(outer)
	madeEarlier := outer.Origin == Creation && outer.isWellBefore(inner)
	if inner.Origin == Capture && (noZoneFits || madeEarlier) {
		return outer
	}
	return Best(outer, inner)
}

var inUTC = regexp.MustCompile(`(?i)\d:?\d\d(?:[.,]\d+)? ?(?:z|utc|gmt|[+-]00:?00)$`)

// IsUTC reports whether a time, as it is written, is in UTC.
func IsUTC(written string) bool { return inUTC.MatchString(written) }

func (c Claim) beats(other Claim) bool {
	switch {
	case c.isLocalTimeOf(other) || c.predatesFile(other):
		return true
	case other.isLocalTimeOf(c) || other.predatesFile(c):
		return false
	case c.Origin == Capture && other.Origin == Capture: // IPTC often has the day alone
		return len(other.Date) == len(time.DateOnly) && strings.HasPrefix(c.Date, other.Date+"T")
	}
	return slices.Index(trust, c.Origin) < slices.Index(trust, other.Origin)
}

// isLocalTimeOf reports that c has, on the photographer's clock, the moment that other has in UTC.
func (c Claim) isLocalTimeOf(other Claim) bool {
	local := c.Origin == Digitized || c.Origin == Creation || c.Origin == Name
	return local && other.Origin == CaptureUTC && len(c.Date) == len(Clock) && c.couldBeAt(other)
}

// predatesFile reports that a name or a fix dates the picture well before a program made its file.
func (c Claim) predatesFile(other Claim) bool {
	ofPicture := c.Origin == Name || c.Origin == NameUTC || c.Origin == GPS
	return ofPicture && other.Origin == Creation && c.isWellBefore(other)
}

func (c Claim) isWellBefore(other Claim) bool {
	_, end, _ := Span(c.Date)
	start, _, _ := Span(other.Date)
	return !start.Before(end.Add(maxOffset))
}

// couldBeAt reports whether some zone puts a time in UTC within c.
func (c Claim) couldBeAt(utc Claim) bool { return !c.isWellBefore(utc) && !utc.isWellBefore(c) }
