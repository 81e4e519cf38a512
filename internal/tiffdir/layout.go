package tiffdir

import (
	"cmp"
	"image"
)

// Tags that say how pixels are stored.
const (
	Compression  = 259
	Photometric  = 262
	StripOffsets = 273
	TileWidth    = 322
	TileOffsets  = 324
	JPEGTables   = 347
)

// Values of Compression.
const (
	Uncompressed = 1
	LZW          = 5
	OldJPEG      = 6
	JPEG         = 7
	Deflate      = 8
	OldDeflate   = 32946
	Zstandard    = 50000
)

// Values of Photometric.
const (
	WhiteIsZero = 0
	RGB         = 2
)

// maxTileSide bounds the work on a false file. It holds unless the picture is larger.
const maxTileSide = 4096

// A Layout says where a page's strips or tiles lie, in the picture and in the file.
type Layout struct {
	Size, Block image.Point
	// Offsets has Count entries for each plane.
	Offsets []uint64
}

// Layout reports false if the page's blocks do not cover it.
func (p Page) Layout() (l Layout, sound bool) {
	l.Size = image.Pt(p.Int(Width), p.Int(Height))
	l.Block = image.Pt(l.Size.X, min(l.Size.Y, cmp.Or(p.Int(RowsPerStrip), l.Size.Y)))
	l.Offsets = p.Numbers(StripOffsets)
	if p.Int(TileWidth) > 0 {
		l.Block = image.Pt(p.Int(TileWidth), p.Int(TileLength))
		l.Offsets = p.Numbers(TileOffsets)
	}
	empty := min(l.Size.X, l.Size.Y, l.Block.X, l.Block.Y) < 1
	oversized := l.Block.X > max(l.Size.X, maxTileSide) || l.Block.Y > max(l.Size.Y, maxTileSide)
	return l, !empty && !oversized && len(l.Offsets) >= l.Count()
}

func (l Layout) across() int { return (l.Size.X + l.Block.X - 1) / l.Block.X }

// Count is the number of blocks in one plane.
func (l Layout) Count() int { return l.across() * ((l.Size.Y + l.Block.Y - 1) / l.Block.Y) }

// Area is the part of the picture that a block holds.
func (l Layout) Area(block int) image.Rectangle {
	corner := image.Pt(block%l.across()*l.Block.X, block%l.Count()/l.across()*l.Block.Y)
	return image.Rectangle{corner, corner.Add(l.Block)}.Intersect(image.Rectangle{Max: l.Size})
}
