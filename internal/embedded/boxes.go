package embedded

import (
	"bytes"

	"github.com/andybalholm/brotli"

	"github.com/espalier/espalier/internal/bigendian"
	"github.com/espalier/espalier/internal/bmff"
	"github.com/espalier/espalier/internal/tiffdir"
)

// The ids that start boxes of type "uuid".
const (
	uuidCanon = "\x85\xc0\xb6\x87\x82\x0f\x11\xe0\x81\x11\xf4\xce\x46\x2b\x6a\x48"
	uuidXMP   = "\xbe\x7a\xcf\xcb\x97\xa9\x42\xe8\x9c\x71\x99\x94\x91\xe3\xaf\xac"
	uuidIPTC  = "\x33\xc7\xa4\xd2\xb8\x1d\x47\x23\xa0\xba\xf1\xa3\xe0\x97\xad\x38"
	uuidEXIF  = "JpgTiffExif->JP2"
	// Photoshop's, in JPEG 2000.
	uuidAdobeEXIF = "\x05\x37\xcd\xab\x9d\x0c\x44\x31\xa7\x2a\xfa\x56\x1f\x2a\x11\x3e"
)

// readCR3 reads Canon's boxes, each of which holds one directory as a TIFF file of its own.
func (b *Blocks) readCR3(data []byte) {
	canon := bmff.Find(data, "moov", uuidCanon)
	b.Image, _ = tiffdir.First(bmff.Find(canon, "CMT1")) // one that is missing is empty
	b.Photo, _ = tiffdir.First(bmff.Find(canon, "CMT2"))
	b.GPS, _ = tiffdir.First(bmff.Find(canon, "CMT4"))
	if packet := bmff.Find(data, uuidXMP); packet != nil {
		b.XMP = append(b.XMP, packet)
	}
}

// readMovie finds the EXIF that Canon's cameras put in a video, within a thumbnail.
func (b *Blocks) readMovie(data []byte) {
	b.readJPEG(bmff.Find(data, "moov", "udta", "CNTH", "CNDA"))
	b.readJPEG(bmff.Find(data, "moov", uuidCanon, "CNTH", "CNDA"))
}

// readBoxes reads JPEG XL and JPEG 2000.
func (b *Blocks) readBoxes(data []byte) {
	unpacked := map[string]bool{}
	for name, body := range bmff.Boxes(data) {
		if name == "brob" { // another box, compressed
			c := bigendian.Cursor{Rest: body}
			name = string(c.Bytes(4))
			if name != "Exif" && name != "xml " || unpacked[name] {
				continue
			}
			unpacked[name] = true
			body = readBlock(brotli.NewReader(bytes.NewReader(c.Rest)))
			b.Oversize = b.Oversize || body == nil
		}
		switch name {
		case "Exif":
			b.addOffsetEXIF(body)
		case uuidEXIF, uuidAdobeEXIF:
			b.addEXIF(body)
		case "xml ", uuidXMP:
			b.XMP = append(b.XMP, body)
		case uuidIPTC:
			b.addIPTC(body)
		}
	}
}

// addOffsetEXIF reads EXIF that starts with the offset of its header, as in HEIF and JPEG XL.
func (b *Blocks) addOffsetEXIF(block []byte) {
	c := bigendian.Cursor{Rest: block}
	offset := c.Number(4)
	if offset > uint64(len(c.Rest)) { // the writer left it out, and this is the header
		b.addEXIF(block)
		return
	}
	b.addEXIF(c.Rest[offset:])
}
