package features

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"iter"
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

// pngText reads a PNG's own text chunks, XMP among them.
func pngText(data []byte) Metadata {
	texts, count := map[string]string{}, 0
	for name, body := range chunks(data, "png") {
		if name != "tEXt" && name != "zTXt" && name != "iTXt" {
			continue
		}
		key, text, _ := bytes.Cut(body, []byte{0})
		count++
		if len(text) < 2 || count > 32 {
			continue
		}
		if name == "zTXt" {
			text = inflate(text[1:])
		} else if fields := bytes.SplitN(text[2:], []byte{0}, 3); name == "iTXt" &&
			len(fields) == 3 { // language, translated key, text
			if packed := text[0] != 0; packed {
				text = inflate(fields[2])
			} else {
				text = fields[2]
			}
		}
		texts[strings.ToLower(string(key))] = string(text)
	}
	m := Metadata{
		Title: firstText(texts["title"]), Caption: firstText(texts["description"]),
		Tags: splitTags(texts["keywords"]), Taken: firstDate(texts["creation time"]),
	}
	m.add("creator", texts["author"])
	return findXMP([]byte(texts["xml:com.adobe.xmp"])).Over(m)
}
