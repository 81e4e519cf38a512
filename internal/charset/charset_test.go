package charset

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/japanese"
)

func TestBytesBecomeTheTextThatWasMeant(t *testing.T) {
	long := strings.Repeat("a", 5000)
	for _, c := range []struct{ data, declared, want string }{
		{"", "", ""},
		{"Café", "", "Café"},
		{"é", "", "é"},
		{"Caf\xe9", "", "Café"},
		{"c\x9cur de l\x92\xe9t\xe9", "", "cœur de l’été"},
		{"Caf\xe9 <meta charset=utf-8>", "", "Café <meta charset=utf-8>"},
		{"Café <meta charset=latin1>", "", "Café <meta charset=latin1>"},
		{long + "é", "", long + "é"},
		{long + "\xe9", "", long + "é"},
		{strings.Repeat("東", 2000), "", strings.Repeat("東", 2000)},
		{"\ufeffCafé", "windows-1251", "Café"},
		{"\xff\xfeC\x00\xe9\x00", "", "Cé"},
		{"\xfe\xff\x00C\x00\xe9", "utf-16le", "Cé"},
		{"qg\xacN", "utf-16le", "東京"},
		{"\xec\xee\xf1\xf2", "windows-1251", "мост"},
	} {
		if got := Decode([]byte(c.data), c.declared); got != c.want {
			t.Errorf("%.20q as %q: got %.20q", c.data, c.declared, got)
		}
	}
}

func TestTheUsersDefaultServesOnlyWhatIsNotUnicode(t *testing.T) {
	for data, wantDefault := range map[string]bool{"\x94\x4c": true, "猫": false, "\xff\xfe\x2b\x73": false} {
		if got, used := DecodeWithDefault([]byte(data), japanese.ShiftJIS); got != "猫" || used != wantDefault {
			t.Errorf("%q: got %q, %v", data, got, used)
		}
	}
}

func FuzzUTF8StaysAsItIs(f *testing.F) {
	f.Add("Brücke 🎂")
	f.Fuzz(func(t *testing.T, text string) {
		got := Decode([]byte(text), Undeclared)
		isPlain := utf8.ValidString(text) && !strings.HasPrefix(text, "\ufeff")
		if isPlain && got != text {
			t.Errorf("got %q", got)
		}
	})
}
