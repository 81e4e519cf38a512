package features

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/espalier/espalier/internal/date"
	"github.com/espalier/espalier/internal/embedded"
)

// readVideoMetadata merges the tags that ffprobe found, under lower-case names, with the blocks in data.
func readVideoMetadata(data []byte, format string, tags map[string]string) (m Metadata, warning string) {
	const apple = "com.apple.quicktime."
	get := func(names ...string) string {
		for _, name := range names {
			if value := firstText(tags[apple+name], tags[name]); value != "" {
				return value
			}
		}
		return ""
	}
	var r reading
	r.setTitle(get("title", "displayname"))
	r.setCaption(get("description"))
	r.comments = []string{get("comment")}
	r.Tags = videoKeywords(get("keywords"))
	r.Camera = cameraName(get("make", "com.android.manufacturer"), get("model", "com.android.model"))
	r.GPS = positionOfISO6709(get("location.iso6709", "location", "location-eng"))
	created := claimOf(get("creation_time"), date.Creation)
	r.setDate(date.Best(
		claimOf(get("creationdate"), date.Capture),
		claimOf(sonyDate(data), date.Capture),
		atOffset(created, get("com.samsung.android.utc_offset")),
		dateTag(get("date", "date_recorded"), created),
		created,
	))
	m, _, warning = readBlocks(embedded.Find(data, format), r)
	return m, warning
}

// videoKeywords parts a list, for which Apple's programs use commas and others semicolons.
func videoKeywords(list string) []string {
	if strings.Contains(list, ";") {
		return splitTags(list)
	}
	return cleanTags(strings.Split(list, ","))
}

// atOffset puts a time in UTC on the clock of a zone such as "+0900".
func atOffset(utc date.Claim, offset string) date.Claim {
	zone, zoneErr := time.Parse("-0700", strings.ReplaceAll(offset, ":", ""))
	moment, err := time.Parse(date.Clock, utc.Date)
	if zoneErr != nil || err != nil {
		return date.Claim{}
	}
	_, seconds := zone.Zone()
	return date.Claim{Date: moment.Add(time.Duration(seconds) * time.Second).Format(date.Clock), Origin: date.Capture}
}

// dateTag reads the tag in which older iPhones put the local time, and editors often just a year.
func dateTag(text string, created date.Claim) date.Claim {
	claim := claimOf(text, date.Capture)
	if strings.HasPrefix(created.Date, claim.Date) && len(claim.Date) < len(date.Clock) {
		return date.Claim{} // it adds nothing
	}
	return claim
}

var sonyCreation = regexp.MustCompile(`<CreationDate value="([^"]{10,40})"`)

// sonyDate returns the local time in the XML that Sony's cameras put at the end of a clip.
func sonyDate(data []byte) string {
	const tail = 64 << 10
	if m := sonyCreation.FindSubmatch(data[max(0, len(data)-tail):]); m != nil {
		return string(m[1])
	}
	return ""
}

var iso6709 = regexp.MustCompile(`^([+-])(\d+)(\.\d*)?([+-])(\d+)(\.\d*)?`)

func positionOfISO6709(text string) *Position {
	m := iso6709.FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	return NewPosition(angleOfISO6709(m[1], m[2], m[3], 2), angleOfISO6709(m[4], m[5], m[6], 3))
}

// angleOfISO6709 reads degrees of some digits, which minutes and seconds may follow with no mark between.
func angleOfISO6709(sign, whole, fraction string, degreeDigits int) float64 {
	var parts []float64
	for digits := degreeDigits; len(whole) >= digits+2; digits = 2 {
		part, _ := strconv.Atoi(whole[:digits])
		parts = append(parts, float64(part))
		whole = whole[digits:]
	}
	last, _ := strconv.ParseFloat(whole+fraction, 64) // digits
	angle := sexagesimal(append(parts, last))
	if sign == "-" {
		return -math.Abs(angle)
	}
	return angle
}
