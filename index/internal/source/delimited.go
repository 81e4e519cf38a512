package source

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxTableBytes bounds a table of text. Parquet has no limit.
const maxTableBytes = 4 << 30

// readText decodes a file as its byte-order mark says, or else as the user does.
func readText(location, encodingName string) (string, error) {
	decoder := encoding.Nop.NewDecoder()
	if encodingName != "" {
		named, err := htmlindex.Get(strings.ReplaceAll(strings.ToLower(encodingName), "latin-1", "latin1"))
		if err != nil {
			return "", fmt.Errorf("--encoding %q is not known: try windows-1252, shift_jis or gbk", encodingName)
		}
		decoder = named.NewDecoder()
	}
	data, err := readAtMost(location, maxTableBytes)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(decoder), data)
	}
	return string(data), err
}

func parseText(text string, isJSON bool, o *Options) (*table, error) {
	if !strings.Contains(text, "\n") { // old Macintosh line ends
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return nil, fmt.Errorf("line %d is not UTF-8: name the file's encoding, as in --encoding windows-1252", number)
		}
	}
	if isJSON {
		return parseJSON(text, o)
	}
	// The separator is the one that gives the best header.
	var best *table
	var separator rune
	problem := errNoPathColumn
	for _, candidate := range ",\t;|" {
		rows, _ := parseDelimited(text[:min(len(text), 1<<20)], candidate, true, 2*headerReach)
		t, err := findHeader(rows, o)
		if err != nil && (len(rows) > 0 && len(rows[len(rows)-1].cells) > 1 || errors.Is(problem, errNoPathColumn)) {
			problem = err
		}
		if err == nil && (best == nil || len(t.header) > len(best.header)) {
			best, separator = t, candidate
		}
	}
	if best == nil {
		return nil, problem
	}
	rows, err := parseDelimited(text, separator, false, -1)
	if errors.Is(err, csv.ErrBareQuote) { // as in 12" record
		rows, err = parseDelimited(text, separator, true, -1)
	} else if err != nil && separator == '\t' { // most TSV is not quoted at all
		rows, err = nil, nil
		for i, line := range strings.Split(text, "\n") {
			rows = append(rows, record{line: i + 1, cells: strings.Split(line, "\t")})
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: close the quote, or double it", err)
	}
	t, err := findHeader(rows, o)
	for i := 0; err == nil && i < len(t.rows); i++ {
		if cells := t.rows[i].cells; len(cells) > len(t.header) && filled(cells[len(t.header):]) > 0 {
			err = fmt.Errorf("line %d has %d cells, but the header has %d: put quotes round a cell that holds %q",
				t.rows[i].line, len(cells), len(t.header), separator)
		}
	}
	return t, err
}

func parseDelimited(text string, separator rune, lazy bool, limit int) (rows []record, err error) {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.LazyQuotes = lazy
	r.TrimLeadingSpace = separator != '\t'
	for len(rows) != limit {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if line, _ := r.FieldPos(0); filled(cells) > 0 {
			rows = append(rows, record{line: line, cells: cells})
		}
	}
	return rows, nil
}

// readWorkbook reads the first sheet that names pictures.
func readWorkbook(location string, o *Options) (*table, error) {
	book, err := excelize.OpenFile(location, excelize.Options{UnzipSizeLimit: maxTableBytes})
	if err != nil {
		return nil, fmt.Errorf("it is not an .xlsx workbook: %w", err)
	}
	defer book.Close()
	properties, _ := book.GetWorkbookProps()
	problem := errNoPathColumn
	for _, sheet := range book.GetSheetList() {
		shown, errShown := book.GetRows(sheet)
		raw, errRaw := book.GetRows(sheet, excelize.Options{RawCellValue: true})
		if err := errors.Join(errShown, errRaw); err != nil {
			return nil, err
		}
		rows := make([]record, len(shown))
		for i, cells := range shown {
			rows[i] = record{line: i + 1, cells: cells}
		}
		t, err := findHeader(rows, o)
		problem = err
		if err != nil {
			continue
		}
		// A date cell is a count of days; how it is shown would be ambiguous.
		for _, row := range t.rows {
			if at := t.roles[roleDate]; at >= 0 && at < len(row.cells) && row.line <= len(raw) && at < len(raw[row.line-1]) &&
				strings.ContainsAny(row.cells[at], "/-. ") {
				days, err := strconv.ParseFloat(raw[row.line-1][at], 64)
				if when, invalid := excelize.ExcelDateToTime(days, properties.Date1904 != nil && *properties.Date1904); err == nil &&
					invalid == nil && raw[row.line-1][at] != row.cells[at] {
					row.cells[at] = strings.TrimSuffix(when.Format("2006-01-02T15:04:05"), "T00:00:00")
				}
			}
		}
		return t, nil
	}
	return nil, problem
}
