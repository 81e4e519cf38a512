package concept

import (
	"bytes"
	"compress/gzip"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/espalier/espalier/features/concept/internal/wiki"
	"github.com/espalier/espalier/internal/fixture"
)

func build(t testing.TB, opts BuildOptions, dumps ...string) *KB {
	t.Helper()
	dir := t.TempDir()
	_, err := Build(t.Context(), dumps, dir, opts)
	fixture.Must(t, err)
	kb, err := Open(dir)
	fixture.Must(t, err)
	t.Cleanup(func() { _ = kb.Close() })
	return kb
}

func TestOnlyArticlesAreConceptsAndRedirectsResolve(t *testing.T) {
	mentions, _ := build(t, BuildOptions{}, "testdata/dump.xml").Link("Hidden Mercury, a list of cars, woods; Panthera onca",
		LinkOptions{})
	if len(mentions) != 1 || mentions[0].Name != "Jaguar" || mentions[0].Start != 39 {
		t.Errorf("got %+v", mentions)
	}
}

func TestAConceptWithNoArticleExpandsThroughItsNeighbours(t *testing.T) {
	kb := build(t, BuildOptions{}, "testdata/dump.xml")
	mentions, _ := kb.Link("V12 engine; Coventry", LinkOptions{})
	top, err := kb.Expand(mentions[0].Concept)
	if err != nil || !slices.ContainsFunc(top, func(w Weighted) bool { return w.Concept == mentions[1].Concept }) {
		t.Errorf("got %v, %v", top, err)
	}
}

func TestSpillingChangesNothingOnRealDumps(t *testing.T) {
	fixture.Heavy(t)
	dumps := []string{
		fixture.Shared(t, "text/wikipedia/enwiki-head.xml.bz2"), fixture.Shared(t, "text/wikipedia/enwiki-table-markup.xml.bz2"),
	}
	kb := build(t, BuildOptions{}, dumps...)
	if spilled := build(t, BuildOptions{Memory: 1 << 20, Threads: 3}, dumps...); kb.Info() != spilled.Info() ||
		kb.Info().Redirects == 0 {
		t.Errorf("%+v, but spilled %+v", kb.Info(), spilled.Info())
	}
	if mentions, _ := kb.Link("Abraham Lincoln", LinkOptions{}); len(mentions) != 1 || mentions[0].Name != "Abraham Lincoln" {
		t.Errorf("got %+v", mentions)
	}
}

func TestACutOffDumpIsAnErrorAndKeepsTheOldBase(t *testing.T) {
	whole, _ := os.ReadFile("testdata/dump.xml")
	real, _ := os.ReadFile(fixture.Shared(t, "text/wikipedia/enwiki-table-markup.xml.bz2"))
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(whole)
	fixture.Must(t, w.Close())
	in, dir := t.TempDir(), t.TempDir()
	fixture.Write(t, in, map[string][]byte{
		"whole.gz": packed.Bytes(), "cut.gz": packed.Bytes()[:200], "cut.xml": whole[:len(whole)-15], "cut.bz2": real[:len(real)/2],
	})
	_, err := Build(t.Context(), []string{filepath.Join(in, "whole.gz")}, dir, BuildOptions{})
	fixture.Must(t, err)
	for _, name := range []string{"cut.gz", "cut.xml", "cut.bz2"} {
		if _, err := Build(t.Context(), []string{filepath.Join(in, name)}, dir, BuildOptions{}); err == nil ||
			!strings.Contains(err.Error(), name+" is cut off") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	kb, err := Open(dir)
	fixture.Must(t, err)
	fixture.Must(t, kb.Close())
}

func TestNamesLoseTheirJunk(t *testing.T) {
	for location, want := range map[string]string{
		"http://domain.com/53C316-C2oJ5/AppleInc_2012.jpg": "Apple Inc 2012",
		"Trips/RedPanda_2019/DSC04417.JPG":                 "Trips, Red Panda 2019",
		"café/東京 007.png":                                  "café, 東京",
	} {
		if got := NameText(location); got != want {
			t.Errorf("%s: got %q, want %q", location, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("[[a|b]]s {{c|{{d}}}} <ref>e</ref> {|\n|} [http://f g] ''jaguar'' <!-- h")
	kb := build(f, BuildOptions{}, "testdata/dump.xml")
	f.Fuzz(func(t *testing.T, text string) {
		NameText(text)
		_ = wiki.ReadXML(t.Context(), strings.NewReader(text), 1, func(wiki.Page) {})
		dump := "<mediawiki><page><title>A</title><revision><text>" + html.EscapeString(text) +
			"</text></revision></page></mediawiki>"
		_ = wiki.ReadXML(t.Context(), strings.NewReader(dump), 1, func(p wiki.Page) {
			if strings.Count(p.Text, wiki.Open) != strings.Count(p.Text, wiki.Close) {
				t.Errorf("unbalanced links in %q", p.Text)
			}
		})
		mentions, _ := kb.Link(text, LinkOptions{})
		for _, m := range mentions {
			if text[m.Start:m.End] != m.Text {
				t.Fatalf("bad mention %+v", m)
			}
		}
	})
}
