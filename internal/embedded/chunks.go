package embedded

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/espalier/espalier/internal/bigendian"
)

// Chunks yields the named parts of a PNG or WebP file.
func Chunks(data []byte, format string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		start := uint64(8)
		if format == "webp" {
			start = 12
		}
		for rest := bigendian.From(data, start); len(rest) >= 8; {
			name := rest[4:8]
			size := uint64(binary.BigEndian.Uint32(rest))
			after := uint64(4) // the checksum
			if format == "webp" {
				name = rest[:4]
				size = uint64(binary.LittleEndian.Uint32(rest[4:]))
				after = size & 1 // padding
			}
			if 8+size > uint64(len(rest)) || !yield(string(name), rest[8:8+size]) {
				return
			}
			rest = bigendian.From(rest, 8+size+after)
		}
	}
}

// Inflate returns nil for what is damaged or larger than MaxBlock.
func Inflate(packed []byte) []byte {
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	return readBlock(r)
}

func readBlock(r io.Reader) []byte {
	data, err := io.ReadAll(io.LimitReader(r, MaxBlock+1))
	if err != nil || len(data) > MaxBlock {
		return nil
	}
	return data
}

// readWebP goes by the chunks, and not by the header's flags, which some writers leave unset.
func (b *Blocks) readWebP(data []byte) {
	for name, body := range Chunks(data, "webp") {
		switch name {
		case "EXIF":
			b.addEXIF(body)
		case "XMP ", "XMP\x00":
			b.XMP = append(b.XMP, body)
		}
	}
}

// A Text is the content of one of a PNG's text chunks.
type Text struct {
	Data     []byte
	language string
	packed   bool
}

const (
	xmpKeyword = "xml:com.adobe.xmp"
	// ImageMagick, Exiv2 and GIMP write blocks under this prefix, in hexadecimal.
	rawProfile = "raw profile type "
	// maxLanguages bounds the chunks that are unpacked for one keyword.
	maxLanguages = 8
)

// pngKeywords are those of the text chunks that are read, in lower case.
var pngKeywords = []string{
	"title", "description", "comment", "keywords", "creation time", "author", "copyright", xmpKeyword,
	rawProfile + "exif", rawProfile + "app1", rawProfile + "iptc", rawProfile + "8bim", rawProfile + "xmp",
}

// chunkText reads what follows the keyword in a text chunk.
func chunkText(name string, rest []byte) Text {
	if name == "tEXt" || len(rest) < 2 {
		return Text{Data: rest}
	}
	if name == "zTXt" {
		return Text{Data: rest[1:], packed: true}
	}
	fields := bytes.SplitN(rest[2:], []byte{0}, 3) // language, translated keyword, text
	return Text{Data: fields[len(fields)-1], language: string(fields[0]), packed: rest[0] != 0}
}

// readPNG reads chunks before the pixels and after them.
func (b *Blocks) readPNG(data []byte) {
	b.Texts = map[string][]Text{}
	for name, body := range Chunks(data, "png") {
		switch name {
		case "eXIf", "exIf": // the second is from before the standard
			b.addEXIF(body)
		case "tEXt", "zTXt", "iTXt":
			keyword, rest, _ := bytes.Cut(body, []byte{0})
			b.addText(strings.ToLower(string(keyword)), chunkText(name, rest))
		}
	}
	for _, keyword := range slices.Sorted(maps.Keys(b.Texts)) {
		for i := range b.Texts[keyword] {
			text := &b.Texts[keyword][i]
			b.unpack(text)
			if keyword == xmpKeyword {
				b.XMP = append(b.XMP, text.Data)
			} else if strings.HasPrefix(keyword, rawProfile) {
				b.addRawProfile(text.Data)
			}
		}
	}
}

// addText keeps the last text of each keyword, and of a title or description, that in each language.
func (b *Blocks) addText(keyword string, text Text) {
	if !slices.Contains(pngKeywords, keyword) {
		return
	}
	if keyword != "title" && keyword != "description" {
		text.language = ""
	}
	texts := b.Texts[keyword]
	if at := slices.IndexFunc(texts, func(t Text) bool { return t.language == text.language }); at >= 0 {
		texts[at] = text
	} else if len(texts) < maxLanguages {
		b.Texts[keyword] = append(texts, text)
	}
}

func (b *Blocks) unpack(text *Text) {
	if text.packed {
		text.Data = Inflate(text.Data)
		b.Oversize = b.Oversize || text.Data == nil
	}
	if len(text.Data) > MaxBlock {
		text.Data = text.Data[:MaxBlock]
		b.Oversize = true
	}
}

// addRawProfile reads a name, a length and lines of hexadecimal. Writers disagree on
// which name stands for what, so the content decides.
func (b *Blocks) addRawProfile(text []byte) {
	_, text, _ = bytes.Cut(bigendian.From(text, 1), []byte("\n"))          // the name, which may be empty
	_, text, _ = bytes.Cut(text, []byte("\n"))                             // the length
	block, _ := hex.AppendDecode(nil, bytes.Join(bytes.Fields(text), nil)) // what comes before a fault serves
	block = bytes.TrimPrefix(block, []byte("Photoshop 3.0\x00"))
	switch {
	case len(block) == 0:
	case block[0] == iptcMarker:
		b.addIPTC(block)
	case bytes.HasPrefix(block, []byte("8BIM")):
		b.readResources(block)
	case block[0] == 'E' || block[0] == 'I' || block[0] == 'M':
		b.addEXIF(block)
	default:
		b.searchXMP(block)
	}
}
