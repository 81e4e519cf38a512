package embedded

import "bytes"

// maxItems bounds the items of metadata that are read. Depth and gain maps have their own.
const maxItems = 32

// readHEIF reads HEIC and AVIF, where metadata are items that the box "iinf" lists and "iloc" locates.
func (b *Blocks) readHEIF(data []byte) {
	const versionAndFlags = 4
	meta := from(box(data, "meta"), versionAndFlags)
	kinds := metadataItems(box(meta, "iinf"))
	c := cursor{rest: box(meta, "iloc")}
	version := c.version()
	sizes := c.number(2)
	layout := locationLayout{offset: sizes >> 12, length: sizes >> 8 & 15, base: sizes >> 4 & 15, id: 2}
	if version > 0 {
		layout.method = 2
		layout.index = sizes & 15
	}
	if version > 1 {
		layout.id = 4
	}
	for count := c.number(layout.id); count > 0 && !c.short && len(kinds) > 0; count-- {
		item := layout.read(&c)
		kind, wanted := kinds[item.id]
		if !wanted {
			continue
		}
		delete(kinds, item.id)
		within := data
		if item.inMeta {
			within = box(meta, "idat")
		}
		if block := item.gather(within); kind == "Exif" {
			b.addOffsetEXIF(block)
		} else {
			b.XMP = append(b.XMP, block)
		}
	}
}

// version reads the start of a box that has a version and flags.
func (c *cursor) version() uint64 { return c.number(4) >> 24 }

// metadataItems returns the types of the items that hold EXIF or XMP, by id.
func metadataItems(list []byte) map[uint64]string {
	c := cursor{rest: list}
	if c.version() == 0 {
		c.number(2) // the count
	} else {
		c.number(4)
	}
	kinds := map[uint64]string{}
	for _, entry := range boxes(c.rest) {
		c := cursor{rest: entry}
		idWidth := uint64(2)
		if c.version() > 2 {
			idWidth = 4
		}
		id := c.number(idWidth)
		c.number(2) // its protection
		kind := string(c.bytes(4))
		isXMP := kind == "mime" && bytes.Contains(c.rest, []byte("application/rdf+xml"))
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

func (l locationLayout) read(c *cursor) location {
	item := location{id: c.number(l.id)}
	item.inMeta = c.number(l.method)&15 == 1
	c.number(2) // which file
	base := c.number(l.base)
	count := c.number(2)
	if l.length == 0 { // each would be all the rest, and reading them might take no bytes
		count = min(count, 1)
	}
	for ; count > 0 && !c.short; count-- {
		c.number(l.index)
		offset := base + c.number(l.offset)
		item.extents = append(item.extents, extent{offset, c.number(l.length)})
	}
	return item
}

// gather joins an item's extents, up to a byte past MaxBlock.
func (item location) gather(data []byte) (block []byte) {
	for _, e := range item.extents {
		part := from(data, e.offset)
		if e.length > 0 {
			part = part[:min(e.length, uint64(len(part)))]
		}
		block = append(block, part[:min(len(part), MaxBlock+1-len(block))]...)
	}
	return block
}
