package source

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

func FuzzContainers(f *testing.F) {
	for _, name := range []string{
		"tar/linked.tar", "tar/c.tar.xz", "warc/a.warc", "zip-deflate64/a.zip", "zip-methods/a.zip",
		"../parquet/types.parquet", "../parquet/hf-image-list.parquet",
	} {
		data, err := os.ReadFile(filepath.Join("../../testdata/archives", name))
		fixture.Must(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		zipField(data, zipUnicodePath)
		dir := t.TempDir()
		fixture.Write(t, dir, map[string][]byte{"a": data})
		r := NewReader([]Source{{Location: dir, Root: dir}}, Options{}, nil)
		for _, form := range []Form{Zip, Tar, WARC, Parquet} {
			seen := map[string]bool{}
			_ = r.Expand(t.Context(), &File{Form: form, Path: "a"}, func(it Item) error {
				if it.Skip == "" && seen[it.Member] {
					t.Errorf("%q came twice", it.Member)
				}
				seen[it.Member] = seen[it.Member] || it.Skip == ""
				return nil
			})
		}
	})
}
