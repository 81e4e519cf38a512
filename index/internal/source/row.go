package source

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/internal/date"
)

// A Row is what tables and sidecars say of a picture.
type Row struct {
	Meta features.Metadata
	// Cut names a text that was cut at its limit.
	Cut    string
	Vector []float32
	// Or the vector is a row of a .npy file.
	VectorFile string
	VectorRow  int
}

const (
	timeLayout = date.Clock
	// maxText bounds a caption or a cell.
	maxText = 32 << 10
	maxTags = 1000
)

// over returns r with whatever it leaves unsaid taken from base.
func (r Row) over(base Row) Row {
	if r.Vector == nil && r.VectorFile == "" {
		r.Vector = base.Vector
		r.VectorFile = base.VectorFile
		r.VectorRow = base.VectorRow
	}
	r.Meta = r.Meta.Over(base.Meta)
	r.Cut = cmp.Or(r.Cut, base.Cut)
	return r
}

// setDate reports whether a cell could be read as a date.
func (r *Row) setDate(cell string, order date.Order) bool {
	const serialDigits = 5 // of a spreadsheet's count of days, saved bare
	if days, err := strconv.Atoi(cell); err == nil && len(cell) == serialDigits {
		cell = time.Date(1899, 12, 30+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	if moment, ok := fromMilliseconds(cell); ok {
		cell = moment.Format(time.DateTime)
	}
	taken, err := order.Parse(cell)
	if err != nil {
		return false
	}
	r.Meta.Taken = taken
	if date.IsUTC(cell) {
		r.Meta.TakenFrom = date.CaptureUTC
	}
	return true
}

// fromMilliseconds reads a time as pandas writes it in JSON, counted from 1970. A number that
// could be a count of seconds, or a date such as 201904251030, is not taken for one.
func fromMilliseconds(cell string) (moment time.Time, ok bool) {
	const fewestDigits, firstYear, lastYear = 11, 1800, 2100
	isLikely := func(t time.Time) bool { return t.Year() >= firstYear && t.Year() <= lastYear }
	milliseconds, err := strconv.ParseInt(cell, 10, 64)
	if err != nil || len(strings.TrimLeft(cell, "+-0")) < fewestDigits {
		return time.Time{}, false
	}
	if spelt, err := time.Parse("200601021504", cell); err == nil && isLikely(spelt) {
		return time.Time{}, false
	}
	moment = time.UnixMilli(milliseconds).UTC()
	return moment, isLikely(moment)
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
