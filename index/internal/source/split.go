package source

import (
	"slices"
	"strings"
	"unicode"
)

// A splitter cuts delimited text into records.
//
// People write quotes that are only text: 12" record, "Hello" she said. encoding/csv
// either refuses the file or, with LazyQuotes, lets one cell run on over the rows
// below. Here a quote opens a quoted cell only if that cell is well formed by RFC 4180
// and has no row of the table inside it. Any other quote is part of the text.
type splitter struct {
	text      string
	separator byte
	// shape is nil above the header and in it.
	shape *rowShape
	// oneLine keeps a quoted cell from holding a line break.
	oneLine bool
	// innerQuotes lets a quoted cell hold quotes that are not doubled.
	innerQuotes bool

	at    int // the next byte to read
	lines int // how many have been passed
	// unclosed is the first line with a quote that opens a cell and does not close on
	// that line, and was taken as text. It is 0 if there is none.
	unclosed int
	// cutShort is the line of a quoted cell that the text ends in the middle of, or 0.
	cutShort int
}

// A rowShape is what the rows of a table have in common.
type rowShape struct {
	width      int
	pathColumn int
	// namesFiles is set if the path column holds file names, and not ids or stems.
	namesFiles bool
}

func (s *splitter) more() bool { return s.at < len(s.text) }

// next reads a record.
func (s *splitter) next() record {
	start := s.at
	r := record{line: s.lines + 1}
	r.cells = s.cells()
	if s.shape != nil && len(r.cells) != s.shape.width && s.lines == r.line {
		r.cells = s.refit(s.text[start:s.at], r.cells)
	}
	return r
}

// refit tries other readings of the quotes in a line whose cells do not fit the header.
func (s *splitter) refit(line string, cells []string) []string {
	var other []string
	switch {
	case !strings.Contains(line, `"`):
	case len(cells) > s.shape.width: // "12" record, mint"
		lenient := splitter{text: line, separator: s.separator, oneLine: true, innerQuotes: true}
		other = lenient.cells()
	case s.separator == '\t': // most TSV is not quoted at all
		other = strings.Split(strings.TrimRight(line, "\r\n"), "\t")
	}
	if len(other) == s.shape.width {
		return other
	}
	return cells
}

// cells reads to the end of a record.
func (s *splitter) cells() (cells []string) {
	if s.shape != nil {
		cells = make([]string, 0, s.shape.width)
	}
	for {
		cell, isQuoted := s.quotedCell(cells)
		if !isQuoted {
			cell = s.plainCell()
		}
		cells = append(cells, cell)
		isLast := !s.more() || s.text[s.at] == '\n'
		s.at = min(s.at+1, len(s.text))
		if isLast {
			s.lines++
			return cells
		}
	}
}

func (s *splitter) plainCell() string {
	start := s.at
	for !s.endsCell(s.at) {
		s.at++
	}
	return strings.TrimRight(s.text[start:s.at], "\r")
}

func (s *splitter) endsCell(at int) bool {
	return at == len(s.text) || s.text[at] == s.separator || s.text[at] == '\n'
}

func (s *splitter) skipBlanks(at int) int {
	for !s.endsCell(at) && (s.text[at] == ' ' || s.text[at] == '\t' || s.text[at] == '\r') {
		at++
	}
	return at
}

// quotedCell reads the next cell if it is a quoted one. Before holds the record's cells so far.
func (s *splitter) quotedCell(before []string) (cell string, isQuoted bool) {
	opening := s.skipBlanks(s.at)
	if opening == len(s.text) || s.text[opening] != '"' {
		return "", false
	}
	closing := s.closingQuote(opening + 1)
	inside := s.text[opening+1 : closing]
	breaks := strings.Count(inside, "\n")
	isWellFormed := closing < len(s.text) && s.endsCell(s.skipBlanks(closing+1))
	if !isWellFormed || breaks > 0 && (s.oneLine || s.swallowsRow(before, opening, closing)) {
		if s.unclosed == 0 && (breaks > 0 || closing == len(s.text)) {
			s.unclosed = s.lines + 1
		}
		endsWithItsLine := strings.HasSuffix(inside, "\n") && !strings.Contains(strings.TrimSpace(inside), "\n")
		if closing == len(s.text) && s.shape != nil && !endsWithItsLine && !s.swallowsRow(before, opening, closing) {
			s.cutShort = s.lines + 1
		}
		return "", false
	}
	s.at = s.skipBlanks(closing + 1)
	s.lines += breaks
	return strings.ReplaceAll(inside, `""`, `"`), true
}

// closingQuote returns the place of the next quote that is not doubled, or the end of the text.
func (s *splitter) closingQuote(at int) int {
	for {
		distance := strings.IndexByte(s.text[at:], '"')
		if distance < 0 {
			return len(s.text)
		}
		at += distance
		switch {
		case strings.HasPrefix(s.text[at:], `""`):
			at += len(`""`)
		case s.innerQuotes && !s.endsCell(s.skipBlanks(at+1)):
			at++
		default:
			return at
		}
	}
}

// swallowsRow tells two stray quotes on different rows from a cell of several lines. With
// stray quotes, the line of the first is a row by itself, and so is a later one.
func (s *splitter) swallowsRow(before []string, opening, closing int) bool {
	if s.shape != nil && len(before) >= s.shape.width {
		return false // the record has too many cells either way
	}
	end := len(s.text)
	if distance := strings.IndexByte(s.text[closing:], '\n'); distance >= 0 {
		end = closing + distance
	}
	first, rest, _ := strings.Cut(s.text[opening:end], "\n")
	if s.shape != nil && !s.isRow(slices.Concat(before, s.splitLine(first))) {
		return false
	}
	for line := range strings.Lines(rest) {
		if cells := s.splitLine(line); s.isRow(cells) && !s.isProse(cells) {
			return true
		}
	}
	return false
}

func (s *splitter) splitLine(line string) []string {
	alone := splitter{text: line, separator: s.separator, oneLine: true}
	return alone.cells()
}

// isRow reports cells that name a picture where the table's rows do.
func (s *splitter) isRow(cells []string) bool {
	if s.shape == nil {
		return len(cells) > 1 && slices.ContainsFunc(cells, namesFile)
	}
	if s.shape.pathColumn >= len(cells) || len(cells) < min(2, s.shape.width) {
		return false
	}
	key := strings.TrimSpace(cells[s.shape.pathColumn])
	if s.shape.namesFiles || namesFile(key) {
		return namesFile(strings.Trim(key, `"`))
	}
	return len(cells) == s.shape.width && key != "" && !strings.ContainsFunc(key, unicode.IsSpace)
}

// isProse reports a line such as "see also b.jpg, which is sharper", whose every comma has a space after it.
func (s *splitter) isProse(cells []string) bool {
	isTight := func(cell string) bool { return !strings.HasPrefix(cell, " ") }
	startsWithFile := namesFile(cells[0]) && !strings.Contains(strings.TrimSpace(cells[0]), " ")
	return s.separator != '\t' && len(cells) > 1 && !startsWithFile && !slices.ContainsFunc(cells[1:], isTight)
}
