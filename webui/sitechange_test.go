package webui

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/internal/fixture"
)

func TestAPrivatePictureSavedOverAPublicOneIsNotPublished(t *testing.T) {
	x, dir := halfPublic(t)
	fixture.Write(t, dir, map[string][]byte{"negative0.jpg": fixture.JPEG(1)})
	out := t.TempDir()
	_, err := WriteSite(t.Context(), x, out, SiteOptions{Query: onlyPublic, PreviewSize: 100})
	incomplete, ok := errors.AsType[*index.IncompleteError](err)
	if !ok || len(incomplete.Missing) != 1 {
		t.Fatalf("got %v", err)
	}
	site := readSite(t, out)
	fixture.Must(t, x.Each(t.Context(), index.Selection{}, func(d index.Detail) error {
		preview := site[pictureFile("previews", d.ID)]
		if d.Name == "negative0.jpg" && (preview == nil || !bytes.Equal(preview, site[pictureFile("thumbs", d.ID)])) {
			t.Error("its preview is not the indexed picture's thumbnail")
		}
		return nil
	}))
}

func TestANodeThatHasLeftTheTreeDoesNotPublishItsParent(t *testing.T) {
	x, dir := halfPublic(t)
	root, err := x.Node(t.Context(), "root", index.Query{})
	fixture.Must(t, err)
	branch := index.Query{In: root.Children[0].ID}
	fixture.Must(t, x.Each(t.Context(), index.Selection{Query: branch}, func(d index.Detail) error {
		return os.Remove(filepath.Join(dir, d.Name))
	}))
	info, err := x.Info()
	fixture.Must(t, err)
	_, err = index.Build(t.Context(), info.Dir, nil, index.BuildOptions{})
	fixture.Must(t, err)
	if n, err := x.Node(t.Context(), branch.In, index.Query{}); err != nil || n.ID == branch.In {
		t.Fatalf("the node was not retired: %v, %v", n.Crumb, err)
	}
	if count, err := WriteSite(t.Context(), x, t.TempDir(), SiteOptions{Query: branch}); !errors.Is(err, index.ErrNotFound) {
		t.Errorf("%d pictures were published, %v", count, err)
	}
}

func TestASiteOfNoPicturesIsEmpty(t *testing.T) {
	x, _ := halfPublic(t)
	site := publish(t, x, SiteOptions{Query: index.Query{From: "2500"}, PreviewSize: 100})
	if len(site.pictures(t, "root")) > 0 || site.holding("heron") != nil || site.holding("data/previews/p") != nil {
		t.Error("something was published")
	}
}

// Earlier releases took a site's pictures in. Here a site is missed for want of its script.
func TestASiteThatWasIndexedLeavesTheIndex(t *testing.T) {
	x, dir := halfPublic(t)
	out := filepath.Join(dir, "public")
	_, err := WriteSite(t.Context(), x, out, SiteOptions{Query: onlyPublic})
	fixture.Must(t, err)
	info, err := x.Info()
	fixture.Must(t, err)
	script := filepath.Join(out, "js", "static.js")
	fixture.Must(t, os.Rename(script, script+".away"))
	if report, err := index.Build(t.Context(), info.Dir, nil, index.BuildOptions{}); err != nil || report.Items <= info.Items {
		t.Fatalf("got %+v, %v", report, err)
	}
	fixture.Must(t, os.Rename(script+".away", script))
	if report, err := index.Build(t.Context(), info.Dir, nil, index.BuildOptions{}); err != nil || report.Items != info.Items {
		t.Errorf("got %+v, %v", report, err)
	}
}
