// Package heif reads what a HEIC or AVIF file says of its primary picture, for the
// programs that decode it and then leave out its colours, its turn or its tiles.
// The layout is that of ISO/IEC 23008-12.
package heif

import (
	"encoding/binary"
	"image"
	"iter"

	"github.com/espalier/espalier/features/internal/cicp"
)

// A Picture holds the properties of a file's primary item. What the file does not say is zero.
type Picture struct {
	// Size is that of the stored pixels, before any turn.
	Size image.Point
	// Orientation is the item's rotation and mirroring, as EXIF would number them.
	Orientation int
	Space       cicp.Space
	Profile     []byte // ICC
	// Items are the coded pictures that make it up: itself, or its tiles row by row.
	Items []uint32
	// Columns is the number of tiles across, or 0 if it is not a grid.
	Columns int
}

// A cursor reads big-endian numbers, and zeros once its bytes are spent.
type cursor []byte

func (c *cursor) number(width int) (n uint32) {
	if len(*c) < width {
		*c = nil
		return 0
	}
	for _, b := range (*c)[:width] {
		n = n<<8 | uint32(b)
	}
	*c = (*c)[width:]
	return n
}

// header reads the start of a full box, whose version decides the width of the ids in it.
func (c *cursor) header() (idWidth int, flags uint32) {
	idWidth = 2
	if c.number(1) > 0 {
		idWidth = 4
	}
	return idWidth, c.number(3)
}

// boxes yields the type and body of each box in a sequence.
func boxes(data []byte) iter.Seq2[string, cursor] {
	return func(yield func(string, cursor) bool) {
		for len(data) >= 8 {
			size := uint64(binary.BigEndian.Uint32(data))
			start := uint64(8)
			if size == 1 && len(data) >= 16 {
				size = binary.BigEndian.Uint64(data[8:])
				start = 16
			} else if size == 0 {
				size = uint64(len(data))
			}
			if size < start || size > uint64(len(data)) || !yield(string(data[4:8]), data[start:size]) {
				return
			}
			data = data[size:]
		}
	}
}

func find(data []byte, wanted string) cursor {
	for kind, body := range boxes(data) {
		if kind == wanted {
			return body
		}
	}
	return nil
}

// Primary describes the picture that a file shows.
func Primary(file []byte) Picture {
	meta := find(file, "meta")
	meta.header()
	pitm := find(meta, "pitm")
	idWidth, _ := pitm.header()
	id := pitm.number(idWidth)
	p := describe(find(meta, "iprp"), id)
	p.Items = []uint32{id}
	tiles := derivedFrom(find(meta, "iref"), id)
	if len(tiles) == 0 {
		return p
	}
	tile := describe(find(meta, "iprp"), tiles[0])
	if p.Profile == nil && p.Space == (cicp.Space{}) { // some writers name the colours only on the tiles
		p.Profile = tile.Profile
		p.Space = tile.Space
	}
	if tile.Size.X < 1 || tile.Size.Y < 1 {
		return p
	}
	columns := (p.Size.X + tile.Size.X - 1) / tile.Size.X
	rows := (p.Size.Y + tile.Size.Y - 1) / tile.Size.Y
	if columns*rows == len(tiles) {
		p.Items = tiles
		p.Columns = columns
	}
	return p
}

// derivedFrom lists the items from which one is put together.
func derivedFrom(iref cursor, id uint32) (items []uint32) {
	idWidth, _ := iref.header()
	for kind, body := range boxes(iref) {
		if kind != "dimg" || body.number(idWidth) != id {
			continue
		}
		for count := body.number(2); count > 0 && len(body) > 0; count-- {
			items = append(items, body.number(idWidth))
		}
	}
	return items
}

// associations lists the numbers of an item's properties, in order. They count from 1.
func associations(ipma cursor, id uint32) (numbers []int) {
	idWidth, flags := ipma.header()
	numberWidth := 1 + int(flags&1)
	essential := uint32(1) << (8*numberWidth - 1)
	for entries := ipma.number(4); entries > 0 && len(ipma) > 0; entries-- {
		wanted := ipma.number(idWidth) == id
		for range ipma.number(1) {
			if number := ipma.number(numberWidth) &^ essential; wanted {
				numbers = append(numbers, int(number))
			}
		}
	}
	return numbers
}

// These give, for each EXIF orientation, the one that results from a further step.
var (
	afterQuarterTurn   = [9]int{1: 8, 8: 3, 3: 6, 6: 1, 2: 5, 5: 4, 4: 7, 7: 2} // anticlockwise
	afterFlipTopBottom = [9]int{1: 4, 4: 1, 2: 3, 3: 2, 5: 8, 8: 5, 6: 7, 7: 6}
	afterFlipLeftRight = [9]int{1: 2, 2: 1, 3: 4, 4: 3, 5: 6, 6: 5, 7: 8, 8: 7}
)

func describe(iprp cursor, id uint32) Picture {
	type property struct {
		kind string
		body cursor
	}
	properties := []property{{}} // number 0 means none
	for kind, body := range boxes(find(iprp, "ipco")) {
		properties = append(properties, property{kind, body})
	}
	p := Picture{Orientation: 1}
	for _, number := range associations(find(iprp, "ipma"), id) {
		if number < len(properties) {
			p.apply(properties[number].kind, properties[number].body)
		}
	}
	return p
}

func (p *Picture) apply(kind string, body cursor) {
	switch kind {
	case "ispe":
		body.header()
		p.Size.X = int(body.number(4))
		p.Size.Y = int(body.number(4))
	case "irot":
		for range body.number(1) & 3 {
			p.Orientation = afterQuarterTurn[p.Orientation]
		}
	case "imir":
		if body.number(1)&1 == 0 {
			p.Orientation = afterFlipTopBottom[p.Orientation]
		} else {
			p.Orientation = afterFlipLeftRight[p.Orientation]
		}
	case "colr":
		const nclx = 'n'<<24 | 'c'<<16 | 'l'<<8 | 'x'
		if body.number(4) == nclx {
			p.Space.Primaries = int(body.number(2))
			p.Space.Transfer = int(body.number(2))
		} else {
			p.Profile = body
		}
	}
}
