package features

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/draw"
	"image/jpeg"
	"io"

	"github.com/espalier/espalier/internal/tiffdir"
)

// jpegTIFF decodes a page whose strips or tiles are JPEGs, as scanners and slide
// microscopes write (TIFF Technical Note 2). Go's decoder refuses it, and FFmpeg gives black.
func (j *job) jpegTIFF(ctx context.Context, p Picture, page tiffdir.Page) error {
	layout, sound := page.Layout()
	if !sound || page.Int(tiffdir.Planar) > 1 || page.Int(tiffdir.Samples) > 3 {
		return errors.New("an unusual TIFF of JPEGs")
	}
	const perPixel, perBlockPixel = 4, 16 // a progressive JPEG keeps its coefficients
	need := perPixel*int64(layout.Size.X)*int64(layout.Size.Y) + perBlockPixel*int64(layout.Block.X)*int64(layout.Block.Y)
	return j.within(ctx, layout.Size, need, func() error {
		whole := image.NewRGBA(image.Rectangle{Max: layout.Size})
		for i, offset := range layout.Offsets[:layout.Count()] {
			if ctx.Err() != nil {
				return finalError{ctx.Err()}
			}
			block, err := decodeJPEGBlock(page, j.in.Data[min(offset, uint64(len(j.in.Data))):], layout.Block)
			if err != nil {
				return err
			}
			draw.Draw(whole, layout.Area(i), block, image.Point{}, draw.Src)
		}
		return j.emitImage(p, whole, layout.Size, page.Int(tiffdir.Orientation), page.Bytes(tiffdir.ICCProfile))
	})
}

// decodeJPEGBlock decodes the strip or tile at the start of data.
func decodeJPEGBlock(page tiffdir.Page, data []byte, limit image.Point) (image.Image, error) {
	const (
		startOfImage = "\xff\xd8"
		endOfImage   = "\xff\xd9"
		// Adobe's segment, with no colour transform
		storedAsRGB = "\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"
	)
	head := bytes.NewBufferString(startOfImage)
	if page.Int(tiffdir.Photometric) == tiffdir.RGB {
		head.WriteString(storedAsRGB)
	}
	tables := bytes.TrimPrefix(page.Bytes(tiffdir.JPEGTables), []byte(startOfImage))
	head.Write(bytes.TrimSuffix(tables, []byte(endOfImage)))
	open := func() io.Reader {
		return io.MultiReader(bytes.NewReader(head.Bytes()), bytes.NewReader(bytes.TrimPrefix(data, []byte(startOfImage))))
	}
	config, err := jpeg.DecodeConfig(open())
	if err != nil || config.Width > limit.X || config.Height > limit.Y {
		return nil, cmp.Or(err, errors.New("a JPEG in it is larger than its place"))
	}
	return jpeg.Decode(open())
}
