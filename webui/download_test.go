package webui

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

func TestADownloadNeverHoldsAChangedOriginal(t *testing.T) {
	x, id, dir := served(t)
	h := Handler(x, Options{})
	fixture.Write(t, dir, map[string][]byte{"copy.jpg": fixture.JPEG(99)})

	if got := ask(h, "GET", "/api/v1/items/"+id+"/original", nil); got.Code == http.StatusOK || !strings.Contains(got.Body.String(), "changed") {
		t.Errorf("the original gave %d", got.Code)
	}
	got := ask(h, "GET", "/api/v1/export?format=zip", nil)
	archive, err := zip.NewReader(bytes.NewReader(got.Body.Bytes()), int64(got.Body.Len()))
	fixture.Must(t, err)
	missing, err := fs.ReadFile(archive, "missing.txt")
	fixture.Must(t, err)
	const others = 20
	if len(archive.File) != others+1 || !bytes.Contains(missing, []byte("copy.jpg")) || bytes.Count(missing, []byte("\n")) != 1 {
		t.Errorf("the archive has %d members, and lacks %s", len(archive.File), missing)
	}
}
