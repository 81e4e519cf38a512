package query

import (
	"testing"
	"time"
)

func TestPeriodsSuitTheSpanOfTheDates(t *testing.T) {
	for _, c := range []struct {
		from, to    string
		count       int
		first, last Period
	}{
		{"1969-12-30", "1970-01-02", 4, Period{"1969-12-30", "1969-12-30", 1}, Period{"1970-01-02", "1970-01-02", 2}},
		{"2019-01-31", "2019-12-01", 12, Period{"2019-01", "2019-01", 1}, Period{"2019-12", "2019-12", 2}},
		{"2010-06-01", "2019-01-01", 10, Period{"2010", "2010", 1}, Period{"2019", "2019", 2}},
		{"1901-06-01", "2000-01-01", 51, Period{"1900", "1901", 1}, Period{"2000", "2001", 2}},
	} {
		from, _ := time.Parse(time.DateOnly, c.from)
		to, _ := time.Parse(time.DateOnly, c.to)
		got := periodsOf(map[int64]int{from.Unix(): 1, to.Unix(): 2})
		if len(got) != c.count || got[0] != c.first || got[len(got)-1] != c.last {
			t.Errorf("%s to %s: %v", c.from, c.to, got)
		}
	}
}
