package concept

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

// linked returns the concepts that a text mentions.
func linked(t *testing.T, kb *KB, text string) string {
	t.Helper()
	mentions, err := kb.Link(text, LinkOptions{})
	fixture.Must(t, err)
	var names []string
	for _, mention := range mentions {
		names = append(names, mention.Name)
	}
	return strings.Join(names, ", ")
}

// baseOf builds from some articles, and from enough pages of the same prose for its links to count.
func baseOf(t *testing.T, articles map[string]string, prose string) *KB {
	const page = "<page><title>%s</title><ns>0</ns><revision><text>%s</text></revision></page>"
	dump := "<mediawiki>"
	for title, text := range articles {
		dump += fmt.Sprintf(page, title, text)
	}
	for i := range 8 {
		dump += fmt.Sprintf(page, fmt.Sprint("Page ", i), prose)
	}
	dir := t.TempDir()
	fixture.Write(t, dir, map[string]string{"dump.xml": dump + "</mediawiki>"})
	return build(t, BuildOptions{}, filepath.Join(dir, "dump.xml"))
}

func TestALinksTrailIsPartOfItsAnchorInAnyAlphabet(t *testing.T) {
	if got := linked(t, build(t, BuildOptions{}, "testdata/link-trail.xml"), "выдры"); got != "Выдра" {
		t.Errorf("got %q", got)
	}
	kb := baseOf(t, nil, "[[Wydra|wydr]]ę, [[Ποτάμι|ποταμ]]ού, [[Πόλη|πόλ]]εις, [[כלב]]ים, [[Lutra|lutra]]Xyz, [[수달]]은")
	for text, want := range map[string]string{
		"wydrę": "Wydra", "ποταμού": "Ποτάμι", "ποταμ": "", "πόλεις": "Πόλη", "כלבים": "כלב", "lutra": "Lutra", "수달": "수달",
	} {
		if got := linked(t, kb, text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestAPageThatListsNamesakesIsNoConcept(t *testing.T) {
	if got := linked(t, build(t, BuildOptions{}, "testdata/set-index.xml"), "bluebell and snowdrop"); got != "" {
		t.Errorf("got %q", got)
	}
	articles := map[string]string{
		"Victory":  "{{Ship_index|name=" + strings.Repeat("long ", 100) + "}}",
		"Redfish":  "{{ Template:Animal common name }}",
		"Baldy":    "{{Mountainindex}}",
		"Laurel":   "[[Category:Set index articles on plant common names]]",
		"Ключ":     "{{неоднозначность}}",
		"Otter":    "{{Italic disambiguation}} {{Disambiguation needed}} {{Refractive index}} [[Category:Otters]]",
		"Kingcups": "{{About|the plant|others|Kingcups (disambiguation)}} [[Category:Articles with links to disambiguation pages]]",
	}
	kb := baseOf(t, articles, "[[Victory]], [[redfish]], [[Baldy]], [[laurel]], [[ключ]], [[otter]], [[kingcups]]")
	if got := linked(t, kb, "Victory, redfish, Baldy, laurel, ключ, otter, kingcups"); got != "Otter, Kingcups" {
		t.Errorf("got %q", got)
	}
}
