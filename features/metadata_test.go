package features

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/google/go-cmp/cmp"

	"github.com/espalier/espalier/internal/fixture"
)

// summary spells out all that metadata says, in a line.
func summary(m Metadata) string {
	var parts []string
	add := func(name, value string) {
		if value != "" {
			parts = append(parts, name+"="+value)
		}
	}
	add("title", m.Title)
	add("caption", m.Caption)
	add("tags", strings.Join(m.Tags, "|"))
	add(m.TakenFrom, m.Taken)
	add("camera", m.Camera)
	if m.GPS != nil {
		add("gps", spellPosition(m.GPS))
	}
	for _, f := range m.Fields {
		add(f.Name, f.Value)
	}
	return strings.Join(parts, "; ")
}

func summaryOf(t *testing.T, data []byte) string {
	t.Helper()
	pictures, err := decodeAll(NewDecoder(Options{}), "", data)
	fixture.Must(t, err)
	if warning := pictures[0].Warning; warning != "" {
		pictures[0].Meta.add("warning", warning)
	}
	return summary(pictures[0].Meta)
}

// A tag is an entry of a big-endian TIFF directory. Its value is a string, fractions or a directory.
type tag struct {
	id    uint16
	value any
}

func exifOf(tags ...tag) []byte { return appendDirectory([]byte("MM\x00\x2a\x00\x00\x00\x08"), tags) }

func appendDirectory(file []byte, tags []tag) []byte {
	const ascii, long, fraction = 2, 4, 5
	order := binary.BigEndian
	file = order.AppendUint16(file, uint16(len(tags)))
	start := len(file)
	file = append(file, make([]byte, 12*len(tags)+4)...)
	for i, t := range tags {
		kind, count, field := long, 1, order.AppendUint32(nil, uint32(len(file)))
		switch value := t.value.(type) {
		case string:
			kind = ascii
			count = len(value)
			if file = append(file, value...); count <= 4 {
				field = []byte(value)
			}
		case []uint32:
			kind = fraction
			count = len(value) / 2
			file, _ = binary.Append(file, order, value)
		case []tag:
			file = appendDirectory(file, value)
		}
		entry := order.AppendUint32(order.AppendUint16(order.AppendUint16(nil, t.id), uint16(kind)), uint32(count))
		copy(file[start+12*i:], append(entry, field...))
	}
	return file
}

// jpegWith returns a picture with segments, each of which starts with its marker.
func jpegWith(segments ...string) []byte {
	file := []byte{0xff, 0xd8}
	for _, s := range segments {
		file = binary.BigEndian.AppendUint16(append(file, 0xff, s[0]), uint16(len(s)+1))
		file = append(file, s[1:]...)
	}
	return append(file, fixture.JPEG(1)[2:]...)
}

func app1(tags ...tag) string { return "\xe1Exif\x00\x00" + string(exifOf(tags...)) }

func TestEXIFAsCamerasWriteIt(t *testing.T) {
	const photo, gps = 0x8769, 0x8825
	comment := func(text string) []tag { return []tag{{photo, []tag{{exifUserComment, text}}}} }
	fix := func(hemisphere string, degrees uint32, more ...tag) []tag {
		angle := []uint32{degrees, 1, 30, 1, 0, 0}
		return []tag{{gps, append([]tag{{2, []uint32{10, 1}}, {3, hemisphere}, {4, angle}}, more...)}}
	}
	stamp := func(hour uint32) []tag { return []tag{{7, []uint32{hour, 1, 0, 1, 0, 1}}, {29, "2021:03:14\x00"}} }
	edited := tag{dateTime, "2021:03:14 18:22:05\x00"}
	for _, c := range []struct {
		tags []tag
		want string
	}{
		{[]tag{{exifDescription, "a\r\nb\x00junk"}}, "caption=a\nb"},
		{[]tag{{exifDescription, "Samsung"}}, "caption=Samsung"},
		{[]tag{{exifDescription, "MY FIRST DIGITAL CAMERA"}}, "caption=MY FIRST DIGITAL CAMERA"},
		{[]tag{{exifDescription, "OLYMPUS DIGITAL CAMERA         "}}, ""},
		{[]tag{{exifDescription, `DCIM\100GOPRO\G0010.JPG`}}, ""},
		{[]tag{{exifDescription, "??"}, {exifXPTitle, "qg\xacN\x00\x00"}}, "title=東京"},
		{append(comment("ASCII\x00\x00\x00weir"), tag{exifDescription, "mill"}), "caption=mill; comment=weir"},
		{comment("UNICODE\x00gqN\xac"), "caption=東京"},
		{comment("UNICODE\x00\xff\xfeqg\xacN"), "caption=東京"},
		{comment("JIS\x00\x00\x00\x00\x00\x1b$BEl5~\x1b(B"), "caption=東京"},
		{comment("\x00\x00\x00\x00\x00\x00\x00\x00Föhr"), "caption=Föhr"},
		{comment(`{"source":"editor"}`), ""},
		{comment("no name before it"), "caption=no name before it"},
		{comment("ASCII\x00\x00\x00Screenshot"), "comment=Screenshot"},
		{comment("ASCII\x00\x00\x00" + strings.Repeat(" ", 36)), ""},
		{comment("\x12\xf8\x0f;JKJK'\x01\x03"), ""},
		{comment(strings.Repeat("\x00", 20) + "leftover"), ""},
		{fix("W\x00", 0), "gps=10 -0.5"},
		{[]tag{{gps, []tag{{2, []uint32{0, 0, 0, 0, 0, 0}}, {4, []uint32{5, 1}}}}}, ""},
		{fix("W", 122, stamp(3)...), "gps=2021-03-13; gps=10 -122.5"},
		{fix("E", 150, stamp(22)...), "gps=2021-03-15; gps=10 150.5"},
		{append(fix("E", 9, stamp(17)...), edited), "gps=2021-03-14T18:22:05; gps=10 9.5"},
		{[]tag{edited, {photo, []tag{{dateTimeOriginal, "0000:00:00 00:00:00"}}}}, "edit=2021-03-14T18:22:05"},
		{[]tag{edited, {dateTimeOriginal, "2001:02:03   :  :  "}}, "capture=2001-02-03"},
		{[]tag{{photo, []tag{{dateTimeOriginal, "2021:03:14 24:22:05"}}}}, "capture=2021-03-14T00:22:05"},
		{[]tag{edited, {photo, []tag{{0x9004, "2002:12:08 12:00:00"}}}}, "edit=2021-03-14T18:22:05"},
		{[]tag{edited, {photo, []tag{{dateTimeOriginal, "0001:01:01 00:00:00"}}}}, "edit=2021-03-14T18:22:05"},
		{comment("CREATOR: gd-jpeg v1.0 (using IJG JPEG v62), quality = 90\n"), ""},
		{[]tag{{exifDescription, "Processed with VSCO with c1 preset"}}, ""},
		{[]tag{{exifDescription, "Processed with VSCO on the ferry"}}, "caption=Processed with VSCO on the ferry"},
		{[]tag{{exifDescription, "Maker:L,Date:2017-9-1,Ver:5,Lens:Kan03,Act:Lar02,E-Y"}}, ""},
		{[]tag{{exifMake, "SAMSUNG"}, {exifModel, "Digital Camera"}}, "camera=SAMSUNG Digital Camera"},
	} {
		if got := summaryOf(t, jpegWith(app1(c.tags...))); got != c.want {
			t.Errorf("%v: got %q, want %q", c.tags, got, c.want)
		}
	}
}

func iptcField(record, number byte, value string) string {
	return string([]byte{0x1c, record, number, 0, byte(len(value))}) + value
}

func resource(id uint16, name, data string) string {
	head := binary.BigEndian.AppendUint16([]byte("8BIM"), id)
	return string(binary.BigEndian.AppendUint32(append(head, name...), uint32(len(data)))) + data
}

func xmpOf(properties string) string {
	return "<rdf:RDF><rdf:Description>" + properties + "</rdf:Description></rdf:RDF>"
}

func listOf(name string, values ...string) string {
	return fmt.Sprintf("<%s><rdf:Bag><rdf:li>%s</rdf:li></rdf:Bag></%[1]s>", name, strings.Join(values, "</rdf:li><rdf:li>"))
}

func TestTheBlocksOfAJPEG(t *testing.T) {
	const photoshop, xmp = "\xedPhotoshop 3.0\x00", "\xe1http://ns.adobe.com/xap/1.0/\x00"
	iptc := func(fields ...string) string { return resource(1028, "\x00\x00", strings.Join(fields, "")) }
	caption := iptc(iptcField(2, 120, "weir"))
	long := strings.Repeat("long ", 14) + "keyword"
	extension := func(offset byte, part string) string {
		return "\xe1http://ns.adobe.com/xmp/extension/\x00" + strings.Repeat("0", 36) + "\x00\x00\x00" + string(offset) + part
	}
	packet := xmpOf(listOf("dc:subject", "weir"))
	for _, c := range []struct {
		segments []string
		want     string
	}{
		{[]string{photoshop + resource(1005, "\x02ab\x00", "odd") + "\x00" + caption}, "caption=weir"},
		{[]string{photoshop + resource(1005, "\x01a", "odd") + caption}, "caption=weir"},
		{[]string{"\xedAdobe_CM\x00", photoshop + caption[:15], photoshop + caption[15:]}, "caption=weir"},
		{[]string{photoshop + iptc(iptcField(1, 90, "\x1b-L"), iptcField(2, 25, "\xdc\xde\xe1\xe2"))}, "tags=мост"},
		{[]string{photoshop + iptc(iptcField(1, 90, "\x1b%G"), iptcField(2, 5, "éé\xc3"))}, "title=éé"},
		{[]string{photoshop + iptc(iptcField(2, 55, "19210500"))}, "capture=1921-05"},
		{[]string{photoshop + iptc(iptcField(2, 55, "20120721"), iptcField(2, 60, "230638+0000"))}, "capture=2012-07-21T23:06:38"},
		{[]string{photoshop + iptc(iptcField(2, 25, long[:64])), xmp + xmpOf(listOf("dc:subject", long))}, "tags=" + long},
		{[]string{xmp + xmpOf(""), extension(9, packet[9:]), extension(0, packet[:9])}, "tags=weir"},
		{[]string{app1(tag{exifDescription, "harbour"})[:25], "\xe1Exif\x00\x00" + app1(tag{exifDescription, "harbour"})[25:]}, "caption=harbour"},
		{[]string{xmp + xmpOf(listOf("dc:description", "SONY DSC")), app1(tag{exifDescription, "harbour"})}, "caption=harbour"},
		{
			[]string{xmp + xmpOf(listOf("lr:hierarchicalSubject", "darktable|changed")), photoshop + iptc(iptcField(2, 25, "changed"))},
			"",
		},
		{
			[]string{xmp + xmpOf(listOf("photoshop:DateCreated", "2024-06-01T09:00Z")), app1(tag{dateTimeOriginal, "2001:02:03 04:05:06"})},
			"capture=2001-02-03T04:05:06",
		},
		{[]string{"\xe1Exif\x00\x00MM\x00*" + strings.Repeat("\x7f", 40), photoshop + caption}, "caption=weir; warning=its EXIF could not be read"},
	} {
		if got := summaryOf(t, jpegWith(c.segments...)); got != c.want {
			t.Errorf("%q: got %q, want %q", c.segments, got, c.want)
		}
	}
}

func TestXMPAsPhotoManagersWriteIt(t *testing.T) {
	position := func(latitude, ref string) string {
		return listOf("exif:GPSLatitude", latitude) + listOf("exif:GPSLatitudeRef", ref) + listOf("exif:GPSLongitude", "1,30W")
	}
	region := func(kind string) string {
		return "<rdf:li><mwg-rs:Name>a " + kind + "</mwg-rs:Name><mwg-rs:Type>" + kind + "</mwg-rs:Type></rdf:li>"
	}
	for properties, want := range map[string]string{
		position("33.45", "S"):                 "gps=-33.45 -1.5",
		position("-33.45", "S"):                "gps=-33.45 -1.5",
		position("33,27,0S", ""):               "gps=-33.45 -1.5",
		position("33,27.0N", "S"):              "gps=33.45 -1.5",
		position("33/1 27/1 0/0", "South"):     "gps=-33.45 -1.5",
		position("", ""):                       "",
		listOf("xmp:Rating", "4.0"):            "rating=4",
		listOf("xmp:Rating", "-1"):             "rating=-1",
		listOf("MicrosoftPhoto:Rating", "75"):  "rating=4",
		listOf("dc:title", "a&#x1;b\x00"):      "title=ab",
		listOf("exif:UserComment", "the weir"): "comment=the weir",

		listOf("lr:hierarchicalSubject", "music|AC/DC") + listOf("digiKam:TagsList", "music/AC/DC"):                      "tags=AC/DC; parent_tag=music",
		listOf("dc:subject", "AC/DC", "b/w") + listOf("digiKam:TagsList", "music/AC/DC", "b/w"):                          "tags=AC/DC|b/w; parent_tag=music",
		listOf("dc:subject", "jpg", "format") + listOf("lr:hierarchicalSubject", "darktable|format|jpg", "format"):       "tags=format",
		listOf("dc:subject", "darktable", "darktable|exported"):                                                          "",
		listOf("dc:subject", "darktable") + listOf("lr:hierarchicalSubject", "darktable"):                                "tags=darktable",
		"<mwg-rs:Regions>" + region("Face") + region("Pet") + region("Focus") + "</mwg-rs:Regions>":                      "people=a Face",
		"<xmpMM:Pantry><rdf:li>" + listOf("dc:title", "a placed file") + "</rdf:li></xmpMM:Pantry>":                      "",
		`<d:title xmlns:d="http://purl.org/dc/elements/1.1/">weir</d:title>`:                                             "title=weir",
		`<Iptc4xmpExt:LocationShown><rdf:li Iptc4xmpExt:City="Leeds"/></Iptc4xmpExt:LocationShown>`:                      "place=Leeds",
		listOf("exif:DateTimeOriginal", "2020-01-01T04:30Z") + listOf("photoshop:DateCreated", "2019-12-31T20:30-08:00"): "capture=2019-12-31T20:30:00",
	} {
		if m, err := ReadXMP([]byte(xmpOf(properties))); err != nil || summary(m) != want {
			t.Errorf("%s: got %q, %v; want %q", properties, summary(m), err, want)
		}
	}
}

func TestADrawingsOwnWordsAreNotItsAuthors(t *testing.T) {
	const drawing = `<svg><rdf:RDF><Work xmlns="http://web.resource.org/cc/"><dc:creator><Agent><dc:title>Ann</dc:title></Agent></dc:creator>
		<dc:title>Heron</dc:title><dc:type rdf:resource="StillImage"/></Work></rdf:RDF></svg>`
	if m, _, _ := readMetadata([]byte(drawing), "svg"); summary(m) != "title=Heron; creator=Ann" {
		t.Errorf("got %q", summary(m))
	}
}

func pngWith(name, body string) []byte {
	file := pngOf(fixture.Image(1, 8, 8))
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), name+body...)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	const endChunk = 12
	return slices.Insert(file, len(file)-endChunk, chunk...)
}

func TestAPNGAsOtherToolsWriteIt(t *testing.T) {
	exif := string(exifOf(tag{exifDescription, "harbour"}))
	raw := func(name, block string) []byte {
		return pngWith("tEXt", fmt.Sprintf("Raw profile type %s\x00\n%[1]s\n%8d\n%x\n%x\n", name, len(block), block[:4], block[4:]))
	}
	for name, file := range map[string][]byte{
		"after the pixels": pngWith("eXIf", exif),
		"with a header":    pngWith("eXIf", "Exif\x00\x00"+exif),
		"ImageMagick":      raw("exif", "Exif\x00\x00"+exif),
		"old ImageMagick":  raw("APP1", "Exif\x00\x00"+exif),
		"bare IPTC":        raw("iptc", iptcField(2, 120, "harbour")),
		"wrapped IPTC":     raw("iptc", resource(1028, "\x00\x00", iptcField(2, 120, "harbour"))),
		"XMP":              raw("xmp", xmpOf(listOf("dc:description", "harbour"))),
		"a comment":        pngWith("tEXt", "Comment\x00harbour"),
	} {
		if got := summaryOf(t, file); got != "caption=harbour" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestEachContainerGivesWhatExiftoolWrote(t *testing.T) {
	fixture.Heavy(t)
	var tiff bytes.Buffer
	fixture.Must(t, imaging.Encode(&tiff, fixture.Image(1, 8, 8), imaging.TIFF))
	files := map[string][]byte{"a.jpg": fixture.JPEG(1), "a.png": pngOf(fixture.Image(1, 8, 8)), "a.tif": tiff.Bytes()}
	for _, name := range []string{"webp/Alpha Lossy (1).webp", "heic/samplefilehub.heif", "avif/8bit-sRGB.avif", "jxl/8bit-sRGB.jxl"} {
		data, err := os.ReadFile(fixture.Shared(t, "images/formats/"+name))
		fixture.Must(t, err)
		files[filepath.Base(name)] = data
	}
	const want = "title=東京; caption=Köln\nat dusk; tags=мост; capture=2001-02-03T04:05:06; gps=-33.45 -70.66; comment=Föhr"
	for name, data := range files {
		data = written(t, name, data, "-EXIF:all=", "-XPTitle=東京", "-EXIF:ImageDescription=Köln\nat dusk", "-XMP:Subject=мост",
			"-EXIF:DateTimeOriginal=2001:02:03 04:05:06", "-EXIF:UserComment=Föhr", "-InteropIndex#=R98",
			"-GPS:GPSLatitude=33.45", "-GPS:GPSLatitudeRef=S", "-GPS:GPSLongitude=70.66", "-GPS:GPSLongitudeRef=W")
		format, _ := Sniff(data)
		if m, _, warning := readMetadata(data, format); summary(m)+warning != want {
			t.Errorf("%s: got %q, %q", name, summary(m), warning)
		}
	}
}

func TestAVideosDateIsLocalWhereItsOffsetIsKnown(t *testing.T) {
	const utc, local = "creation_time=2020-01-01T04:30:00Z", "capture=2019-12-31T20:30:00"
	for tag, want := range map[string]string{
		"com.samsung.android.utc_offset=-0800":                      local,
		"com.apple.quicktime.creationdate=2019-12-31T20:30:00-0800": local,
		"date=2019-12-31T20:30:00-0800":                             local,
		"com.apple.quicktime.keywords=heron,sea otter":              "tags=heron|sea otter; creation-utc=2020-01-01T04:30:00",
		"keywords=Smith, Ann;heron":                                 "tags=Smith, Ann|heron; creation-utc=2020-01-01T04:30:00",
		"date=2020":                                                 "creation-utc=2020-01-01T04:30:00",
		"com.apple.quicktime.location.ISO6709=-3327-07039.6/":       "creation-utc=2020-01-01T04:30:00; gps=-33.45 -70.66",
	} {
		path := filepath.Join(t.TempDir(), "a.mov")
		fixture.Must(t, exec.Command(fixture.Program(t, "ffmpeg"), "-f", "lavfi", "-i", "testsrc=d=0.1:s=32x32", "-c:v", "mpeg4",
			"-movflags", "use_metadata_tags", "-metadata", utc, "-metadata", tag, path).Run())
		if got := summary(decodeFile(t, path)[0].Meta); got != want {
			t.Errorf("%s: got %q, want %q", tag, got, want)
		}
	}
}

func TestASidecarsOrientationStandsInPlaceOfTheFiles(t *testing.T) {
	d := NewDecoder(Options{})
	decode := func(own, sidecars int) (picture Picture) {
		in := Input{Data: jpegWith(app1(tag{0x112, string(rune(own))})), Orientation: sidecars}
		fixture.Must(t, d.Decode(t.Context(), in, func(p Picture) error {
			picture = p
			return nil
		}))
		return picture
	}
	for own := 1; own <= 8; own++ {
		for wanted := 1; wanted <= 8; wanted++ {
			got := decode(own, wanted)
			if !cmp.Equal(got.Small, decode(wanted, 0).Small) || got.Turned != (own != wanted) {
				t.Errorf("%d in place of %d", wanted, own)
			}
			// The same must come of pixels that a program has turned as their file says.
			stored := fixture.Image(1, 3, 2)
			turned := func(orientations ...int) []byte {
				img := stored
				for _, orientation := range orientations {
					if turn := turns[orientation]; turn != nil {
						img = turn(img)
					}
				}
				return img.Pix
			}
			if !bytes.Equal(turned(own, reoriented(1, own, wanted)), turned(wanted)) {
				t.Errorf("%d in place of %d, which is done", wanted, own)
			}
		}
	}
}

// FuzzMetadata reads any bytes as each format, which FuzzFile reaches only behind a signature.
func FuzzMetadata(f *testing.F) {
	exif := exifOf(tag{exifDescription, "harbour"}, tag{0x8825, []tag{{2, []uint32{1, 1}}}})
	f.Add(exif)
	f.Add(jpegWith("\xe1Exif\x00\x00"+string(exif), "\xedPhotoshop 3.0\x00"+resource(1028, "\x00\x00", iptcField(2, 25, "a"))))
	f.Add(pngWith("tEXt", "Raw profile type exif\x00\nexif\n2\n4d4d\n"))
	f.Add([]byte(mediaBox("Exif", "\x00\x00\x00\x00"+string(exif)) + mediaBox("brob", "xml \x06")))
	f.Add([]byte(mediaBox("meta", "\x00\x00\x00\x00"+mediaBox("iinf", "\x00\x00\x00\x00\x00\x01"+mediaBox("infe", "\x02\x00\x00\x00\x00\x01\x00\x00Exif"))+
		mediaBox("iloc", "\x00\x00\x00\x00\x11\x00\x00\x01\x00\x01\x00\x00\x00\x01\x08\x20"))))
	f.Add([]byte(packet))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range strings.Fields("jpeg png webp tiff raw heic jxl psd svg") {
			m, _, _ := readMetadata(data, format)
			if text := summary(m); text != strings.ToValidUTF8(text, "") {
				t.Errorf("%s: %q", format, text)
			}
		}
		readVideoMetadata(data, "mov", map[string]string{"location": string(data), "date": string(data)})
	})
}

// The tags of EXIF's times.
const (
	dateTime         = 0x0132
	dateTimeOriginal = 0x9003
)
