package date

import (
	"strings"
	"time"
)

// Span returns the half-open interval, in UTC, that a canonical date covers.
// "c. 1920" covers 1920, so that it sorts and is counted under that year.
func Span(canonical string) (from, to time.Time, ok bool) {
	s, approximate := strings.CutPrefix(canonical, "c. ")
	y := digits(s, 0, 4)
	if y < 1 || approximate && len(s) != 4 {
		return from, to, false
	}
	switch {
	case len(s) == 4:
		return day(y, 1, 1), day(y+1, 1, 1), true
	case s[4:] == "s" && y%10 == 0:
		return day(y, 1, 1), day(y+10, 1, 1), true
	case len(s) == 9 && s[4] == '/' && digits(s, 5, 9) >= y:
		return day(y, 1, 1), day(digits(s, 5, 9)+1, 1, 1), true
	}
	m := digits(s, 5, 7)
	if s[4] != '-' || m < 1 || m > 12 {
		return from, to, false
	}
	if len(s) == 7 {
		return day(y, m, 1), day(y, m+1, 1), true
	}
	d := digits(s, 8, 10)
	start := day(y, m, d)
	if s[7] != '-' || start.Day() != d {
		return from, to, false
	}
	if len(s) == 10 {
		return start, start.Add(24 * time.Hour), true
	}
	h := digits(s, 11, 13)
	minute := digits(s, 14, 16)
	sec := digits(s, 17, 19)
	if len(s) != 19 || s[10] != 'T' || s[13] != ':' || s[16] != ':' || min(h, minute, sec) < 0 || h > 23 || max(minute, sec) > 59 {
		return from, to, false
	}
	start = start.Add(time.Duration(h*3600+minute*60+sec) * time.Second)
	return start, start.Add(time.Second), true
}

func day(y, m, d int) time.Time { return time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC) }

// digits returns the number in s[i:j], or -1.
func digits(s string, i, j int) int {
	if j > len(s) {
		return -1
	}
	n := 0
	for ; i < j; i++ {
		if s[i] < '0' || s[i] > '9' {
			return -1
		}
		n = n*10 + int(s[i]-'0')
	}
	return n
}
