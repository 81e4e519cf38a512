package duplicates

import (
	"cmp"
	"slices"

	"github.com/espalier/espalier/features"
)

// A File is what a copy's file is like, and what is said of it.
type File struct {
	Kind          features.Kind
	Format        string
	Width, Height int
	Size          int64
	Companions    int
	InContainer   bool
	// Own is the metadata in its bytes, and Outer that of tables, sidecars and pages.
	Own, Outer features.Metadata
}

// A Copy is what is known of one picture of a stack.
type Copy struct {
	Number  uint32 // the caller's
	Content uint64
	File
	Thumb     []byte
	Sharpness Sharpness
	Soft      bool
	// Place is the path from the top of the file system, and on into any archive.
	Place []string
}

// Rank sorts copies so that the one which a photographer would keep is first.
func Rank(copies []Copy, folders *Folders) {
	merits := make([]merit, len(copies))
	for i := range copies {
		merits[i] = meritOf(copies[i])
	}
	slices.SortFunc(merits, func(a, b merit) int { return cmp.Compare(a.Content, b.Content) })
	distinct := slices.CompactFunc(slices.Clone(merits), func(a, b merit) bool { return a.Content == b.Content })
	if len(distinct) > 1 {
		judgePixels(merits, distinct)
	}
	slices.SortFunc(merits, func(a, b merit) int {
		if order := slices.Compare(b.scores(), a.scores()); order != 0 {
			return order
		}
		return cmp.Or(folders.compare(a.Place, b.Place), cmp.Compare(a.Number, b.Number))
	})
	for i := range merits {
		copies[i] = merits[i].Copy
	}
}

type merit struct {
	Copy
	pixels int64
	// provenance counts what the file says of its shot: the camera, the time and the place.
	provenance       int64
	coloured, lesser bool
}

func meritOf(c Copy) merit {
	own := c.Own
	return merit{
		Copy:       c,
		pixels:     int64(c.Width) * int64(c.Height),
		provenance: count(own.Camera != "", own.Taken != "", own.GPS != nil),
	}
}

// scores lists what a copy is kept for, the weightiest first. More is better.
func (m *merit) scores() []int64 {
	return []int64{
		count(m.Kind != features.Video), // a still is never given up for a frame
		count(m.coloured),
		count(!m.lesser),
		count(m.Kind == features.Raw),
		m.provenance,
		m.pixels,
		int64(m.Companions),
		words(m.Own),
		count(isLossless(m.Format)), // a screenshot's PNG is often smaller than the JPEG made from it
		m.Size,
		words(m.Outer),
		count(!m.InContainer),
	}
}

func words(m features.Metadata) int64 { return count(m.Title != "", m.Caption != "", len(m.Tags) > 0) }

func count(conditions ...bool) (n int64) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

// maxRivals bounds the copies, the sharpest, that each is measured against.
const maxRivals = 16

// judgePixels finds the copies that have colour, and those that have lost detail.
func judgePixels(merits, distinct []merit) {
	coloured := map[uint64]bool{}
	for _, m := range distinct {
		coloured[m.Content] = decodeThumb(m.Thumb).hasColour()
	}
	slices.SortStableFunc(distinct, func(a, b merit) int { return cmp.Compare(b.Sharpness, a.Sharpness) })
	rivals := distinct[:min(len(distinct), maxRivals)]
	for i := range merits {
		m := &merits[i]
		m.coloured = coloured[m.Content]
		m.lesser = slices.ContainsFunc(rivals, func(rival merit) bool { return outdoes(&rival, m) })
	}
}

const (
	// A copy without metadata outdoes one with it by this much more of both pixels and
	// sharpness, or by more pixels than anyone enlarges to.
	strippedMargin = 1.5
	maxEnlargement = 4 * 4
	// A copy outdoes another by this much more sharpness. Against a larger one from a
	// camera, or one of its own size, it needs more, as exports are often sharpened.
	blurMargin      = 1.25
	sharpenedMargin = 1.6
	// A soft copy was enlarged from one that has at most this share of its pixels, and at least this share of its sharpness.
	enlargedFromPixels    = 0.3
	enlargedFromSharpness = 0.9
	// blockEnergy is the mean squared slope that hard compression can add to a smooth picture.
	blockEnergy = 4
)

// outdoes reports whether a rival plainly shows more than a copy: the copy is
// shrunk, or it is blurred, perhaps by being enlarged.
func outdoes(rival, m *merit) bool {
	larger := float64(rival.pixels) / float64(m.pixels)
	switch {
	case m.Sharpness == 0:
		return false
	case rival.provenance < m.provenance && larger > maxEnlargement:
		return blurMargin*rival.Sharpness > m.Sharpness
	case rival.provenance < m.provenance:
		return larger >= strippedMargin && rival.sureSharpness() > strippedMargin*m.Sharpness
	case m.Soft && m.provenance == 0 && larger <= enlargedFromPixels: // a camera's own file may be merely out of focus
		return rival.sureSharpness() > enlargedFromSharpness*m.Sharpness
	case larger == 1 || larger < 1 && m.provenance > 0:
		return rival.sureSharpness() > sharpenedMargin*m.Sharpness
	}
	return rival.sureSharpness() > blurMargin*m.Sharpness
}

// sureSharpness leaves out what may be only the edges of JPEG's blocks.
func (m *merit) sureSharpness() Sharpness {
	width := Sharpness(m.Width)
	height := Sharpness(m.Height)
	return m.Sharpness - blockEnergy*(width*width+height*height)
}
