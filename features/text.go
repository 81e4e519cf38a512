package features

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/espalier/espalier/internal/charset"
	"github.com/espalier/espalier/internal/date"
)

// undeclaredText reads a field that names no character set. It ends at a NUL, past which
// cameras leave whatever was in memory.
func undeclaredText(field []byte) string {
	field, _, _ = bytes.Cut(bytes.TrimLeft(field, "\x00"), []byte{0})
	return cleanText(charset.Decode(field, charset.Undeclared))
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// cleanText gives text one kind of line end, and no other control character than the tab.
func cleanText(text string) string {
	if text == "" { // as most fields are
		return ""
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if isControl(r) {
			return -1
		}
		return r
	}, lineEnds.Replace(strings.ToValidUTF8(text, ""))))
}

func isControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t' }

// firstText returns the first value that is not blank, as clean text.
func firstText(values ...string) string {
	for _, text := range values {
		if text = cleanText(text); text != "" {
			return text
		}
	}
	return ""
}

// filler matches the whole of what cameras and programs write where a caption belongs. It
// minds letter case, so as to spare a person's "Samsung" or "Olympus digital camera".
var filler = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`(?:(?:OLYMPUS|SANYO|(?:KONICA )?MINOLTA|KONICA|KODAK|SAMSUNG|PENTAX|RICOH|CASIO|TOSHIBA|EPSON|GE|HP|VIVITAR|PRAKTICA|AGFA|BENQ|` +
		`MEDION|ROLLEI|TRAVELER|POLAROID|SONY|KYOCERA|YASHICA) +)?DIGITAL (?:STILL )?CAMERA`,
	`(?:KODAK|Kodak) .{0,40}(?:DIGITAL|Digital) (?:Still )?(?:CAMERA|Camera)`,
	`Digital (?:Still ?)?Camera|Digital image|My beautiful picture|SONY DSC|MINOLTA DSC|SAMSUNG(?: CSC| CAMERA PICTURES)?|LEICA`,
	`<(?:Digimax|Samsung|SAMSUNG|KENOX|VLUU)[^<>]*>`,
	`(?i:exif_jpeg\w*)|DCIM[\\/]\d{3}\w*(?:[\\/][\w.]*)?|default|binary comment|User [Cc]omments?`,
	// Huawei's shooting modes, and notes that other phones make for themselves.
	`dav|sdr|hdr|rhdr|mde|cof|ptr|nor|oznor|oznorWO|bty|fbt|rpt|edf|vivo|(?:oplus|oppo)_\d+|Hisilicon \w+`,
	`(?s:filter: ?-?\d*; ?fileterIntensity.*|METADATA-START.*|ALCSII.*|\{\s*".*\})`,
	`Created with (?:The )?GIMP(?: on a Mac)?|LEAD Technologies Inc\. V[\d.]+|Lavc[\d.]+`,
	`CREATOR: gd-jpeg v[\d.]+ \(using IJG JPEG v\d+\), (?:quality = \d+|default quality)|Processed with VSCO(?:cam)?(?: with \w+ preset)?`,
	`Maker:\w,Date:[\d-]+,Ver:\d+,Lens:\S*`,
	`[[:punct:][:space:]]*`,
}, "|") + `)$`)

// words returns the values that say something, as clean text, each once.
func words(values ...string) []string {
	return slices.DeleteFunc(cleanTags(values), filler.MatchString)
}

// utcOrigins gives the origin of a date that turns out to be in UTC.
var utcOrigins = map[string]string{date.Capture: date.CaptureUTC, date.Digitized: date.CreationUTC, date.Creation: date.CreationUTC}

// unsetClocks are the times at which clocks that were never set start.
var unsetClocks = []string{"0001-01-01T00:00:00", "1601-01-01T00:00:00", "1904-01-01T00:00:00", "1970-01-01T00:00:00"}

// fixedDigitized is what many Android phones write in every photo, and programs copy to XMP's CreateDate.
const fixedDigitized = "2002-12-08T12:00:00"

// claimOf reads a date as a file holds it. It claims nothing if the text is no date.
func claimOf(text, origin string) date.Claim {
	text = strings.TrimRight(text, ": ") // EXIF has blanks for the digits that are not known
	if text == "" {
		return date.Claim{}
	}
	// Some Android cameras count hours from 1 to 24, so that 24:10 is ten minutes into the day.
	canonical, err := date.Parse(strings.Replace(text, " 24:", " 00:", 1))
	isPlaceholder := slices.Contains(unsetClocks, canonical) || canonical == fixedDigitized && origin != date.Capture
	if err != nil || isPlaceholder {
		return date.Claim{}
	}
	if utc, known := utcOrigins[origin]; known && date.IsUTC(text) {
		origin = utc
	}
	return date.Claim{Date: canonical, Origin: origin}
}

func splitTags(list string) []string { return cleanTags(strings.Split(list, ";")) }

// cleanTags returns the values that are not blank, as clean text, each once.
func cleanTags(tags []string) (clean []string) {
	seen := map[string]bool{}
	for _, tag := range tags {
		tag = cleanText(tag)
		if tag != "" && !seen[tag] {
			seen[tag] = true
			clean = append(clean, tag)
		}
	}
	return clean
}

// without returns the values that are not among the unwanted.
func without(values, unwanted []string) []string {
	drop := setOf(unwanted)
	var kept []string
	for _, value := range values {
		if !drop[value] {
			kept = append(kept, value)
		}
	}
	return kept
}

// cameraName joins maker and model, which often repeats the maker.
func cameraName(maker, model string) string {
	maker, _, _ = strings.Cut(cleanText(maker), " ")
	model = cleanText(model)
	if model == "" || strings.Contains(strings.ToLower(model), strings.ToLower(maker)) {
		return model
	}
	return maker + " " + model
}
