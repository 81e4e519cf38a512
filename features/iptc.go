package features

import (
	"github.com/espalier/espalier/internal/date"
	"github.com/espalier/espalier/internal/embedded"
)

// Numbers of the fields in IPTC's application record.
const (
	iptcObjectName    = 5
	iptcKeywords      = 25
	iptcDateCreated   = 55
	iptcTimeCreated   = 60
	iptcDateDigitized = 62
	iptcTimeDigitized = 63
	iptcByline        = 80
	iptcCity          = 90
	iptcSublocation   = 92
	iptcState         = 95
	iptcCountry       = 101
	iptcHeadline      = 105
	iptcCopyright     = 116
	iptcCaption       = 120
)

const iptcApplicationRecord = 2

var iptcCharacterSet = embedded.DataSet{1, 90}

// iptcEncodings names the escape sequences of ISO 2022 by which IPTC declares a character set.
var iptcEncodings = map[string]string{
	"\x1b%G": "utf-8", "\x1b%/G": "utf-8", "\x1b%/H": "utf-8", "\x1b%/I": "utf-8",
	"\x1b-A": "iso-8859-1", "\x1b.A": "iso-8859-1", "\x1b-B": "iso-8859-2", "\x1b-F": "iso-8859-7",
	"\x1b-H": "iso-8859-8", "\x1b-L": "iso-8859-5", "\x1b-M": "iso-8859-9", "\x1b-b": "iso-8859-15",
}

func readIPTC(fields embedded.IPTC) (r reading) {
	var encoding string
	for _, escape := range fields[iptcCharacterSet] {
		encoding = iptcEncodings[string(escape)]
	}
	all := func(numbers ...byte) (texts []string) {
		for _, number := range numbers {
			for _, value := range fields[embedded.DataSet{iptcApplicationRecord, number}] {
				texts = append(texts, declaredText(value, encoding))
			}
		}
		return texts
	}
	first := func(number byte) string { return firstText(all(number)...) }
	dated := func(day, clock byte, origin string) date.Claim {
		// The zone is left out: programs that do not know it write +0000 after a local time.
		const digits = len("150405")
		time := first(clock)
		if claim := claimOf(first(day)+" "+time[:min(len(time), digits)], origin); claim.Date != "" {
			return claim
		}
		return claimOf(first(day), origin)
	}

	r.setTitle(first(iptcObjectName))
	r.setTitle(first(iptcHeadline))
	r.setCaption(first(iptcCaption))
	for _, keywords := range all(iptcKeywords) {
		r.Tags = append(r.Tags, splitTags(keywords)...)
	}
	r.setDate(date.Best(
		dated(iptcDateCreated, iptcTimeCreated, date.Capture), dated(iptcDateDigitized, iptcTimeDigitized, date.Digitized)))
	r.add("place", all(iptcSublocation, iptcCity, iptcState, iptcCountry)...)
	r.add("creator", all(iptcByline)...)
	r.add("copyright", first(iptcCopyright))
	return r
}
