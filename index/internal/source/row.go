package source

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/internal/date"
)

// A Row is what tables and sidecars say of a picture.
type Row struct {
	Meta features.Metadata
	// Clock says what kind of time Meta.Taken is.
	Clock Clock
	// Cut names a text that was cut at its limit.
	Cut    string
	Vector []float32
	// Or the vector is a row of a .npy file.
	VectorFile string
	VectorRow  int
}

// A Clock is a kind of time.
type Clock byte

const (
	localClock Clock = iota // the time of capture, where the picture was taken
	utcClock                // the time of capture, at Greenwich
	fileClock               // when a file of the picture was made, which may be years later
)

const (
	timeLayout = "2006-01-02T15:04:05"
	// widestZone is the furthest that any local time is from UTC.
	widestZone = 14 * time.Hour
	// maxText bounds a caption or a cell.
	maxText = 32 << 10
	maxTags = 1000
)

// Beside returns what the row says of a picture whose own metadata is given. It leaves out
// a time that is a worse form of the camera's: New Year's Eve in California is next year
// in UTC. A time that differs by more than any zone is a correction, and stays.
func (r Row) Beside(own features.Metadata) features.Metadata {
	if r.Clock == localClock {
		return r.Meta
	}
	said, _, saysDate := date.Span(r.Meta.Taken)
	camera, err := time.Parse(timeLayout, own.Taken)
	if !saysDate || err != nil {
		return r.Meta
	}
	isSameMoment := said.Sub(camera).Abs() <= widestZone
	if isSameMoment || r.Clock == fileClock && said.After(camera) {
		r.Meta.Taken = ""
	}
	return r.Meta
}

// over returns r with whatever it leaves unsaid taken from base.
func (r Row) over(base Row) Row {
	if r.Meta.Taken == "" {
		r.Clock = base.Clock
	}
	if r.Vector == nil && r.VectorFile == "" {
		r.Vector = base.Vector
		r.VectorFile = base.VectorFile
		r.VectorRow = base.VectorRow
	}
	r.Meta = r.Meta.Over(base.Meta)
	r.Cut = cmp.Or(r.Cut, base.Cut)
	return r
}

var inUTC = regexp.MustCompile(`(?i)\d ?(z|utc|gmt|\+00:?00)$`)

// clockOf returns the kind of a time, as it is written.
func clockOf(written string) Clock {
	if inUTC.MatchString(written) {
		return utcClock
	}
	return localClock
}

// setDate reports whether a cell could be read as a date.
func (r *Row) setDate(cell string, order date.Order) bool {
	const serialDigits = 5 // of a spreadsheet's count of days, saved bare
	if days, err := strconv.Atoi(cell); err == nil && len(cell) == serialDigits {
		cell = time.Date(1899, 12, 30+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	taken, err := order.Parse(cell)
	if err != nil {
		return false
	}
	r.Meta.Taken = taken
	r.Clock = clockOf(cell)
	return true
}

// limit cuts a text that is too long, and notes that it did.
func (r *Row) limit(what, text string) string {
	if len(text) <= maxText {
		return text
	}
	r.Cut = fmt.Sprintf("%s was cut at %d KiB, which is the limit", what, maxText>>10)
	return strings.ToValidUTF8(text[:maxText], "")
}

func (r *Row) setTags(tags []string) {
	tags = distinct(tags)
	if len(tags) > maxTags {
		r.Cut = fmt.Sprintf("the first %d of %d tags were kept, which is the limit", maxTags, len(tags))
		tags = tags[:maxTags]
	}
	for i, tag := range tags {
		tags[i] = r.limit("a tag", tag)
	}
	r.Meta.Tags = tags
}

// addField adds a field for each value of a cell.
func (r *Row) addField(name, cell string) {
	for value := range strings.SplitSeq(r.limit("the column "+name, cell), several) {
		if value != "" {
			r.Meta.Fields = append(r.Meta.Fields, features.Field{Name: name, Value: value})
		}
	}
}

// distinct returns the texts that are not empty, each once, in order.
func distinct(texts []string) (once []string) {
	seen := map[string]bool{"": true}
	for _, text := range texts {
		if !seen[text] {
			seen[text] = true
			once = append(once, text)
		}
	}
	return once
}
