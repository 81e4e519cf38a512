package features

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
)

// chunks yields the named parts of a PNG or WebP file.
func chunks(data []byte, format string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		start := 8
		if format == "webp" {
			start = 12
		}
		for rest := data[min(start, len(data)):]; len(rest) >= 8; {
			name := rest[4:8]
			size := int64(binary.BigEndian.Uint32(rest))
			after := int64(4)
			if format == "webp" {
				name, size = rest[:4], int64(binary.LittleEndian.Uint32(rest[4:]))
				after = size & 1
			}
			if 8+size+after > int64(len(rest)) || !yield(string(name), rest[8:8+size]) {
				return
			}
			rest = rest[8+size+after:]
		}
	}
}

// inflate returns nil for what is damaged or larger than metadata should be.
func inflate(packed []byte) []byte {
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(r, maxMetadata+1))
	if err != nil || len(data) > maxMetadata {
		return nil
	}
	return data
}

// profileOf returns the ICC profile of a PNG or WebP file, or nil.
func profileOf(data []byte, format string) []byte {
	if format != "png" && format != "webp" {
		return nil
	}
	for name, body := range chunks(data, format) {
		if name == "ICCP" {
			return body
		}
		if name == "iCCP" {
			_, packed, _ := bytes.Cut(body, []byte{0, 0})
			return inflate(packed)
		}
	}
	return nil
}

// pngKeys are the keywords of the text chunks that are read, in lower case.
var pngKeys = []string{"title", "description", "keywords", "creation time", "author", "xml:com.adobe.xmp"}

// chunkText returns what follows the keyword in a text chunk, and whether that is still compressed.
func chunkText(name string, rest []byte) (text []byte, packed bool) {
	if name == "tEXt" || len(rest) < 2 {
		return rest, false
	}
	if name == "zTXt" {
		return rest[1:], true
	}
	fields := bytes.SplitN(rest[2:], []byte{0}, 3) // language, translated keyword, text
	return fields[len(fields)-1], rest[0] != 0
}

// pngText reads a PNG's own text chunks, XMP among them. Of those with one keyword, the last counts.
func pngText(data []byte) (_ Metadata, warning string) {
	stored := map[string][]byte{}
	packed := map[string]bool{}
	for name, body := range chunks(data, "png") {
		if name != "tEXt" && name != "zTXt" && name != "iTXt" {
			continue
		}
		keyword, rest, _ := bytes.Cut(body, []byte{0})
		if key := strings.ToLower(string(keyword)); slices.Contains(pngKeys, key) {
			stored[key], packed[key] = chunkText(name, rest)
		}
	}
	texts := map[string]string{}
	for key, text := range stored {
		if packed[key] {
			text = inflate(text)
		}
		if packed[key] && text == nil || len(text) > maxMetadata {
			warning = fmt.Sprintf("a block of its metadata is damaged, or over the limit of %d MiB", maxMetadata>>20)
		}
		texts[key] = string(text[:min(len(text), maxMetadata)])
	}
	m := Metadata{
		Title: firstText(texts["title"]), Caption: firstText(texts["description"]),
		Tags: splitTags(texts["keywords"]), Taken: firstDate(texts["creation time"]),
	}
	m.add("creator", texts["author"])
	return findXMP([]byte(texts["xml:com.adobe.xmp"])).Over(m), warning
}
