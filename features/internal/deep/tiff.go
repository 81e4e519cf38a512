package deep

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/image/tiff/lzw"

	"github.com/espalier/espalier/internal/tiffdir"
)

// Tags of TIFF 6.0, and GDAL's for the value that means "no data".
const (
	tagPredictor    = 317
	tagExtraSamples = 338
	tagSampleFormat = 339
	tagNoData       = 42113
)

// Values of SampleFormat.
const (
	unsigned = 1
	signed   = 2
	float    = 3
)

// Limits beyond any real file, which bound the work on a false one.
const (
	maxBands    = 512
	maxRowBytes = 64 << 20
	maxWindow   = 32 << 20
)

// A TIFF is a page of deep samples. Go's decoder refuses all but plain 16-bit ones,
// and vips and FFmpeg clip them. It is read a row at a time, so any size takes little memory.
type TIFF struct {
	tiffdir.Layout

	file    []byte
	page    tiffdir.Page
	samples sampleCoding
	planes  int // that are read
	shown   int // bands: 1 for grey or 3 for colour
	alpha   int // the band that says which pixels are there, or -1
	noData  float64
}

// OpenTIFF returns nil for a page that is not deep, or is stored in a way that is not read here.
func OpenTIFF(file []byte, page tiffdir.Page) *TIFF {
	layout, sound := page.Layout()
	if !sound {
		return nil
	}
	bands := max(1, page.Int(tiffdir.Samples))
	t := &TIFF{Layout: layout, file: file, page: page, planes: 1, shown: 1, alpha: -1, noData: math.NaN()}
	t.samples = sampleCoding{
		format: cmp.Or(page.Int(tagSampleFormat), unsigned), bits: page.Int(tiffdir.BitsPerSample),
		bands: bands, predictor: page.Int(tagPredictor), bigEndian: file[0] == 'M',
	}
	if bands >= 3 { // of a satellite's many bands, the first three
		t.shown = 3
	}
	if bands == t.shown+1 && page.Int(tagExtraSamples) != 0 {
		t.alpha = t.shown
	}
	if page.Int(tiffdir.Planar) > 1 {
		t.planes = t.shown
		t.samples.bands = 1
		t.alpha = -1
	}
	if value, err := strconv.ParseFloat(strings.Trim(string(page.Bytes(tagNoData)), "\x00 "), 64); err == nil {
		t.noData = value
	}
	compressions := []int{0, tiffdir.Uncompressed, tiffdir.LZW, tiffdir.Deflate, tiffdir.OldDeflate, tiffdir.Zstandard}
	known := t.samples.known() && page.Int(tiffdir.Photometric) <= tiffdir.RGB && slices.Contains(compressions, page.Int(tiffdir.Compression))
	if !known || bands > maxBands || t.samples.rowBytes(t.Block.X) > maxRowBytes || len(t.Offsets)/t.planes < t.Count() {
		return nil
	}
	return t
}

// Memory is about what Decode allocates.
func (t *TIFF) Memory(side int) int64 {
	const perCell = 12 // a sum and a count
	cells, _ := cellsOf(t.Size, side)
	need := int64(cells.X)*int64(cells.Y)*int64(perCell*t.shown+4) + 2*int64(t.samples.rowBytes(t.Block.X))
	need += 8 * int64(t.Block.X) * int64(t.samples.bands)
	if t.page.Int(tiffdir.Compression) == tiffdir.Zstandard {
		need += maxWindow
	}
	return need
}

// Decode returns the picture made visible, with a longer side of at most twice
// side. Whole is false if some of its pixels could not be read.
func (t *TIFF) Decode(ctx context.Context, side int) (img image.Image, whole bool, err error) {
	g := newGrid(t.Size, side, t.shown)
	perPlane := t.Count()
	rows := newRowReader(t.samples, t.Block.X)
	var damage error
	for i, offset := range t.Offsets[:t.planes*perPlane] {
		if ctx.Err() != nil {
			return nil, false, ctx.Err()
		}
		if offset == 0 { // GDAL leaves out a tile that has no data
			continue
		}
		if err := t.readBlock(g, rows, offset, t.Area(i), i/perPlane); err != nil {
			damage = err
		}
	}
	if damage != nil && slices.Max(g.counts) == 0 {
		return nil, false, fmt.Errorf("it is damaged: %w", damage)
	}
	return g.image(t.window(g.survey())), damage == nil, nil
}

func (t *TIFF) window(s survey) window {
	w := s.window()
	if t.samples.format == unsigned && t.samples.bits == 16 {
		w = s.windowOf16()
	}
	if t.page.Bytes(tiffdir.Photometric) != nil && t.page.Int(tiffdir.Photometric) == tiffdir.WhiteIsZero {
		return window{black: w.white, white: w.black}
	}
	return w
}

func (t *TIFF) readBlock(g *grid, rows *rowReader, offset uint64, area image.Rectangle, plane int) error {
	if offset >= uint64(len(t.file)) {
		return errors.New("its pixels lie past its end")
	}
	stream, err := unpack(t.file[offset:], t.page.Int(tiffdir.Compression))
	if err != nil {
		return err
	}
	defer stream.Close()
	bands := t.samples.bands
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row, err := rows.next(stream)
		if err != nil {
			return err
		}
		for x := range area.Dx() {
			pixel := row[x*bands:][:bands]
			if t.alpha >= 0 && pixel[t.alpha] == 0 {
				continue
			}
			for band, sample := range pixel[:min(bands, t.shown)] {
				if !t.missing(sample) {
					g.add(area.Min.X+x, y, plane+band, sample)
				}
			}
		}
	}
	return nil
}

// missing reports a sample that marks a gap in the data. Maps often use the
// customary values without naming them.
func (t *TIFF) missing(sample float64) bool {
	const huge = 1e30 // the ends of float32's range, and infinity
	customary := sample == -9999 || sample == math.MinInt16 || sample == -math.MaxInt16 || math.Abs(sample) > huge
	return math.IsNaN(sample) || customary || float32(sample) == float32(t.noData)
}

// unpack opens the block at the start of data. Only as much is read as its rows need.
func unpack(data []byte, compression int) (io.ReadCloser, error) {
	packed := bytes.NewReader(data)
	switch compression {
	case tiffdir.LZW:
		return lzw.NewReader(packed, lzw.MSB, 8), nil
	case tiffdir.Deflate, tiffdir.OldDeflate:
		return zlib.NewReader(packed)
	case tiffdir.Zstandard:
		r, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return r.IOReadCloser(), nil
	}
	return io.NopCloser(packed), nil
}
