package features

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/espalier/espalier/internal/charset"
	"github.com/espalier/espalier/internal/date"
)

// ReadXMP reads an XMP sidecar or packet. If that is damaged, or holds a
// text that is past the limits, it returns what it kept along with the error.
func ReadXMP(data []byte) (Metadata, error) {
	r, err := readXMP(data)
	m := r.metadata()
	if warning := m.cutToLimits(); warning != "" && err == nil {
		err = errors.New(warning)
	}
	return m, err
}

// controlReference matches a reference to a control character, which XML forbids and Adobe's toolkit writes.
var controlReference = regexp.MustCompile(`&#x0*(?:[0-8BCEFbcef]|1[[:xdigit:]]);`)

func readXMP(data []byte) (r reading, err error) {
	// Programs copy EXIF's padding into XMP, and a parser would stop at it.
	text := cleanText(charset.Decode(data, charset.Undeclared))
	x, err := parseXMP(controlReference.ReplaceAllString(text, ""))
	for _, name := range []string{"dc:title", "photoshop:Headline", "acdsee:caption"} {
		r.setTitle(x.values(name)...)
	}
	for _, name := range []string{"dc:description", "tiff:ImageDescription", "acdsee:notes"} {
		r.setCaption(x.values(name)...)
	}
	r.comments = x.values("exif:UserComment")
	r.readKeywords(x)
	r.Camera = cameraName(x.value("tiff:Make"), x.value("tiff:Model"))
	r.GPS = xmpPosition(x)
	r.setDate(xmpDate(x, r.GPS))
	if orientation, _ := strconv.Atoi(x.value("tiff:Orientation")); isOrientation(orientation) {
		r.Orientation = orientation
	}
	r.add("people", xmpPeople(x)...)
	r.add("place", xmpPlaces(x)...)
	r.add("album", append(x.values("xmpDM:album"), x.nested("mwg-coll:CollectionName", "mwg-coll:Collections")...)...)
	r.add("creator", x.values("dc:creator")...)
	r.add("copyright", x.value("dc:rights"))
	r.readRating(x)
	return r, err
}

const maxRating = 5

// readRating reads stars: 0 is none, and -1 rejected.
func (r *reading) readRating(x *property) {
	stars, err := strconv.ParseFloat(x.value("xmp:Rating", "xap:Rating"), 64)
	if percent, _ := strconv.Atoi(x.value("MicrosoftPhoto:Rating")); err != nil && percent > 0 {
		stars = 1 + math.Round(float64(percent)/25) // Windows writes 1, 25, 50, 75 and 99
	} else if err != nil {
		return
	}
	r.Unrated = stars == 0
	if stars != 0 && stars >= -1 && stars <= maxRating {
		r.add("rating", strconv.FormatFloat(stars, 'f', -1, 64))
	}
}

func xmpDate(x *property, where *Position) date.Claim {
	fix, _ := time.Parse(date.Clock, claimOf(x.value("exif:GPSTimeStamp"), date.GPS).Date) // or the zero time
	return date.Best(
		claimOf(x.value("exif:DateTimeOriginal"), date.Capture),
		claimOf(x.value("photoshop:DateCreated"), date.Capture),
		claimOf(x.value("exif:DateTimeDigitized"), date.Digitized),
		claimOf(x.value("xmp:CreateDate", "xap:CreateDate"), date.Creation),
		gpsDay(fix, where),
	)
}

func xmpPeople(x *property) []string {
	people := x.values("Iptc4xmpExt:PersonInImage")
	people = append(people, x.nested("Iptc4xmpExt:PersonInImage", "Iptc4xmpExt:ImageRegion")...)
	for _, region := range x.structures("mwg-rs:Name", "mwg-rs:Regions") {
		// The other types are pets, points of focus and bar codes.
		if kind := region.value("mwg-rs:Type"); kind == "" || strings.EqualFold(kind, "Face") {
			people = append(people, region.value("mwg-rs:Name"))
		}
	}
	return append(people, x.nested("MPReg:PersonDisplayName", "MP:RegionInfo")...)
}

var xmpLocations = []string{"Iptc4xmpExt:LocationCreated", "Iptc4xmpExt:LocationShown"}

// xmpPlaces lists places from the smallest to the largest.
func xmpPlaces(x *property) (places []string) {
	for _, names := range [][2]string{
		{"Iptc4xmpCore:Location", "Iptc4xmpExt:Sublocation"}, {"photoshop:City", "Iptc4xmpExt:City"},
		{"photoshop:State", "Iptc4xmpExt:ProvinceState"}, {"photoshop:Country", "Iptc4xmpExt:CountryName"},
	} {
		places = append(places, x.values(names[:]...)...)
		places = append(places, x.nested(names[1], xmpLocations...)...)
	}
	return places
}

func xmpPosition(x *property) *Position {
	for _, place := range append([]*property{x}, x.structures("exif:GPSLatitude", xmpLocations...)...) {
		latitude := xmpAngle(place.value("exif:GPSLatitude"), place.value("exif:GPSLatitudeRef"))
		longitude := xmpAngle(place.value("exif:GPSLongitude"), place.value("exif:GPSLongitudeRef"))
		if position := NewPosition(latitude, longitude); position != nil {
			return position
		}
	}
	return nil
}

var (
	anglePart        = regexp.MustCompile(`(-?[\d.]+(?:[eE]-\d+)?)(?:/(\d+))?`)
	hemisphereLetter = regexp.MustCompile(`(?i)^[NSEW]|[NSEW]$`)
)

// xmpAngle reads the standard's "48,51.5N" and "48,51,30N", and Apple's "48.858" with its
// hemisphere in another property. It returns NaN for what is no angle.
func xmpAngle(text, hemisphere string) float64 {
	var parts []float64
	for _, m := range anglePart.FindAllStringSubmatch(text, 3) {
		part, err := strconv.ParseFloat(m[1], 64)
		if err != nil {
			return math.NaN()
		}
		divisor, _ := strconv.ParseFloat(cmp.Or(m[2], "1"), 64) // digits
		parts = append(parts, part/divisor)
	}
	return withHemisphere(sexagesimal(parts), cmp.Or(hemisphereLetter.FindString(text), hemisphere))
}
