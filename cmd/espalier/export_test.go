package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/internal/fixture"
	"github.com/espalier/espalier/internal/npy"
)

// inExportFolder moves the test to a folder of files, with "ix" as the index of every command.
func inExportFolder(t *testing.T, files map[string][]byte) {
	t.Chdir(t.TempDir())
	t.Setenv("ESPALIER_INDEX", "ix")
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	fixture.Write(t, ".", files)
}

// filesUnder returns the content of every regular file, by its path.
func filesUnder(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	fixture.Must(t, filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		files[filepath.ToSlash(path)] = string(data)
		return err
	}))
	return files
}

func tarGzipOf(t *testing.T, seed int) []byte {
	path := filepath.Join(t.TempDir(), "a.tar")
	fixture.Tar(t, path, map[string][]byte{"a.jpg": fixture.JPEG(seed)})
	plain, err := os.ReadFile(path)
	fixture.Must(t, err)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(plain) // Close reports it
	fixture.Must(t, w.Close())
	return packed.Bytes()
}

func matrixOf(t *testing.T, rows int) []byte {
	var data bytes.Buffer
	array := npy.NewWriter[float32](&data, rows, 2)
	for i := range rows {
		fixture.Must(t, array.Write([]float32{1, float32(i)}))
	}
	fixture.Must(t, array.Close())
	return data.Bytes()
}

func TestNoOutputReplacesWhatABuildReads(t *testing.T) {
	caption := []byte(`{"caption":"typed by hand"}`)
	kb, err := os.ReadFile(filepath.Join(fixture.Root(t), "index/testdata/format1/kb/concepts.kb"))
	fixture.Must(t, err)
	inExportFolder(t, map[string][]byte{
		"p/0.jpg": fixture.JPEG(0), "p/0.json": caption, "p/0.TXT": []byte("typed"), "p/metadata.json": []byte(`{"title":"Album"}`),
		"p/bare": fixture.JPEG(1), "p/old.tar.gz": tarGzipOf(t, 2), "p/page.html": []byte(`<img src="0.jpg" alt="a cat">`),
		"far/1.jpg": fixture.JPEG(3), "far/1.json": caption, "far/old.tgz": tarGzipOf(t, 4),
		"lone/2.jpg": fixture.JPEG(5), "lone/2.jpg.json": caption, "linked.tgz": tarGzipOf(t, 6),
		"t.csv": []byte("path,title\nadopted,A\n"), "adopted": fixture.JPEG(7), "other.png": []byte("in no source"),
		"kb/concepts.kb": kb, "x.npy": matrixOf(t, 20),
	})
	for link, to := range map[string]string{
		"p/far": "../far", "p/near.tgz": "../linked.tgz", "soft.jsonl": "p/0.json", "door": "p", "p/down.zip": "../nowhere.zip",
	} {
		fixture.Must(t, os.Symlink(to, link))
	}
	fixture.Must(t, os.Link("p/old.tar.gz", "hard.zip"))
	runJSON[index.Report](t, "build", "p", "lone/2.jpg", "t.csv", "--kb", "kb")
	before := filesUnder(t, ".")
	for out := range strings.FieldsSeq(`p/0.jpg p/0.json p/0.TXT p/metadata.json p/bare p/old.tar.gz p/page.html far/1.json far/old.tgz
		p/far/1.json lone/2.jpg.json linked.tgz p/near.tgz t.csv adopted other.png kb/concepts.kb soft.jsonl hard.zip door/0.json
		p/down.zip p/none/../0.json p/far/../t.csv ix/espalier.json ix/segments/new.csv ix/generations/000001/columns`) {
		for _, command := range []string{"export --format zip", "export --format csv", "cluster x.npy --fanout 2"} {
			got := run(t, "", append(strings.Fields(command), "--out", out)...)
			if got.code != 2 || !strings.Contains(got.stderr, "another name") {
				t.Errorf("%s --out %s: got %+v", command, out, got)
			}
		}
	}
	if !cmp.Equal(before, filesUnder(t, ".")) {
		t.Error("the files changed")
	}
}

func TestNoOutputReplacesVectorsOrASourceThatIsAway(t *testing.T) {
	inExportFolder(t, map[string][]byte{
		"p/0.jpg": fixture.JPEG(0), "p/1.jpg": fixture.JPEG(1), "t.csv": []byte("path\np/0.jpg\np/1.jpg\n"),
		"v.npy": matrixOf(t, 2), "x.npy": matrixOf(t, 20),
	})
	runJSON[index.Report](t, "build", "p", "t.csv", "--vectors", "v.npy")
	fixture.Must(t, os.Rename("t.csv", "away.csv"))
	fixture.Must(t, os.Rename("p", "away"))
	fixture.Must(t, os.Mkdir("p", 0o777)) // as a share that is not mounted
	for _, line := range []string{
		"export --out v.npy", "cluster x.npy --out v.npy", "cluster x.npy --out x.npy", "export --out t.csv",
		"export --format files --out p", "export --format site --out p", "export --format files --out -",
		"export --format files --out ix/segments/new", "kb build dump.xml --out p", "kb build dump.xml --out ix/generations/kb",
	} {
		if got := run(t, "", strings.Fields(line)...); got.code != 2 {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}

func TestAnEarlierExportIsReplaced(t *testing.T) {
	inExportFolder(t, map[string][]byte{"p/0.jpg": fixture.JPEG(0), "target.csv": []byte("old")})
	runJSON[index.Report](t, "build", "p")
	for out := range strings.FieldsSeq("o.zip o.json o.npy p/list.csv p/list.txt p/list.json p/list.parquet") {
		runJSON[any](t, "export", "--out", out)
		runJSON[any](t, "export", "--out", out)
	}

	// A link stays a link, a private file stays private, and another name keeps its bytes.
	fixture.Must(t, os.Chmod("target.csv", 0o600))
	fixture.Must(t, os.Symlink("target.csv", "link.csv"))
	fixture.Must(t, os.Link("target.csv", "backup.csv"))
	runJSON[any](t, "export", "--out", "link.csv")
	files := filesUnder(t, ".")
	info, err := os.Stat("target.csv")
	fixture.Must(t, err)
	if !strings.HasPrefix(files["target.csv"], "id,") || files["backup.csv"] != "old" || info.Mode().Perm() != 0o600 {
		t.Errorf("got %q with mode %v, and the backup has %q", files["target.csv"], info.Mode(), files["backup.csv"])
	}
}

func TestTheNameOfTheOutputDecidesItsFormat(t *testing.T) {
	inExportFolder(t, map[string][]byte{"p/0.jpg": fixture.JPEG(0)})
	runJSON[index.Report](t, "build", "p")
	here, err := os.Getwd()
	fixture.Must(t, err)
	for out, start := range map[string]string{
		"a.csv": "id,", "b.CSV": "id,", "c.Zip": "PK", "d.parquet": "PAR1", "e.npy": "\x93NUMPY", "f.txt": here,
		"g.jsonl": "{", "h.ndjson": "{", "bare": "{", "run.2024": "{",
	} {
		runJSON[any](t, "export", "--out", out)
		if got := filesUnder(t, out)[out]; !strings.HasPrefix(got, start) {
			t.Errorf("%s starts with %.20q", out, got)
		}
	}
	runJSON[any](t, "export", "--out", "new/")
	runJSON[any](t, "export", "--out", "told.zip", "--format", "csv")
	if files := filesUnder(t, "."); files["new/0.jpg"] != files["p/0.jpg"] || !strings.HasPrefix(files["told.zip"], "id,") {
		t.Error("a folder's name, or --format, did not decide")
	}
	for out := range strings.FieldsSeq("a.xlsx a.tar.gz a.csv.gz a.TSV a.jpg") {
		if got := run(t, "", "export", "--out", out); got.code != 2 || !strings.Contains(got.stderr, "--format") {
			t.Errorf("%s: got %+v", out, got)
		}
	}
}

func namesInZip(t *testing.T, path string) (names []string) {
	archive, err := zip.OpenReader(path)
	fixture.Must(t, err)
	defer archive.Close()
	for _, f := range archive.File {
		names = append(names, f.Name)
	}
	return names
}

func TestAnExportThatLacksFilesNamesThemAndFails(t *testing.T) {
	inExportFolder(t, map[string][]byte{"p/0.jpg": fixture.JPEG(0), "q/1.jpg": fixture.JPEG(1), "q/2.tgz": tarGzipOf(t, 2)})
	runJSON[index.Report](t, "build", "p", "q")
	runJSON[any](t, "export", "--out", "earlier.zip")
	earlier := filesUnder(t, "earlier.zip")
	fixture.Must(t, os.Rename("q", "away"))
	for _, line := range []string{
		"--out new.zip", "--out earlier.zip", "--format zip --out -", "--out files/", "--links --out links/", "--format site --out site",
	} {
		got := run(t, "", strings.Fields("export "+line)...)
		said := strings.Contains(got.stderr, "2 of 3") && strings.Contains(got.stderr, "1.jpg") && strings.Contains(got.stderr, "2.tgz#a.jpg")
		if got.code != 1 || !said || strings.Contains(got.stderr, "0.jpg") || strings.Contains(got.stdout, "Wrote") {
			t.Errorf("%s: exit %d, %s", line, got.code, got.stderr)
		}
	}
	if diff := cmp.Diff([]string{"0.jpg", "missing.txt"}, namesInZip(t, "new.zip")); diff != "" {
		t.Error(diff)
	}
	leftovers, _ := filepath.Glob("*.part")
	if !cmp.Equal(earlier, filesUnder(t, "earlier.zip")) || len(leftovers) > 0 {
		t.Errorf("the earlier export changed, or %q were left", leftovers)
	}

	var report struct {
		Items   int
		Missing []index.Skip
	}
	got := run(t, "", "export", "--out", "json.zip", "--json")
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || got.code != 1 || report.Items != 1 || len(report.Missing) != 2 {
		t.Errorf("got %+v", got)
	}
	runJSON[any](t, "export", "--out", "table.csv") // which needs no original
}

func TestAFailedExportLeavesTheEarlierFile(t *testing.T) {
	inExportFolder(t, map[string][]byte{"p/0.jpg": fixture.JPEG(0), "o.csv": []byte("earlier")})
	runJSON[index.Report](t, "build", "p")
	before := filesUnder(t, ".")
	if got := run(t, "", "export", "--out", "o.csv", "--node", "n999"); got.code == 0 || !cmp.Equal(before, filesUnder(t, ".")) {
		t.Errorf("got %+v", got)
	}
}

func TestAnExportSaysThatItsQueryWasCorrected(t *testing.T) {
	inExportFolder(t, map[string][]byte{"p/lighthouse.jpg": fixture.JPEG(0)})
	runJSON[index.Report](t, "build", "p")
	for query, corrected := range map[string]bool{"lighthouse": false, "lightouse": true} {
		got := run(t, "", "export", "--query", query, "--out", "-")
		if got.code != 0 || strings.Contains(got.stderr, "Nothing matches exactly") != corrected {
			t.Errorf("%s: got %+v", query, got)
		}
	}
}
