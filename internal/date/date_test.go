package date

import (
	"errors"
	"testing"
	"time"
)

var spellings = map[string][]string{
	"2019-05-04T13:22:01": {
		"2019:05:04 13:22:01", "2019-05-04 13:22:01", "2019-05-04T13:22:01.250+02:00", "2019-05-04T13:22:01Z",
		"20190504T132201", "20190504_132201", "May 4, 2019, 1:22:01\u202fPM UTC", "04.05.2019 13:22:01",
		"Sat, 04 May 2019 13:22:01 GMT", "2019:05:04 13:22:01-0700", "2019:05:04 13:22:01\x00",
	},
	"2019-05-04T00:05:00": {"2019-05-04T00:05", "4 May 2019 12:05 am"},
	"2019-05-04": {
		" 2019-05-04 ", "2019/5/4", "2019.05.04", "2019:05:04", "20190504", "4.5.2019", "04.05.19", "4 May 2019",
		"May 4th, 2019", "Saturday, May 4, 2019", "4-May-19", "2019年5月4日", "2019 May 4",
	},
	"2019-12-25": {"25/12/2019", "12/25/2019", "12/25/19", "25-12-2019"},
	"2019-03-03": {"3/3/2019"},
	"2019-09":    {"2019-09", "Sept. 2019", "September 2019", "09/2019", "2019:09:00"},
	"1920":       {"1920", "[1920]", "1920:00:00 00:00:00"},
	"1920s":      {"1920s", "1920's", "the 1920s", "192X", "[192-?]"},
	"c. 1920":    {"c. 1920", "c1920", "ca. 1920", "Circa 1920", "~1920", "1920?", "[ca. 1920]"},
	"1920/1925":  {"1920-1925", "1920 – 1925"},
}

func TestSpellingsGiveOneCanonicalForm(t *testing.T) {
	for want, list := range spellings {
		for _, s := range list {
			if got, err := Parse(s); got != want || err != nil {
				t.Errorf("Parse(%q) = %q, %v; want %q", s, got, err, want)
			}
		}
	}
}

func TestWhatIsNoDateIsRefused(t *testing.T) {
	for _, s := range []string{
		"", "unknown", "0000:00:00 00:00:00", "    :  :     :  :  ", "2019-02-30", "2019-13-01", "13/13/2019",
		"2019-05-04T25:00:00", "42", "43589", "1925-1920", "1921s", "May", "$2019",
	} {
		if got, err := Parse(s); err == nil {
			t.Errorf("Parse(%q) = %q, want an error", s, got)
		}
	}
}

func TestOrderSettlesAnAmbiguousDate(t *testing.T) {
	if _, err := Parse("04/05/2019"); !errors.Is(err, ErrAmbiguous) {
		t.Errorf("got %v, want ErrAmbiguous", err)
	}
	for proof, want := range map[string]string{"25/12/2019": "2019-05-04", "12/25/2019 10:00": "2019-04-05", "2019-12-25": ""} {
		if got, _ := OrderOf(proof).Parse("04/05/2019"); got != want {
			t.Errorf("after %s: got %q, want %q", proof, got, want)
		}
	}
}

func TestSpanCoversThePrecisionGiven(t *testing.T) {
	for canonical, want := range map[string][2]string{
		"2019-12-31T23:59:59": {"2019-12-31 23:59:59", "2020-01-01 00:00:00"},
		"2020-02-29":          {"2020-02-29 00:00:00", "2020-03-01 00:00:00"},
		"2019-12":             {"2019-12-01 00:00:00", "2020-01-01 00:00:00"},
		"c. 1920":             {"1920-01-01 00:00:00", "1921-01-01 00:00:00"},
		"1920s":               {"1920-01-01 00:00:00", "1930-01-01 00:00:00"},
		"1920/1925":           {"1920-01-01 00:00:00", "1926-01-01 00:00:00"},
	} {
		from, to, ok := Span(canonical)
		if got := [2]string{from.Format(time.DateTime), to.Format(time.DateTime)}; !ok || got != want {
			t.Errorf("Span(%q) = %v, %v; want %v", canonical, got, ok, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, list := range spellings {
		f.Add(list[0])
	}
	f.Fuzz(func(t *testing.T, s string) {
		canonical, err := Parse(s)
		if err != nil {
			return
		}
		if from, to, ok := Span(canonical); !ok || !from.Before(to) {
			t.Errorf("Parse(%q) = %q, which covers no time", s, canonical)
		}
	})
}
