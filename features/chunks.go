package features

import (
	"bytes"

	"github.com/espalier/espalier/internal/date"
	"github.com/espalier/espalier/internal/embedded"
)

// profileOf returns the ICC profile of a PNG or WebP file, or nil.
func profileOf(data []byte, format string) []byte {
	if format != "png" && format != "webp" {
		return nil
	}
	for name, body := range embedded.Chunks(data, format) {
		if name == "ICCP" {
			return body
		}
		if name == "iCCP" {
			_, packed, _ := bytes.Cut(body, []byte{0, 0})
			return embedded.Inflate(packed)
		}
	}
	return nil
}

// readPNGTexts reads a PNG's own text chunks. The standard has some in Latin-1, but
// programs write UTF-8 in those too.
func readPNGTexts(chunks map[string][]embedded.Text) (r reading) {
	texts := func(keyword string) (all []string) {
		for _, text := range chunks[keyword] {
			all = append(all, undeclaredText(text.Data))
		}
		return all
	}
	r.setTitle(texts("title")...)
	r.setCaption(texts("description")...)
	r.comments = texts("comment")
	r.Tags = splitTags(firstText(texts("keywords")...))
	r.setDate(claimOf(firstText(texts("creation time")...), date.Creation))
	r.add("creator", texts("author")...)
	r.add("copyright", firstText(texts("copyright")...))
	return r
}
