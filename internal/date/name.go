package date

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// The parts of the names that devices and programs give, in lower case.
const (
	// A date that only follows some word may be a serial number, so these words are listed.
	namePrefix = `(?:img|vid|pxl|mvimg|pano|burst|dsc|dji|wp|win|mov|pic|image|photo|video|signal|screenshot|screenrecord(?:er|ing)?|` +
		`screen[ _-]recording|\d{5}(?:img|xtr|[a-z]{1,2}portrait)_\d{5}_burst)`
	nameYear       = `199\d|20[0-4]\d` // others are more likely serial numbers
	nameDay        = `(?P<year>` + nameYear + `)(?P<month>\d\d)(?P<day>\d\d)`
	nameSpelledDay = `(?P<year>` + nameYear + `)[-_.](?P<month>\d\d)[-_.](?P<day>\d\d)`
	nameClock      = `(?P<hour>\d\d)[-_.]?(?P<minute>\d\d)[-_.]?(?P<second>\d\d)`
	// Between day and clock stands "at" in the system's language. The half of the day may be there, or after the clock.
	nameSpelledClock = `(?:[ _t-]|, |,? (?P<at>\pL[\pL\pM.() ]{0,12}?) ?)` +
		`(?P<hour>\d\d?)[-_.h: ](?P<minute>\d\d)[-_.m: ](?P<second>\d\d)(?: ?(?P<after>\pL\.? ?\pL)(?:\PL|$))?`
	noDigitBefore = `(?:^|\D)`
	noDigitAfter  = `(?:\D|$)`
)

// nameForms are tried in order.
var nameForms = []*regexp.Regexp{
	regexp.MustCompile(noDigitBefore + nameSpelledDay + nameSpelledClock),                                        // macOS, Telegram, Dropbox
	regexp.MustCompile(noDigitBefore + nameSpelledDay + `[ _t-]` + nameClock + `(?:\d{3})?` + noDigitAfter),      // Signal, Windows
	regexp.MustCompile(noDigitBefore + nameDay + `[ _t-]` + nameClock + `(?:\d{1,3})?` + noDigitAfter),           // Android's cameras
	regexp.MustCompile(`^` + namePrefix + `[ _-]?` + nameDay + nameClock + `(?:\d{3})?` + noDigitAfter),          // Oppo, DJI
	regexp.MustCompile(`^` + namePrefix + `[ _-]` + `(?:` + nameDay + `|` + nameSpelledDay + `)` + noDigitAfter), // WhatsApp
	// Telegram's export of a chat
	regexp.MustCompile(`@(?P<day>\d\d)-(?P<month>\d\d)-(?P<year>20\d\d)_` + nameClock + noDigitAfter),
}

var (
	eightDigits = regexp.MustCompile(`(?:\d[-_.]?){8}`)
	// Facebook, WeChat and KakaoTalk count milliseconds from 1970.
	nameEpoch = regexp.MustCompile(`^(?:fb_img_|fb_vid_|mmexport|wx_camera_|micromsg\.|kakaotalk_|img_)([12]\d{12})` + noDigitAfter)
	// Google's camera and OneDrive's uploads name files in UTC.
	nameInUTC = regexp.MustCompile(`^pxl_|^\d{8}_\d{9}_ios`)
)

// The words for the halves of the day, without dots and spaces. Chinese, Korean, Japanese
// and Turkish put them before the clock; English, Spanish, Greek and Vietnamese after it.
var (
	mornings   = []string{"上午", "凌晨", "清晨", "오전", "午前", "öö", "am", "πμ", "sa"}
	afternoons = []string{"下午", "中午", "晚上", "오후", "午後", "ös", "pm", "μμ", "ch"}
)

var withoutDots = strings.NewReplacer(".", "", " ", "")

// OfName returns the date in the name that a phone, a messenger or a screenshot tool gave a file.
func OfName(name string) Claim {
	if !eightDigits.MatchString(name) { // most names, at the cost of one pattern
		return Claim{}
	}
	name = strings.ToLower(norm.NFKC.String(name)) // which makes plain the narrow spaces of newer Macs
	if m := nameEpoch.FindStringSubmatch(name); m != nil {
		milliseconds, _ := strconv.ParseInt(m[1], 10, 64) // thirteen digits
		return Claim{time.UnixMilli(milliseconds).UTC().Format(Clock), NameUTC}
	}
	origin := Name
	if nameInUTC.MatchString(name) {
		origin = NameUTC
	}
	for _, form := range nameForms {
		if found := dateIn(form, name); found != "" {
			return Claim{found, origin}
		}
	}
	return Claim{}
}

// dateIn returns the canonical date that a form finds in a name, if the calendar has it.
func dateIn(form *regexp.Regexp, name string) string {
	parts := map[string]string{}
	for i, part := range form.FindStringSubmatch(name) {
		if part != "" {
			parts[form.SubexpNames()[i]] = part
		}
	}
	for _, word := range []string{parts["at"], withoutDots.Replace(parts["after"])} {
		switch {
		case slices.Contains(mornings, word):
			parts["half"] = "a"
		case slices.Contains(afternoons, word):
			parts["half"] = "p"
		}
	}
	if parts["hour"] == "24" { // some Android cameras count hours from 1 to 24
		parts["hour"] = "00"
	}
	found := parts["year"] + "-" + parts["month"] + "-" + parts["day"]
	if parts["hour"] != "" {
		found += fmt.Sprintf("T%02d:%s:%s", hourOf24(number(parts["hour"]), parts["half"]), parts["minute"], parts["second"])
	}
	if _, _, ok := Span(found); !ok {
		return ""
	}
	return found
}

// hourOf24 reads an hour that may be in the half "a" or "p" of the day.
func hourOf24(hour int, half string) int {
	switch {
	case half == "a" && hour == 12:
		return 0
	case half == "p" && hour < 12:
		return hour + 12
	}
	return hour
}
