package features

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/espalier/espalier/internal/charset"
	"github.com/espalier/espalier/internal/date"
	"github.com/espalier/espalier/internal/embedded"
	"github.com/espalier/espalier/internal/tiffdir"
)

// Tags of the first directory. Those named XP, and the rating, are Windows' own.
const (
	exifDescription = 0x010e
	exifMake        = 0x010f
	exifModel       = 0x0110
	exifArtist      = 0x013b
	exifRating      = 0x4746
	exifCopyright   = 0x8298
	exifXPTitle     = 0x9c9b
	exifXPComment   = 0x9c9c
	exifXPAuthor    = 0x9c9d
	exifXPKeywords  = 0x9c9e
	exifXPSubject   = 0x9c9f
)

// Tags of the Exif directory.
const (
	exifUserComment = 0x9286
	exifImageTitle  = 0xa436
)

// Tags of the GPS directory.
const (
	gpsLatitudeRef  = 1
	gpsLatitude     = 2
	gpsLongitudeRef = 3
	gpsLongitude    = 4
	gpsTimeStamp    = 7
	gpsDateStamp    = 29
)

func readEXIF(b *embedded.Blocks) (r reading) {
	image := func(tag uint16) string { return undeclaredText(b.Image.Bytes(tag)) }
	photo := func(tag uint16) string { return undeclaredText(b.Photo.Bytes(tag)) }
	// Windows writes its own tags in its own byte order, whatever the file's.
	windows := func(tag uint16) string { return declaredText(b.Image.Bytes(tag), "utf-16le") }

	r.setTitle(windows(exifXPTitle))
	r.setTitle(photo(exifImageTitle))
	if description := image(exifDescription); !isNarrowed(description, r.Title) {
		r.setCaption(description)
	}
	r.comments = []string{windows(exifXPComment), windows(exifXPSubject), userComment(b.Photo)}
	r.Tags = splitTags(windows(exifXPKeywords))
	r.Camera = cameraName(image(exifMake), image(exifModel))
	r.Orientation = b.Image.Int(tiffdir.Orientation)
	r.add("creator", firstText(windows(exifXPAuthor), image(exifArtist)))
	r.add("copyright", image(exifCopyright))
	if stars := b.Image.Int(exifRating); stars >= 1 && stars <= maxRating {
		r.add("rating", strconv.Itoa(stars))
	}
	r.GPS = NewPosition(gpsAngle(b.GPS, gpsLatitude, gpsLatitudeRef), gpsAngle(b.GPS, gpsLongitude, gpsLongitudeRef))

	times := b.Times()
	edited := claimOf(times.Edited, date.Edit)
	fixed := gpsDay(gpsMoment(b.GPS), r.GPS)
	if fixed.Date != "" && strings.HasPrefix(edited.Date, fixed.Date) { // early phones wrote no other local time
		fixed.Date = edited.Date
	}
	r.setDate(date.Best(claimOf(times.Original, date.Capture), claimOf(times.Digitized, date.Digitized), fixed, edited))
	return r
}

// isNarrowed reports a copy of a title with question marks for the letters that a code page lacks.
func isNarrowed(copied, title string) bool {
	narrow := []rune(copied)
	wide := []rune(title)
	if len(narrow) != len(wide) || copied == title {
		return false
	}
	for i, letter := range narrow {
		if letter != wide[i] && letter != '?' {
			return false
		}
	}
	return true
}

// declaredText reads text that has a declared encoding, and ends at a NUL.
func declaredText(field []byte, encoding string) string {
	text, _, _ := strings.Cut(charset.Decode(field, encoding), "\x00")
	return cleanText(strings.TrimRight(text, "\uFFFD")) // of a last character that was cut in two
}

// userComment reads the one tag that starts with the name of its character set.
func userComment(photo tiffdir.Page) string {
	field := photo.Bytes(exifUserComment)
	const nameLength = 8
	name := field[:min(len(field), nameLength)]
	text := field[len(name):]
	switch strings.ToUpper(string(bytes.TrimRight(name, "\x00 "))) {
	case "UNICODE":
		if photo.BigEndian() {
			return declaredText(text, "utf-16be")
		}
		return declaredText(text, "utf-16le")
	case "JIS":
		return declaredText(text, "iso-2022-jp")
	case "ASCII", "":
	default: // Android and scripts leave the name out
		text = field
	}
	text, _, _ = bytes.Cut(text, []byte{0})
	if bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' && isControl(r) }) { // a camera's binary notes
		return ""
	}
	return undeclaredText(text)
}

// gpsAngle returns a latitude or longitude, or NaN.
func gpsAngle(gps tiffdir.Page, tag, refTag uint16) float64 {
	return withHemisphere(sexagesimal(gps.Floats(tag, 3)), undeclaredText(gps.Bytes(refTag)))
}

// sexagesimal adds up degrees or hours, minutes and seconds. Only the first must be known.
func sexagesimal(parts []float64) float64 {
	if len(parts) == 0 {
		return math.NaN()
	}
	sum := math.Abs(parts[0])
	unit := 1.0
	for _, part := range parts[1:] {
		unit *= 60
		if !math.IsNaN(part) {
			sum += math.Abs(part) / unit
		}
	}
	return math.Copysign(sum, parts[0])
}

// withHemisphere makes an angle negative for south and west. Some writers have already done so.
func withHemisphere(angle float64, hemisphere string) float64 {
	if strings.IndexAny(hemisphere, "SWsw") == 0 {
		return -math.Abs(angle)
	}
	return angle
}

// gpsMoment returns the time of a fix, in UTC, or the zero time. A day alone gives its noon.
func gpsMoment(gps tiffdir.Page) time.Time {
	day, err := time.Parse(time.DateOnly, claimOf(undeclaredText(gps.Bytes(gpsDateStamp)), date.GPS).Date)
	if err != nil {
		return time.Time{}
	}
	hours := sexagesimal(gps.Floats(gpsTimeStamp, 3))
	if known := hours >= 0 && hours <= 24; !known {
		hours = 12
	}
	return day.Add(time.Duration(hours * float64(time.Hour)))
}

// gpsDay returns the local day of a fix. Longitude gives the zone nearly enough for that, but not for a time.
func gpsDay(moment time.Time, where *Position) date.Claim {
	const firstYear = 1981 // a receiver with no fix gives 1970, or the start of GPS time in 1980
	if moment.Year() < firstYear {
		return date.Claim{}
	}
	if where != nil {
		const perDegree = 4 * time.Minute
		moment = moment.Add(time.Duration(where.Longitude * float64(perDegree)))
	}
	return date.Claim{Date: moment.Format(time.DateOnly), Origin: date.GPS}
}
