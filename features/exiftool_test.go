package features

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

// A report is what ExifTool says of a file, by group and tag.
type report map[string]any

func (r report) list(names ...string) (texts []string) {
	for _, name := range names {
		values, isList := r[name].([]any)
		if !isList && r[name] != nil {
			values = []any{r[name]}
		}
		for _, value := range values {
			if text := strings.TrimSpace(strings.ReplaceAll(fmt.Sprint(value), "\r\n", "\n")); text != "" {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

func (r report) first(names ...string) string { return cmp.Or(r.list(names...)...) }

var exiftoolDate = regexp.MustCompile(`^([12]\d{3}):(\d\d):(\d\d)(?: (\d\d:\d\d:\d\d))?`)

// date follows the order of trust in docs/metadata.md.
func (r report) date() string {
	for _, text := range r.list("EXIF:DateTimeOriginal", "QuickTime:CreationDate", "XMP:DateTimeOriginal", "XMP:DateCreated",
		"Composite:DateTimeCreated", "IPTC:DateCreated", "EXIF:CreateDate", "XMP:CreateDate", "PNG:CreationTime",
		"QuickTime:CreateDate", "EXIF:ModifyDate") {
		if m := exiftoolDate.FindStringSubmatch(text); m != nil {
			return strings.TrimSuffix(m[1]+"-"+m[2]+"-"+m[3]+"T"+m[4], "T")
		}
	}
	return ""
}

func (r report) position() string {
	latitude, _ := strconv.ParseFloat(r.first("XMP:GPSLatitude", "Composite:GPSLatitude"), 64)
	longitude, _ := strconv.ParseFloat(r.first("XMP:GPSLongitude", "Composite:GPSLongitude"), 64)
	return spellPosition(&Position{latitude, longitude})
}

func spellPosition(p *Position) string {
	p = cmp.Or(p, &Position{})
	return fmt.Sprint(math.Round(p.Latitude*1e5)/1e5, " ", math.Round(p.Longitude*1e5)/1e5)
}

// size is that of the upright picture.
func (r report) size() string {
	width, height, _ := strings.Cut(r.first("Composite:ImageSize"), " ")
	orientation, _ := strconv.Atoi(r.first("EXIF:Orientation"))
	if rotation := r.first("Composite:Rotation"); orientation >= 5 || rotation == "90" || rotation == "270" {
		return height + "x" + width
	}
	return width + "x" + height
}

func sortedOnce(texts []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(texts))), "|")
}

// deliberate has, by file and fact, what Espalier gives where that is not ExifTool's value.
var deliberate = map[[2]string]string{
	// Filler is no caption.
	{"gimp-8x12-greyscale-alpha-time-background.png", "caption"}: "",
	{"sanyo-vpcsx550.jpg", "caption"}:                            "",
	{"sanyo-vpcg250.jpg", "caption"}:                             "",
	{"Konica_Minolta_DiMAGE_Z3.jpg", "caption"}:                  "",
	{"olympus-c960.jpg", "caption"}:                              "",
	{"Samsung_Digimax_i50_MP3.jpg", "caption"}:                   "",
	// ExifTool reads nothing of this sidecar, which is in UTF-16.
	{"2020.xmp", "date"}: "2020-09-27T14:35:33",
	// The leaf of digiKam's activities/outdoors is a keyword.
	{"159d9172-2a1e-4d95-aef1-b5133549927b.jpg.xmp", "keywords"}: "outdoors",
	// Its only date is that of its GPS fix, whose time is in UTC.
	{"gps-datetime.jpg", "date"}: "2023-11-15",
	// XMP has the day both with and without a time, and IPTC has the time.
	{"Issue 600 (2).jpg", "date"}: "2009-09-09T17:00:00",
	// ExifTool gives a later page's. The first page has none.
	{"multipage.tif", "orientation"}: "0",
}

func TestEverySampleAgreesWithExiftool(t *testing.T) {
	fixture.Heavy(t)
	fixture.Program(t, "vips")
	fixture.Program(t, "ffmpeg")
	out, _ := exec.Command(fixture.Program(t, "exiftool"), "-r", "-j", "-n", "-G", "-if", "$ImageWidth or $FileType eq 'XMP'",
		fixture.Shared(t, "images/formats"), fixture.Shared(t, "images/camera")).Output() // it fails for the empty files
	var reports []report
	decoder := json.NewDecoder(bytes.NewReader(out))
	decoder.UseNumber()
	if err := decoder.Decode(&reports); err != nil || len(reports) < 300 {
		t.Fatal(len(reports), err)
	}
	for _, r := range reports {
		path := r.first("SourceFile")
		compare := func(fact, got, want string) {
			if explained, found := deliberate[[2]string{filepath.Base(path), fact}]; found {
				want = explained
			}
			if got != want {
				t.Errorf("%s: %s is %q, want %q", filepath.Base(path), fact, got, want)
			}
		}
		data, err := os.ReadFile(path)
		fixture.Must(t, err)
		var meta Metadata
		if filepath.Ext(path) == ".xmp" {
			meta, err = ReadXMP(data)
			fixture.Must(t, err)
			compare("orientation", strconv.Itoa(meta.Orientation), cmp.Or(r.first("XMP:Orientation"), "0"))
		} else {
			p := decodeFile(t, path)[0]
			meta = p.Meta
			_, orientation, _ := readMetadata(data, p.Format)
			compare("orientation", strconv.Itoa(orientation), cmp.Or(r.first("EXIF:Orientation"), "0"))
			compare("size", fmt.Sprint(p.Width, "x", p.Height), r.size())
		}
		compare("date", meta.Taken, r.date())
		compare("position", spellPosition(meta.GPS), r.position())
		compare("caption", meta.Caption, r.first("XMP:Description", "XMP:ImageDescription", "PNG:Description", "IPTC:Caption-Abstract",
			"PNG:Description-en", "PNG:Description-fi", "PNG:Description-el", "PNG:Description-hi", "PNG:Description-ja",
			"QuickTime:Description", "EXIF:ImageDescription", "EXIF:XPComment", "EXIF:UserComment", "PNG:Comment"))
		compare("keywords", sortedOnce(meta.Tags),
			sortedOnce(r.list("XMP:Subject", "IPTC:Keywords", "EXIF:XPKeywords", "QuickTime:Keywords")))
	}
}

// written returns a file in some format after ExifTool has written tags to it.
func written(t *testing.T, name string, data []byte, tags ...string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	fixture.Must(t, os.WriteFile(path, data, 0o666))
	if out, err := exec.Command(fixture.Program(t, "exiftool"), append(tags, "-m", path)...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", name, err, out)
	}
	data, err := os.ReadFile(path)
	fixture.Must(t, err)
	return data
}
