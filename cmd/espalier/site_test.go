package main

import (
	"os"
	"strings"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

func TestASiteGetsOnlyTheColumnsThatAreNamed(t *testing.T) {
	inExportFolder(t, map[string][]byte{
		"p/0.jpg": fixture.JPEG(0), "p/1.jpg": fixture.JPEG(1),
		"c.csv": []byte("path,caption,creator,donor\np/0.jpg,A heron,Ada Lovelace,Charles Babbage\n"),
	})
	runJSON[map[string]any](t, "build", "p", "c.csv")
	site := func(more ...string) outcome {
		return run(t, "", append([]string{"export", "--format", "site", "--out", "s"}, more...)...)
	}
	has := func(text string) bool {
		for _, content := range filesUnder(t, "s") {
			if strings.Contains(content, text) {
				return true
			}
		}
		return false
	}
	if got := site("--publish", "creator", "--title", "Birds of Kent"); got.code != 0 || !has("Lovelace") || has("Babbage") || !has("Kent") {
		t.Errorf("got %+v", got)
	}
	if got := site("--publish", "author"); got.code == 0 || !strings.Contains(got.stderr, "creator, donor") || !has("Lovelace") {
		t.Errorf("an unknown column: got %+v", got)
	}
	if got := run(t, "", "export", "--out", "all.csv", "--publish", "creator"); got.code != 2 {
		t.Errorf("another format: got %+v", got)
	}

	fixture.Must(t, os.Remove("p/1.jpg"))
	if got := site(); got.code != 1 || !strings.Contains(got.stderr, "1.jpg") || has("Lovelace") || !has("A heron") {
		t.Errorf("a missing original: got %+v", got)
	}
}
