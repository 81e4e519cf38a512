// Package heif reads what a HEIC or AVIF file says of its primary picture, for the
// programs that decode it and then leave out its colours, its turn or its tiles.
// The layout is that of ISO/IEC 23008-12.
package heif

import (
	"image"

	"github.com/espalier/espalier/features/internal/cicp"
	"github.com/espalier/espalier/internal/bigendian"
	"github.com/espalier/espalier/internal/bmff"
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

// idWidth is the size of an item's id in a full box of some version.
func idWidth(version uint64) uint64 {
	if version > 0 {
		return 4
	}
	return 2
}

// Primary describes the picture that a file shows.
func Primary(file []byte) Picture {
	meta, _, _ := bmff.Full(bmff.Find(file, "meta"))
	pitm, version, _ := bmff.Full(bmff.Find(meta.Rest, "pitm"))
	id := uint32(pitm.Number(idWidth(version)))
	iprp := bmff.Find(meta.Rest, "iprp")
	p := describe(iprp, id)
	p.Items = []uint32{id}
	tiles := derivedFrom(bmff.Find(meta.Rest, "iref"), id)
	if len(tiles) == 0 {
		return p
	}
	tile := describe(iprp, tiles[0])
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
func derivedFrom(iref []byte, id uint32) (items []uint32) {
	references, version, _ := bmff.Full(iref)
	for kind, body := range bmff.Boxes(references.Rest) {
		c := bigendian.Cursor{Rest: body}
		if kind != "dimg" || c.Number(idWidth(version)) != uint64(id) {
			continue
		}
		for count := c.Number(2); count > 0 && len(c.Rest) > 0; count-- {
			items = append(items, uint32(c.Number(idWidth(version))))
		}
	}
	return items
}

// associations lists the numbers of an item's properties, in order. They count from 1.
func associations(ipma []byte, id uint32) (numbers []int) {
	c, version, flags := bmff.Full(ipma)
	numberWidth := 1 + flags&1
	essential := uint64(1) << (8*numberWidth - 1)
	for entries := c.Number(4); entries > 0 && len(c.Rest) > 0; entries-- {
		wanted := c.Number(idWidth(version)) == uint64(id)
		for range c.Number(1) {
			if number := c.Number(numberWidth) &^ essential; wanted {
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

func describe(iprp []byte, id uint32) Picture {
	type property struct {
		kind string
		body []byte
	}
	properties := []property{{}} // number 0 means none
	for kind, body := range bmff.Boxes(bmff.Find(iprp, "ipco")) {
		properties = append(properties, property{kind, body})
	}
	p := Picture{Orientation: 1}
	for _, number := range associations(bmff.Find(iprp, "ipma"), id) {
		if number < len(properties) {
			p.apply(properties[number].kind, properties[number].body)
		}
	}
	return p
}

func (p *Picture) apply(kind string, body []byte) {
	c := &bigendian.Cursor{Rest: body}
	switch kind {
	case "ispe":
		c, _, _ = bmff.Full(body)
		p.Size.X = int(c.Number(4))
		p.Size.Y = int(c.Number(4))
	case "irot":
		for range c.Number(1) & 3 {
			p.Orientation = afterQuarterTurn[p.Orientation]
		}
	case "imir":
		if c.Number(1)&1 == 0 {
			p.Orientation = afterFlipTopBottom[p.Orientation]
		} else {
			p.Orientation = afterFlipLeftRight[p.Orientation]
		}
	case "colr":
		const nclx = 'n'<<24 | 'c'<<16 | 'l'<<8 | 'x'
		if c.Number(4) == nclx {
			p.Space.Primaries = int(c.Number(2))
			p.Space.Transfer = int(c.Number(2))
		} else {
			p.Profile = c.Rest
		}
	}
}
