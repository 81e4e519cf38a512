package features

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

// pngWithTexts returns a PNG with a compressed chunk for each key and text.
func pngWithTexts(t *testing.T, texts ...[2]string) []byte {
	var file bytes.Buffer
	fixture.Must(t, png.Encode(&file, fixture.Image(1, 16, 16)))
	var added []byte
	for _, text := range texts {
		chunk := bytes.NewBufferString("zTXt" + text[0] + "\x00\x00")
		packer := zlib.NewWriter(chunk)
		_, _ = packer.Write([]byte(text[1])) // Close reports it
		fixture.Must(t, packer.Close())
		added = binary.BigEndian.AppendUint32(added, uint32(chunk.Len()-len("zTXt")))
		added = append(added, chunk.Bytes()...)
		added = binary.BigEndian.AppendUint32(added, crc32.ChecksumIEEE(chunk.Bytes()))
	}
	const afterHeader = 33
	return slices.Insert(file.Bytes(), afterHeader, added...)
}

func TestMetadataPastALimitIsNamed(t *testing.T) {
	tags := func(n int) string {
		var list strings.Builder
		for i := range n {
			fmt.Fprintf(&list, "tag%d;", i)
		}
		return list.String()
	}
	caption := func(length int) [2]string { return [2]string{"Description", strings.Repeat("a", length)} }
	for name, c := range map[string]struct {
		texts         [][2]string
		caption, tags int
		warning       string
	}{
		"at the limits":     {[][2]string{caption(32 << 10), {"Keywords", tags(1000) + tags(1000)}}, 32 << 10, 1000, ""},
		"a long caption":    {[][2]string{caption(32<<10 + 1)}, 32 << 10, 0, "32 KiB"},
		"many tags":         {[][2]string{{"Keywords", tags(1001)}}, 0, 1000, "1001 tags"},
		"a large block":     {[][2]string{caption(4<<20 + 1)}, 0, 0, "4 MiB"},
		"after many others": {append(slices.Repeat([][2]string{{"Note", "a"}}, 50), caption(5)), 5, 0, ""},
	} {
		input := Input{Name: "a.png", Data: pngWithTexts(t, c.texts...)}
		fixture.Must(t, NewDecoder(Options{}).Decode(t.Context(), input, func(p Picture) error {
			warned := strings.Contains(p.Warning, c.warning) && (p.Warning == "") == (c.warning == "")
			if len(p.Meta.Caption) != c.caption || len(p.Meta.Tags) != c.tags || !warned {
				t.Errorf("%s: %d bytes of caption, %d tags, warning %q", name, len(p.Meta.Caption), len(p.Meta.Tags), p.Warning)
			}
			return nil
		}))
	}
}

func TestALongTextInXMPIsKeptInPartAndNamed(t *testing.T) {
	m, err := ReadXMP([]byte("<rdf:RDF><dc:description>" + strings.Repeat("é", 20_000) + "</dc:description></rdf:RDF>"))
	if m.Caption != strings.Repeat("é", 16<<10) || err == nil || !strings.Contains(err.Error(), "32 KiB") {
		t.Errorf("got %d bytes, %v", len(m.Caption), err)
	}
}
