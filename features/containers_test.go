package features

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"

	"github.com/espalier/espalier/internal/fixture"
)

func mediaBox(name string, parts ...string) string {
	body := strings.Join(parts, "")
	return string(binary.BigEndian.AppendUint32(nil, uint32(8+len(body)))) + name + body
}

func TestEXIFInTheRarerContainers(t *testing.T) {
	exif := string(exifOf(tag{exifDescription, "harbour"}))
	var packed bytes.Buffer
	packer := brotli.NewWriter(&packed)
	_, _ = packer.Write([]byte("\x00\x00\x00\x00" + exif)) // Close reports it
	fixture.Must(t, packer.Close())
	resources := resource(1058, "\x00\x00", exif)
	const zero = "\x00\x00\x00\x00"
	for format, file := range map[string]string{
		"jxl": mediaBox("brob", "Exif", packed.String()),
		"jp2": mediaBox("uuid", "JpgTiffExif->JP2", exif),
		"psd": "8BPS" + strings.Repeat("\x00", 26) + string(binary.BigEndian.AppendUint32(nil, uint32(len(resources)))) + resources,
		"raw": "\x00MRM" + zero + "\x00TTW" + zero + exif,
		"heic": mediaBox("meta", zero, // with the item inside this box, and of no stated length
			mediaBox("iinf", zero, "\x00\x01", mediaBox("infe", "\x02\x00\x00\x00", "\x00\x07\x00\x00Exif\x00")),
			mediaBox("iloc", "\x01\x00\x00\x00", "\x00\x00", "\x00\x01", "\x00\x07\x00\x01\x00\x00\x00\x01"),
			mediaBox("idat", "\x00\x00\x00\x06Exif\x00\x00", exif)),
	} {
		if m, _, warning := readMetadata([]byte(file), format); summary(m)+warning != "caption=harbour" {
			t.Errorf("%s: got %q, %q", format, summary(m), warning)
		}
	}
}

func TestACamerasOwnClockInAVideoWinsOverUTC(t *testing.T) {
	thumbnail := string(jpegWith(app1(tag{dateTimeOriginal, "2019:12:31 20:30:00"})))
	for maker, file := range map[string]string{
		"Canon": mediaBox("moov", mediaBox("udta", mediaBox("CNTH", mediaBox("CNDA", thumbnail)))),
		"Sony":  mediaBox("meta", `<CreationDate value="2019-12-31T20:30:00-08:00"/>`),
	} {
		m, _ := readVideoMetadata([]byte(file), "mp4", map[string]string{"creation_time": "2020-01-01T04:30:00.000000Z"})
		if summary(m) != "capture=2019-12-31T20:30:00" {
			t.Errorf("%s: got %q", maker, summary(m))
		}
	}
}
