package embedded

import (
	"bytes"

	"github.com/espalier/espalier/internal/bigendian"
	"github.com/espalier/espalier/internal/bmff"
)

// maxItems bounds the items of metadata that are read. Depth and gain maps have their own.
const maxItems = 32

// readHEIF reads HEIC and AVIF, where metadata are items that the box "iinf" lists and "iloc" locates.
func (b *Blocks) readHEIF(data []byte) {
	const versionAndFlags = 4
	meta := bigendian.From(bmff.Find(data, "meta"), versionAndFlags)
	kinds := metadataItems(bmff.Find(meta, "iinf"))
	c, version, _ := bmff.Full(bmff.Find(meta, "iloc"))
	sizes := c.Number(2)
	layout := locationLayout{offset: sizes >> 12, length: sizes >> 8 & 15, base: sizes >> 4 & 15, id: 2}
	if version > 0 {
		layout.method = 2
		layout.index = sizes & 15
	}
	if version > 1 {
		layout.id = 4
	}
	for count := c.Number(layout.id); count > 0 && !c.Short && len(kinds) > 0; count-- {
		item := layout.read(c)
		kind, wanted := kinds[item.id]
		if !wanted {
			continue
		}
		delete(kinds, item.id)
		within := data
		if item.inMeta {
			within = bmff.Find(meta, "idat")
		}
		if block := item.gather(within); kind == "Exif" {
			b.addOffsetEXIF(block)
		} else {
			b.XMP = append(b.XMP, block)
		}
	}
}

// metadataItems returns the types of the items that hold EXIF or XMP, by id.
func metadataItems(list []byte) map[uint64]string {
	c, version, _ := bmff.Full(list)
	if version == 0 {
		c.Number(2) // the count
	} else {
		c.Number(4)
	}
	kinds := map[uint64]string{}
	for _, entry := range bmff.Boxes(c.Rest) {
		c, version, _ := bmff.Full(entry)
		idWidth := uint64(2)
		if version > 2 {
			idWidth = 4
		}
		id := c.Number(idWidth)
		c.Number(2) // its protection
		kind := string(c.Bytes(4))
		isXMP := kind == "mime" && bytes.Contains(c.Rest, []byte("application/rdf+xml"))
		if (kind == "Exif" || isXMP) && len(kinds) < maxItems {
			kinds[id] = kind
		}
	}
	return kinds
}

// A locationLayout has the widths of the fields of "iloc", in bytes. Any may be 0.
type locationLayout struct{ id, method, base, index, offset, length uint64 }

type location struct {
	id      uint64
	inMeta  bool // in the box "idat", not in the file at large
	extents []extent
}

type extent struct{ offset, length uint64 }

func (l locationLayout) read(c *bigendian.Cursor) location {
	item := location{id: c.Number(l.id)}
	item.inMeta = c.Number(l.method)&15 == 1
	c.Number(2) // which file
	base := c.Number(l.base)
	count := c.Number(2)
	if l.length == 0 { // each would be all the rest, and reading them might take no bytes
		count = min(count, 1)
	}
	for ; count > 0 && !c.Short; count-- {
		c.Number(l.index)
		offset := base + c.Number(l.offset)
		item.extents = append(item.extents, extent{offset, c.Number(l.length)})
	}
	return item
}

// gather joins an item's extents, up to a byte past MaxBlock.
func (item location) gather(data []byte) (block []byte) {
	for _, e := range item.extents {
		part := bigendian.From(data, e.offset)
		if e.length > 0 {
			part = part[:min(e.length, uint64(len(part)))]
		}
		block = append(block, part[:min(len(part), MaxBlock+1-len(block))]...)
	}
	return block
}
