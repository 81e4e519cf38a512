package scrub

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The parts of a position, as patterns.
const (
	sign   = `[-+−–]`
	space  = `[\t\p{Zs}]*`
	amount = `\d{1,3}(?:[.,]\d+)?`

	degreeMark = `(?:[°º˚度*]|&deg;|&#176;|(?i:deg(?:rees?)?\.?))`
	minuteMark = `(?:['′’‘´分]|&#39;|(?i:min(?:utes?)?\b\.?))`
	secondMark = `(?:''|′′|’’|\\?["″”“秒]|&quot;|(?i:sec(?:onds?)?\b\.?))`

	// 40°41′21″, 40°41.35′, 40° 41.35 or 40d41m21s
	degreesMinutes = `\b(?:\d{1,3}` + space + degreeMark + space + `(?:` + amount + space + minuteMark +
		`(?:` + space + amount + space + secondMark + `|` + amount + `)?|\d\d?[.,]\d{3,})|\d{1,3}d ?\d\d?m ?` + amount + `s)`
	// An angle is anything that a compass point makes half of a position.
	angle = `(?:\d{1,3}(?:` + space + degreeMark + `|d)` + space + amount + `(?:` + space + minuteMark + `|m)?` +
		`(?:` + space + amount + `(?:` + space + secondMark + `|s)?)?|` + // 40°41′21″, with or without its last marks
		amount + space + degreeMark + `|` + // 40.7°
		`\d{1,3} \d\d?` + minuteMark + `(?: ?` + amount + secondMark + `)?|` + // 40 41′ 21″
		`\d{1,3}(?:[ :,|_-]\d\d?){1,2}(?:\.\d+)?|` + // 40 41 21, and XMP's 40,41.35
		`\d{1,3}[.,]\d+)`
	packedAngle = `\d{4,7}(?:\.\d+)?` // 404121, and NMEA's 4041.35

	northSouth = `(?:[NS]|(?i:north|south|nord|sud|süd))`
	eastWest   = `(?:[EWO]|(?i:east|west|ost|est|ouest))`
	compass    = `(?:` + northSouth + `|` + eastWest + `)`
	joint      = `[\s\p{Zs},;/|_]*(?:and |by )?`
	pointJoint = `[\p{Zs},|_]?`

	latitudeName  = `(?i:\b(?:gps ?|geo[:_.]?)?lat(?:itude?)?(?:E7)?)`
	longitudeName = `(?i:\b(?:gps ?|geo[:_.]?)?(?:lng|lon(?:gitude?)?)(?:E7)?)`
	assignment    = `[\t\p{Zs}"'.:=>]*`
	namedValue    = `(?:[NSEW] ?)?` + sign + `?(?:` + angle + `|\d+)(?: ?[NSEW]\b)?`
	preciseValue  = `(?:[NSEW] ?)?` + sign + `?(?:\d{1,3}[.,]\d{2,}|\d{7,})°?(?: ?[NSEW]\b)?`
	namedJoint    = `[\s\p{Zs},;/&"']*(?:and )?`
)

// plainPositions are the spellings that nothing else shares.
var plainPositions = compileAll(
	// Both halves, with their compass points after them or before.
	`(?:\b|_)(?:`+angle+`|`+packedAngle+`)`+pointJoint+northSouth+joint+`(?:`+angle+`|`+packedAngle+`)`+pointJoint+eastWest+`(?:\b|_)`,
	`\b`+angle+pointJoint+eastWest+joint+angle+pointJoint+northSouth+`\b`,
	`\b`+northSouth+`:?`+pointJoint+angle+joint+eastWest+`:?`+pointJoint+angle,
	// One half, if it is precise.
	`(?:\b[NSEW] ?|`+sign+`|北[緯纬]|南[緯纬]|[東东西][経經经])?`+degreesMinutes+`(?:`+space+compass+`\b)?`,
	sign+`?\b\d{1,3}(?:\.\d{3,}|,\d{4,})`+space+degreeMark+`?`+space+compass+`\b`,
	sign+`?\b\d{1,3}[.,]\d{4,}`+space+degreeMark,
	`\b[NSEW] ?\d{1,3}\.\d{4,}°?`,
	// Halves that are named.
	latitudeName+assignment+namedValue+namedJoint+`(?:`+longitudeName+`|(?i:long))`+assignment+namedValue,
	`(?:`+latitudeName+`|`+longitudeName+`)`+assignment+preciseValue,
	`(?i:\b(?:long|gps))`+assignment+sign+`?\d{1,3}\.\d{3,}`,
	`(?i)\b(?:[ns]\d\d?\.\d{3,}[, ]+[ew]\d{1,3}\.\d{3,}|\d\d?\.\d{3,}°? ?[ns][, ]+\d{1,3}\.\d{3,}°? ?[ew]\b)`,
	// RFC 5870's addresses, and machine tags.
	`(?i)\bgeo:`+sign+`?\d[\d.]*, ?`+sign+`?\d(?:\S*[\w=])?`,
	`(?i)\b(?:geo|gps|exif):(?:gps)?(?:lat|lon|lng|alt|point|pos|coord|hash|geohash)\w*=\S*\w`,
	`(?i)\bgeohash[:= ]+[0-9b-hjkmnp-z]{5,12}\b`,
	// ISO 6709, as videos have it.
	`[-+]\d\d(?:\d\d){0,2}\.\d+[-+]\d{3}(?:\d\d){0,2}\.\d+(?:[-+]\d+(?:\.\d+)?)?/?`,
	// UTM, MGRS, the British grid and plus codes.
	`\b\d\d? ?[C-HJ-NP-X] \d{6}(?:\.\d+)?(?: ?m?E)?,? \d{7}(?:\.\d+)?(?: ?m?N)?\b`,
	`\b\d\d?[C-HJ-NP-X] ?[A-HJ-NP-Z][A-HJ-NP-V] ?\d{4,5} ?\d{4,5}\b`,
	`(?i:\b(?:grid(?: ref(?:erence)?)?|NGR|OSGB|OS))[.: ]+[HNOST][A-HJ-Z] ?\d{3,5} ?\d{3,5}\b`,
	`\b[HNST][A-HJ-Z] \d{5} \d{5}\b`,
	`\b(?:[2-9CFGHJMPQRVWX]{2}){2,4}\+[2-9CFGHJMPQRVWX]{2,3}\b`,
)

func compileAll(patterns ...string) (compiled []*regexp.Regexp) {
	for _, pattern := range patterns {
		compiled = append(compiled, regexp.MustCompile(pattern))
	}
	return compiled
}

// mayBePosition is a quick test that every position passes, and few other texts.
var mayBePosition = regexp.MustCompile(`\d[.,]\d|[°º˚度*+'′’]|&#176;|\d{4}[ ,|_]?[NS]|\d{5}|\d[ ,|_]?[NSdm]|[NS]\W?\d|` +
	`(?i:deg|lat|geo|gps|exif|nor|sou|s[uü]d|grid|ngr|\bos)|\d[A-Z ]+\d`)

func findPositions(text string) (spans []span) {
	if !strings.ContainsAny(text, "0123456789+:") || !mayBePosition.MatchString(text) {
		return nil
	}
	for _, pattern := range plainPositions {
		spans = append(spans, matches(pattern, text)...)
	}
	return append(spans, findPairs(text)...)
}

// A decimal is a number with a fraction that is small enough to be a longitude.
type decimal struct {
	span
	size     float64
	places   int
	negative bool
}

const (
	maxLatitude  = 90
	maxLongitude = 180
)

// A comma is taken for the decimal mark only before more digits than a group of thousands has.
var (
	pointNumber = regexp.MustCompile(`(` + sign + `?)(\d+)\.(\d+)((?:\.\d+)*)°?`)
	commaNumber = regexp.MustCompile(`(` + sign + `?)(\d+),(\d{4,})((?:\.\d+)*)°?`)
)

func decimals(number *regexp.Regexp, text string) (found []decimal) {
	for _, at := range number.FindAllStringSubmatchIndex(text, -1) {
		group := func(n int) string { return text[at[2*n]:at[2*n+1]] }
		size, _ := strconv.ParseFloat(group(2)+"."+group(3), 64)
		isDateOrVersion := group(4) != ""
		if size > maxLongitude || isDateOrVersion {
			continue
		}
		d := decimal{span: span{at[0], at[1]}, size: size, places: len(group(3))}
		before, _ := utf8.DecodeLastRuneInString(text[:d.start])
		if unicode.IsDigit(before) {
			d.start += len(group(1)) // the dash of a range
		} else {
			d.negative = group(1) != "" && group(1) != "+"
		}
		found = append(found, d)
	}
	return found
}

var (
	pairJoint  = regexp.MustCompile(`^["']?[\s\p{Zs},;/|_~:，、+]*(?:(?:and|by|x) |["']?[xyXY]["']? ?[:=] ?)?["']?$`)
	looseJoint = regexp.MustCompile(`^\D{0,16}$`)
	pairCue    = regexp.MustCompile(`(?i)(?:gps|geo|coord\w*|position|location|lat\w*\W{1,3}l\w+|point|@)\W{0,4}$`)
	// What makes a number a price or a measure.
	measureBefore = regexp.MustCompile(`(?:\p{Sc}|\b(?:[fF]/?|v|EUR|USD|GBP|CHF))\p{Zs}?$`)
	measureAfter  = regexp.MustCompile(`^\p{Zs}?(?:\p{Sc}|%|°?[CF]\b|` +
		`(?:[mck]?m|m?s|sec|seconds|[mk]?g|[kMG]?Hz|inch(?:es)?|ft|lbs?|oz|EV|EUR|USD|GBP|CHF|(?i:euros?|dollars?|pounds?))\b)`)
)

// contextBytes is how far to each side of a pair its cue or its unit is looked for.
const contextBytes = 24

// findPairs finds positions that are only two numbers.
func findPairs(text string) (spans []span) {
	for _, number := range []*regexp.Regexp{pointNumber, commaNumber} {
		found := decimals(number, text)
		for i := 1; i < len(found); i++ {
			if isPosition(text, found[i-1], found[i]) {
				spans = append(spans, span{found[i-1].start, found[i].end})
			}
		}
	}
	return spans
}

// isPosition judges two numbers in a row. The more places they have, the less
// else is needed: two are usual in prices, and three in measures.
func isPosition(text string, a, b decimal) bool {
	between := text[a.end:b.start]
	fewer := min(a.places, b.places)
	// Scores, and the two ends of a range, are close to each other.
	isApart := math.Abs(a.size-b.size) >= 1
	isJoined := pairJoint.MatchString(between) || fewer >= 4 && isApart && looseJoint.MatchString(between)
	if min(a.size, b.size) > maxLatitude || !isJoined {
		return false
	}
	before := text[max(0, a.start-contextBytes):a.start]
	after := text[b.end:min(len(text), b.end+contextBytes)]
	switch {
	case fewer >= 4 || pairCue.MatchString(before):
		return true
	case measureBefore.MatchString(before) || measureAfter.MatchString(after):
		return false
	case fewer >= 3 || max(a.places, b.places) >= 4:
		return true
	}
	return fewer == 2 && (a.negative || b.negative || strings.HasSuffix(text[:b.end], "°"))
}
