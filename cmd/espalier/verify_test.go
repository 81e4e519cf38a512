package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/internal/fixture"
)

func TestRepairSaysWhatItCouldNotReadAgain(t *testing.T) {
	dir := t.TempDir()
	pictures := filepath.Join(dir, "pictures")
	away := filepath.Join(dir, "away")
	indexDir := filepath.Join(dir, "index")
	fixture.Pictures(t, pictures, 0, 100)
	runJSON[index.Report](t, "build", pictures, "--index", indexDir)
	segment := filepath.Join(indexDir, "segments", "000001.seg")
	data, err := os.ReadFile(segment)
	fixture.Must(t, err)
	data[len(data)/4] ^= 1 // among the thumbnails
	fixture.Must(t, errors.Join(os.WriteFile(segment, data, 0o600), os.Rename(pictures, away)))

	got := run(t, "", "verify", "--repair", "--index", indexDir)
	if got.code != 1 || strings.Contains(got.stdout, "sound") || !strings.Contains(got.stdout, "kept with their ids") {
		t.Errorf("got %+v", got)
	}
	if info := runJSON[index.Info](t, "info", "--index", indexDir); info.Items != 100 {
		t.Errorf("%d pictures are left", info.Items)
	}
	fixture.Must(t, os.Rename(away, pictures))
	if got := run(t, "", "verify", "--repair", "--index", indexDir); got.code != 0 || !strings.Contains(got.stdout, "The index is sound.") {
		t.Errorf("got %+v", got)
	}
}
