// Package date reads dates as people and cameras write them and keeps their
// precision. The canonical forms are "2019-05-04T13:22:01", "2019-05-04",
// "2019-05", "1920", "1920s", "c. 1920" and "1920/1925". A time is the one on
// the photographer's clock, so a zone is dropped and never applied.
package date

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ErrAmbiguous reports a date such as 04/05/2019, which is two different days.
var ErrAmbiguous = errors.New("could have the day or the month first")

// An Order says how to read a date such as 04/05/2019.
type Order int

// The orders. Unknown accepts only dates that can be read in one way.
const (
	Unknown Order = iota
	DayFirst
	MonthFirst
)

// Parse returns the canonical form of s.
func Parse(s string) (string, error) { return Unknown.Parse(s) }

// OrderOf returns the order that s proves, as 25/12/2019 does.
func OrderOf(s string) Order {
	if _, _, ok := Span(s); ok {
		return Unknown
	}
	_, dayErr := DayFirst.Parse(s)
	_, monthErr := MonthFirst.Parse(s)
	switch {
	case dayErr == nil && monthErr != nil:
		return DayFirst
	case monthErr == nil && dayErr != nil:
		return MonthFirst
	}
	return Unknown
}

const maxLength = 80

var (
	decade  = regexp.MustCompile(`^(?:the )?(\d{3})(?:0['’]?s|0er|[xu-]\??)$`)
	circa   = regexp.MustCompile(`^(?:circa|ca|c|about|around|approx|um|vers|~)\.? ?(\d{4})\??$|^(\d{4}) ?[?~]$`)
	years   = regexp.MustCompile(`^(\d{4}) ?(?:[-–/]|to) ?(\d{4})$`)
	compact = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:[t_ -]?(\d\d)(\d\d)(\d\d)(?:z|[+-]\d{4})?)?$`)
	// The day ends in a digit, which tells it from the clock in 2019:05:04 13:22:01.
	clock = regexp.MustCompile(`^(.*\d[.日]?)(?:t|,? (?:at )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)? ?[a-z]{0,4} ?(?:[+-]\d\d(?::?\d\d)?)?$`)
	token = regexp.MustCompile(`\d+|\pL+`)
	plain = regexp.MustCompile(`^[\d\pL ,./:-]+$`)
)

// Parse returns the canonical form of s, reading it in this order if it has two readings.
func (o Order) Parse(s string) (string, error) {
	if _, _, ok := Span(s); ok {
		return s, nil
	}
	if len(s) > maxLength {
		return "", fmt.Errorf("%.20q... is not a date", s)
	}
	// Catalogues put brackets round a date that they inferred.
	text := strings.Trim(strings.Join(strings.Fields(strings.ToLower(s)), " "), "[]\x00")
	canonical, err := o.read(text)
	if err != nil {
		return "", fmt.Errorf("%q %w", s, err)
	}
	if _, _, ok := Span(canonical); !ok {
		return "", fmt.Errorf("%q is not a date", s)
	}
	return canonical, nil
}

// read returns text in canonical shape, for Span to check against the calendar.
func (o Order) read(text string) (string, error) {
	if m := decade.FindStringSubmatch(text); m != nil {
		return m[1] + "0s", nil
	}
	if m := circa.FindStringSubmatch(text); m != nil {
		return "c. " + m[1] + m[2], nil
	}
	if m := years.FindStringSubmatch(text); m != nil {
		return m[1] + "/" + m[2], nil
	}
	if m := compact.FindStringSubmatch(text); m != nil {
		day := format(number(m[1]), number(m[2]), number(m[3]))
		if m[4] != "" {
			day += "T" + m[4] + ":" + m[5] + ":" + m[6]
		}
		return day, nil
	}
	m := clock.FindStringSubmatch(text)
	if m == nil {
		return o.day(text)
	}
	day, err := o.day(m[1])
	if err != nil || len(day) < len(time.DateOnly) {
		return day, err // EXIF pads an unknown day with zeros, clock included
	}
	hour := hourOf24(number(m[2]), m[5])
	return fmt.Sprintf("%sT%02d:%s:%02d", day, hour, m[3], number(m[4])), nil
}

// day reads a date that has no clock. It returns "" if there is none.
func (o Order) day(text string) (string, error) {
	if !plain.MatchString(text) {
		return "", nil
	}
	var n []string
	month := 0
	for _, word := range token.FindAllString(text, -1) {
		switch {
		case word[0] <= '9':
			n = append(n, word)
		case month == 0 && named(word, months) > 0:
			month = named(word, months)
		case named(word, weekdays) == 0 && !strings.Contains(" st nd rd th of 年 月 日 ", " "+word+" "):
			return "", nil
		}
	}
	if len(n) == 0 {
		return "", nil
	}
	first, last := n[0], n[len(n)-1]
	switch {
	case len(n) == 1 && len(first) == 4:
		return format(number(first), month, 0), nil
	case len(n) == 2 && month > 0 && len(first) == 4:
		return format(number(first), month, number(last)), nil
	case len(n) == 2 && month > 0:
		return format(year(last), month, number(first)), nil
	case month > 0:
		return "", nil
	case len(n) == 2 && len(first) == 4:
		return format(number(first), number(last), 0), nil
	case len(n) == 2 && len(last) == 4:
		return format(number(last), number(first), 0), nil
	case len(n) == 3 && len(first) == 4:
		return format(number(first), number(n[1]), number(last)), nil
	case len(n) == 3:
		if o == Unknown && strings.Contains(text, ".") && number(n[1]) <= 12 {
			o = DayFirst // no country that writes dots puts the month first
		}
		return o.either(year(last), number(first), number(n[1]))
	}
	return "", nil
}

// either reads a and b as a day and a month.
func (o Order) either(year, a, b int) (string, error) {
	switch {
	case a == 0 || b == 0 || year == 0:
		return "", nil
	case o == DayFirst, o == Unknown && (a > 12 || a == b):
		return format(year, b, a), nil
	case o == MonthFirst, b > 12:
		return format(year, a, b), nil
	}
	return "", ErrAmbiguous
}

var (
	months   = strings.Fields("january february march april may june july august september october november december")
	weekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
)

// named returns the position, from 1, of the name that word abbreviates.
func named(word string, names []string) int {
	for i, name := range names {
		if len(word) >= 3 && strings.HasPrefix(name, word) {
			return i + 1
		}
	}
	return 0
}

// year reads two digits as spreadsheets do: 29 is 2029 and 30 is 1930.
func year(s string) int {
	switch n := number(s); {
	case len(s) == 4:
		return n
	case len(s) != 2:
		return 0
	case n < 30:
		return 2000 + n
	default:
		return 1900 + n
	}
}

func number(s string) int {
	n, _ := strconv.Atoi(s) // digits or empty; an overflow fails the calendar check
	return n
}

func format(year, month, day int) string {
	switch {
	case month == 0 && day == 0:
		return fmt.Sprintf("%04d", year)
	case day == 0:
		return fmt.Sprintf("%04d-%02d", year, month)
	}
	return fmt.Sprintf("%04d-%02d-%02d", year, month, day)
}
