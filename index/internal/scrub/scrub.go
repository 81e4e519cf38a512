// Package scrub removes positions on Earth and local paths from text that is to be
// published, wherever they stand, and leaves the rest as it was written.
//
// Three finders each mark stretches of a text: links.go, positions.go and paths.go.
// They go by form alone, so each must tell its quarry from ordinary text of much
// the same form: "1/250 s", "and/or", "12.50, 13.75", "S01 E05". All take time in
// proportion to the text.
package scrub

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/espalier/espalier/internal/names"
)

// gap stands for what was removed. It also keeps the text on its two sides from
// meeting and spelling something new.
const gap = "[…]"

// A span is the bytes of a text from start up to end.
type span struct{ start, end int }

// Text returns text without its positions and local paths, or "" if no word is left.
func Text(text string) string {
	return cut(text, find(text))
}

// find returns what must go. The spans are in no order, and may overlap.
func find(text string) []span {
	private, public := findLinks(text)
	// An address on the web looks like a path, and its numbers have been judged already.
	rest := blank(text, slices.Concat(private, public))
	return slices.Concat(private, findPositions(rest), findPaths(rest))
}

// blank overwrites spans with line breaks, which keeps every offset.
func blank(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	blanked := []byte(text)
	for _, s := range spans {
		for i := s.start; i < s.end; i++ {
			blanked[i] = '\n'
		}
	}
	return string(blanked)
}

func cut(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var kept strings.Builder
	done := 0
	for i, s := range spans {
		between := text[done:max(done, s.start)]
		// The two halves of a position leave one gap.
		if i == 0 || strings.Trim(between, " ,;") != "" {
			kept.WriteString(between)
			kept.WriteString(gap)
		}
		done = max(done, s.end)
	}
	kept.WriteString(text[done:])
	if !strings.ContainsFunc(kept.String(), isWordRune) {
		return ""
	}
	return kept.String()
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// List scrubs tags, or the values of one column, and drops those that have nothing
// left. A list is often a text that was cut at its commas, and perhaps sorted, so
// the two halves of a position may be two of its values.
func List(values []string) []string {
	const separator = ", "
	halves := 0
	spans := make([][]span, len(values))
	for i, value := range values {
		spans[i] = append(spans[i], find(value)...)
		if preciseNumber.MatchString(value) {
			halves++
		}
		if i == 0 {
			continue
		}
		end := len(values[i-1])
		start := end + len(separator)
		for _, s := range findPositions(values[i-1] + separator + value) {
			if s.start < end && s.end > start {
				spans[i-1] = append(spans[i-1], span{s.start, end})
				spans[i] = append(spans[i], span{0, s.end - start})
			}
		}
	}
	kept := []string{}
	for i, value := range values {
		isHalf := halves >= 2 && preciseNumber.MatchString(value)
		if value = cut(value, spans[i]); value != "" && !isHalf {
			kept = append(kept, value)
		}
	}
	return kept
}

// Column is List for the values of a named column, where a name such as "lat" shows
// a number to be half of a position.
func Column(name string, values []string) []string {
	var words []string
	for run := range names.Runs(name) {
		words = slices.AppendSeq(words, names.Pieces(run))
	}
	name = strings.Join(words, " ")
	isCoordinate := func(value string) bool {
		return coordinateName.MatchString(name) && anyCoordinates.MatchString(value) ||
			placeName.MatchString(name) && decimalCoordinates.MatchString(value) ||
			codeName.MatchString(name)
	}
	return List(slices.DeleteFunc(slices.Clone(values), isCoordinate))
}

var (
	// coordinateName is a column in which any number is part of a position.
	coordinateName = regexp.MustCompile(`(?i)\b(lat|lon|lng|latl[a-z]*ng|latlon|lonlat|geo|geom|geometry|utm)\b|` +
		`latitud|longitud|gps|coord|koord|easting|northing|breitengrad|längengrad|^long$`)
	anyCoordinates = regexp.MustCompile(`^[^\pL\d]*(?:POINT|[NSEW])?[^\pL\d]*\d[^\pL]*(?:[NSEW][^\pL]*){0,2}$`)
	// placeName is a column that may as well hold a shelf mark or a count of pixels.
	placeName          = regexp.MustCompile(`(?i)\b(long|position|pos|location|loc|place|point|where|x|y)\b`)
	decimalCoordinates = regexp.MustCompile(`^\W*\d{1,3}[.,](?:\d{3,}|\d+\W+\d{1,3}[.,]\d+)\W*$`)
	// codeName is a column whose positions may look like any word.
	codeName = regexp.MustCompile(`(?i)geo ?hash|plus ?code|what ?3 ?words|\bw 3 w\b|grid ?ref|\b(mgrs|ngr)\b`)

	preciseNumber = regexp.MustCompile(`^[(\[ ]*` + sign + `?(?:1[0-7]\d|\d\d?)\.\d{4,}°?[)\] ]*$`)
)

// matches returns where a pattern matches.
func matches(pattern *regexp.Regexp, text string) (spans []span) {
	for _, at := range pattern.FindAllStringIndex(text, -1) {
		spans = append(spans, span{at[0], at[1]})
	}
	return spans
}

// trimmed leaves out the brackets and punctuation round a span, which belong to the sentence.
func trimmed(text string, s span) span {
	s.start = s.end - len(strings.TrimLeft(text[s.start:s.end], `([{<"'“‘«`))
	s.end = s.start + len(strings.TrimRight(text[s.start:s.end], `.,;:!?)]}>"'”’»`))
	return s
}
