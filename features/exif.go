package features

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/andybalholm/brotli"
	"github.com/bep/imagemeta"
	"golang.org/x/text/encoding/charmap"

	"github.com/espalier/espalier/features/internal/tiffdir"
	"github.com/espalier/espalier/internal/date"
)

var metaFormats = map[string]imagemeta.ImageFormat{
	"jpeg": imagemeta.JPEG, "tiff": imagemeta.TIFF, "raw": imagemeta.TIFF, "png": imagemeta.PNG, "webp": imagemeta.WebP,
	"heic": imagemeta.HEIF, "avif": imagemeta.AVIF, "jxl": imagemeta.JXL,
}

var wantedTags = strings.Fields(`Orientation Make Model ImageDescription UserComment Artist Copyright
	DateTimeOriginal CreateDate DateTimeDigitized ModifyDate DateTime XPTitle XPComment XPKeywords XPSubject
	GPSLatitude GPSLatitudeRef GPSLongitude GPSLongitudeRef`)

// readMetadata merges a file's XMP, IPTC and EXIF, in that order of trust; but
// the camera knows best when a picture was taken.
func readMetadata(data []byte, format string) (m Metadata, orientation int, warning string) {
	var tags imagemeta.Tags
	var xmp Metadata
	err := walkTags(data, format, &tags, &xmp)
	if err != nil && format == "jpeg" {
		mended := bytes.Clone(data[:min(len(data), maxMetadata)])
		_, block, _ := bytes.Cut(mended, []byte("Exif\x00\x00"))
		tiffdir.Mend(block)
		err = walkTags(mended, format, &tags, &xmp)
	}
	if err != nil && len(tags.All()) == 0 && format != "raw" {
		warning = "its metadata could not be read"
	}
	if format != "jpeg" && hasLongXMP(data) { // a JPEG has room for only 64 KiB of it
		warning = blockTooLarge
	}
	switch format {
	case "png":
		texts, unread := pngText(data)
		xmp = xmp.Over(texts)
		warning = cmp.Or(warning, unread)
	case "svg", "gif", "psd", "raw", "tiff":
		xmp = xmp.Over(findXMP(data))
	}
	exif := func(name string) string { return tagText(tags.EXIF()[name].Value) }
	iptc := func(name string) string { return tagText(tags.IPTC()[name].Value) }
	fromIPTC := Metadata{Title: firstText(iptc("ObjectName"), iptc("Headline")), Caption: firstText(iptc("Caption-Abstract"))}
	fromIPTC.Tags = splitTags(iptc("Keywords"))
	fromIPTC.Taken = firstDate(iptc("DateCreated")+" "+iptc("TimeCreated"), iptc("DateCreated"))
	fromIPTC.add("place", iptc("Sub-location"), iptc("City"), iptc("Province-State"), iptc("Country-PrimaryLocationName"))
	fromIPTC.add("creator", iptc("By-line"))
	fromEXIF := Metadata{
		Title: firstText(exif("XPTitle")), Tags: splitTags(exif("XPKeywords")), Camera: cameraName(exif("Make"), exif("Model")),
		Caption: firstText(exif("ImageDescription"), exif("XPComment"), exif("XPSubject")),
		Taken:   firstDate(exif("CreateDate"), exif("DateTimeDigitized"), exif("ModifyDate"), exif("DateTime")),
	}
	fromEXIF.add("creator", exif("Artist"))
	fromEXIF.add("copyright", exif("Copyright"))
	if latitude, longitude, err := tags.GetLatLong(); err == nil {
		fromEXIF.GPS = NewPosition(latitude, longitude)
	}
	m = xmp.Over(fromIPTC).Over(fromEXIF)
	m.Tags = cleanTags(slices.Concat(xmp.Tags, fromIPTC.Tags, fromEXIF.Tags))
	m.Taken = cmp.Or(firstDate(exif("DateTimeOriginal")), m.Taken)
	_, _ = fmt.Sscan(exif("Orientation"), &orientation)
	cut := m.cutToLimits()
	return m, orientation, cmp.Or(warning, cut)
}

func walkTags(data []byte, format string, tags *imagemeta.Tags, xmp *Metadata) (err error) {
	kind, known := metaFormats[format]
	if !known {
		return nil
	}
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	var file io.ReadSeeker = bytes.NewReader(data)
	if kind == imagemeta.TIFF && len(data) > 3 && (data[0] == 'I' || data[0] == 'M') && data[2]|data[3] != 42 { // BigTIFF, ORF, RW2
		if pages, err := tiffdir.Pages(data); err == nil {
			file = pages[0].Alone()
		}
	}
	_, err = imagemeta.Decode(imagemeta.Options{
		R: &patience{ReadSeeker: file}, ImageFormat: kind, LimitTagSize: math.MaxUint16,
		Sources:          imagemeta.EXIF | imagemeta.IPTC | imagemeta.XMP,
		DecompressBrotli: func(r io.Reader) io.Reader { return io.LimitReader(brotli.NewReader(r), maxMetadata) },
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Source != imagemeta.EXIF || strings.HasPrefix(tag.Namespace, "IFD0") && slices.Contains(wantedTags, tag.Tag)
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			if !tags.Has(tag) {
				tags.Add(tag)
			}
			return nil
		},
		HandleXMP: func(r io.Reader) error {
			packet, err := io.ReadAll(io.LimitReader(r, maxMetadata))
			*xmp = xmp.Over(findXMP(packet))
			return err
		},
	})
	return err
}

// patience ends a walk that goes round in circles.
type patience struct {
	io.ReadSeeker
	reads int
}

func (p *patience) Read(b []byte) (int, error) {
	p.reads++
	if p.reads > 1<<20 {
		return 0, io.ErrUnexpectedEOF
	}
	return p.ReadSeeker.Read(b)
}

func tagText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []string:
		return strings.Join(value, ";")
	}
	return fmt.Sprint(value)
}

// filler matches what cameras write where a caption belongs.
var filler = regexp.MustCompile(`(?i)^(.*\bdigital (still )?camera\b.{0,12}|sony dsc|minolta dsc|samsung|exif_jpeg\w*|dcim\\.*|default|[\W_]*)$`)

// firstText returns the first value that says anything, as clean text.
func firstText(values ...string) string {
	for _, text := range values {
		if !utf8.ValidString(text) { // EXIF and PNG text is Latin-1
			text, _ = charmap.Windows1252.NewDecoder().String(text)
		}
		text = strings.TrimSpace(strings.Map(func(r rune) rune {
			if unicode.IsControl(r) && r != '\n' && r != '\t' {
				return -1
			}
			return r
		}, strings.ToValidUTF8(text, "")))
		if text != "" && (strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) || !filler.MatchString(text)) {
			return text
		}
	}
	return ""
}

func firstDate(values ...string) string {
	for _, text := range values {
		text = strings.TrimSpace(text)
		if text == "" {
			continue
		}
		// Clocks that were never set start at one of these.
		if d, err := date.Parse(text); err == nil && d != "1904-01-01T00:00:00" && d != "1970-01-01T00:00:00" {
			return d
		}
	}
	return ""
}

func splitTags(list string) []string {
	return cleanTags(strings.FieldsFunc(list, func(r rune) bool { return r == ';' }))
}

func cleanTags(tags []string) (clean []string) {
	seen := map[string]bool{}
	for _, tag := range tags {
		tag = firstText(tag)
		if tag != "" && !seen[tag] {
			seen[tag] = true
			clean = append(clean, tag)
		}
	}
	return clean
}

// cameraName joins maker and model, which often repeats the maker.
func cameraName(maker, model string) string {
	maker, _, _ = strings.Cut(strings.Trim(maker, "\x00 "), " ")
	model = firstText(model)
	if model == "" || strings.Contains(strings.ToLower(model), strings.ToLower(maker)) {
		return model
	}
	return firstText(maker + " " + model)
}
