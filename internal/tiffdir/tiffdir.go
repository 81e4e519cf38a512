// Package tiffdir lists the pages of a TIFF or BigTIFF file, and presents each
// as a classic one-page TIFF, which is all that Go's decoder reads.
package tiffdir

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
)

// MaxPages bounds the chain of directories.
const MaxPages = 10000

// Tags of TIFF 6.0 and its supplements.
const (
	SubfileType   = 254
	Width         = 256
	Height        = 257
	BitsPerSample = 258
	Orientation   = 274
	Samples       = 277
	RowsPerStrip  = 278
	Planar        = 284
	TileLength    = 323
	SubIFDs       = 330
	ICCProfile    = 34675
	DNGVersion    = 50706
)

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// A Page is one directory. The zero value has no tags.
type Page struct {
	file    []byte
	order   byteOrder
	entries []entry
	// The sizes of an offset and of a directory's count.
	word, counter uint64
}

type entry struct {
	tag, kind uint16
	count     uint64
	value     []byte
}

// widths has the bytes of one value of each type. Exif 3.0 added 129, for UTF-8.
var widths = map[uint16]uint64{
	1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 18: 8, 129: 1,
}

// Pages returns the directories that can be read, at least one.
func Pages(file []byte) ([]Page, error) { return chain(file, MaxPages+1) }

// First returns the first directory.
func First(file []byte) (Page, error) {
	pages, err := chain(file, 1)
	if err != nil {
		return Page{}, err
	}
	return pages[0], nil
}

func chain(file []byte, limit int) ([]Page, error) {
	if len(file) < 16 {
		return nil, errors.New("the TIFF is cut short")
	}
	blank := Page{file: file, order: binary.LittleEndian, word: 4, counter: 2}
	if file[0] == 'M' {
		blank.order = binary.BigEndian
	}
	const bigTIFF = 43
	if blank.order.Uint16(file[2:]) == bigTIFF {
		blank.word = 8
		blank.counter = 8
	}
	var pages []Page
	seen := map[uint64]bool{}
	budget := uint64(len(file)) // directories of a sound file do not overlap
	for at := blank.number(file[blank.word:], blank.word); !seen[at] && len(pages) < limit; {
		seen[at] = true
		page, end, ok := blank.directory(at, budget)
		if !ok {
			break
		}
		pages = append(pages, page)
		budget -= end - at - blank.counter
		if end > uint64(len(file))-blank.word {
			break
		}
		at = page.number(file[end:], blank.word)
	}
	if len(pages) == 0 {
		return nil, errors.New("the TIFF has no readable directory")
	}
	return pages, nil
}

// directory reads another directory of p's file, unless its entries take more bytes than
// the budget. It passes over those of no known type: editors blank entries so.
func (p Page) directory(at, budget uint64) (page Page, end uint64, ok bool) {
	size := uint64(len(p.file))
	if at == 0 || at > size-p.counter {
		return Page{}, 0, false
	}
	entrySize := 4 + 2*p.word
	count := p.number(p.file[at:], p.counter)
	at += p.counter
	if count > min(size-at, budget)/entrySize {
		return Page{}, 0, false
	}
	page = p
	page.entries = nil
	for range count {
		e := entry{tag: p.order.Uint16(p.file[at:]), kind: p.order.Uint16(p.file[at+2:]), count: p.number(p.file[at+4:], p.word)}
		start := at + 4 + p.word
		length := min(e.count, size) * widths[e.kind]
		if length > p.word {
			start = p.number(p.file[start:], p.word)
		}
		if length > 0 && start <= size && length <= size-start && e.count <= size {
			e.value = p.file[start : start+length]
			page.entries = append(page.entries, e)
		}
		at += entrySize
	}
	return page, at, true
}

func (p Page) number(b []byte, width uint64) uint64 {
	switch width {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(p.order.Uint16(b))
	case 4:
		return uint64(p.order.Uint32(b))
	}
	return p.order.Uint64(b)
}

// Bytes returns a tag's value as stored, or nil.
func (p Page) Bytes(tag uint16) []byte {
	for _, e := range p.entries {
		if e.tag == tag {
			return e.value
		}
	}
	return nil
}

// Int returns a tag's first number, or 0.
func (p Page) Int(tag uint16) int {
	for _, e := range p.entries {
		if e.tag == tag {
			return int(min(p.number(e.value, widths[e.kind]), math.MaxInt32))
		}
	}
	return 0
}

// Numbers returns all of a tag's numbers.
func (p Page) Numbers(tag uint16) (numbers []uint64) {
	for _, e := range p.entries {
		if e.tag == tag {
			for i := range e.count {
				numbers = append(numbers, p.number(e.value[i*widths[e.kind]:], widths[e.kind]))
			}
			break
		}
	}
	return numbers
}

// maxTail bounds the rewritten directory.
const maxTail = 32 << 20

// Alone returns the file with a new header, which points at this page's
// directory, rewritten after the end. Pixel data stays where it is.
func (p Page) Alone() *io.SectionReader {
	start := len(p.file)
	entries, values := []byte{}, []byte{}
	for _, e := range p.entries {
		if len(values)+len(e.value) > maxTail || len(entries) >= 12*math.MaxUint16 {
			continue
		}
		if e.kind == 16 { // BigTIFF's 64-bit offsets
			narrow := make([]byte, 0, 4*e.count)
			for i := range e.count {
				narrow = p.order.AppendUint32(narrow, uint32(p.order.Uint64(e.value[8*i:])))
			}
			e.kind = 4
			e.value = narrow
		}
		entries = p.order.AppendUint32(p.order.AppendUint16(p.order.AppendUint16(entries, e.tag), e.kind), uint32(e.count))
		if len(e.value) <= 4 {
			entries = append(append(entries, e.value...), make([]byte, 4-len(e.value))...)
		} else {
			entries = p.order.AppendUint32(entries, uint32(start+len(values)))
			values = append(values, e.value...)
		}
	}
	header := p.order.AppendUint32(p.order.AppendUint16(p.file[:2:2], 42), uint32(start+len(values)))
	tail := append(append(p.order.AppendUint16(values, uint16(len(entries)/12)), entries...), 0, 0, 0, 0)
	return io.NewSectionReader(joined{header, p.file[len(header):], tail}, 0, int64(start+len(tail)))
}

// joined reads several slices as one.
type joined [][]byte

func (j joined) ReadAt(p []byte, at int64) (n int, err error) {
	for _, part := range j {
		n += copy(p[n:], part[min(at, int64(len(part))):])
		at = max(0, at-int64(len(part)))
	}
	if n < len(p) {
		err = io.EOF
	}
	return n, err
}
