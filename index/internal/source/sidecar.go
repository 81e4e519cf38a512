package source

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/internal/date"
)

const maxSidecarBytes = 4 << 20

// sidecarRank orders the kinds of sidecar: the first has the last word.
var sidecarRank = []string{".xmp", ".txt", ".json", ".cls"}

func isSidecar(name string) bool {
	return slices.Contains(sidecarRank, strings.ToLower(path.Ext(name)))
}

func stemOf(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// albumFiles are Google Takeout's names, in several languages, for an album's own JSON.
var albumFiles = []string{
	"metadata.json", "métadonnées.json", "metadaten.json", "metadatos.json", "metadati.json", "metadados.json", "metagegevens.json",
}

var (
	copyNumber = regexp.MustCompile(`\(\d+\)$`)
	edited     = regexp.MustCompile(`-(edited|bearbeitet|modifié|editado|modificato|bewerkt)$`) //nolint:misspell // Italian
)

// sidecarNames lists the names that a picture's sidecars may have, best first.
func sidecarNames(name string, companions []string) []string {
	name = plainName(name)
	stem, extension := stemOf(name), path.Ext(name)
	names := []string{name + ".xmp", stem + ".xmp"}
	for _, companion := range companions {
		names = append(names, plainName(companion)+".xmp")
	}
	names = append(names, name+".txt", stem+".txt", name+".json", stem+".json", stem+".cls")
	// Takeout moves a copy's number to the end, gives an edited picture its
	// original's file, and cuts names to 46 characters.
	takeout := func(base, number string) {
		for _, long := range []string{base + ".supplemental-metadata", base} {
			letters := []rune(long)
			names = append(names, long+number+".json", string(letters[:min(len(letters), 46)])+number+".json")
		}
	}
	takeout(name, "")
	number := ""
	if strings.HasSuffix(stem, ")") {
		number = copyNumber.FindString(stem)
	}
	if original := strings.TrimSuffix(stem, number); number != "" || strings.Contains(stem, "-") {
		takeout(edited.ReplaceAllString(original, "")+extension, number)
	}
	return append(names, albumFiles...)
}

// readSidecars merges sidecars. One that cannot be read costs only its own text.
func readSidecars(paths []string, read func(path string) ([]byte, error)) (m features.Metadata, warning string) {
	for _, name := range paths {
		data, err := read(name)
		var one features.Metadata
		if err == nil {
			one, err = parseSidecar(name, data)
		}
		if err != nil {
			warning = fmt.Sprintf("%s was not fully read: %v", path.Base(name), err)
		}
		m = m.Over(one)
	}
	return m, warning
}

func parseSidecar(name string, data []byte) (m features.Metadata, err error) {
	if len(data) > maxSidecarBytes {
		return m, fmt.Errorf("it is over %d MiB", maxSidecarBytes>>20)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data); err != nil {
		return m, err
	}
	switch text := clip(string(data)); strings.ToLower(path.Ext(name)) {
	case ".xmp":
		return features.ReadXMP(data)
	case ".txt":
		return features.Metadata{Caption: text}, nil
	case ".cls":
		return features.Metadata{Fields: []features.Field{{Name: "cls", Value: text}}}, nil
	}
	var t takeout
	_ = json.Unmarshal(data, &t) // other JSON has other types; parseObject reports what is broken
	switch {
	case slices.Contains(albumFiles, plainName(path.Base(name))):
		if album := cmp.Or(t.AlbumData.Title, t.Title); album != "" {
			m.Fields = []features.Field{{Name: "album", Value: album}}
		}
		return m, nil
	case t.PhotoTakenTime.Timestamp != "" || t.CreationTime.Timestamp != "":
		return t.metadata(), nil
	}
	object, err := parseObject(data)
	header := slices.Sorted(maps.Keys(object))
	cells := make([]string, len(header))
	for i, name := range header {
		cells[i] = object[name]
	}
	l, _ := newLayout(header, &Options{})
	l.roles[rolePath] = -1 // a "key" or "id" here is data like any other
	return l.metadata(cells, date.Unknown), err
}

// takeout is Google Photos' JSON. Its title is only the file's name.
type takeout struct {
	Title, Description           string
	PhotoTakenTime, CreationTime struct{ Timestamp json.Number }
	GeoData, GeoDataExif         struct{ Latitude, Longitude float64 }
	People                       []struct{ Name string }
	AlbumData                    struct{ Title string }
}

func (t takeout) metadata() features.Metadata {
	m := features.Metadata{Caption: clip(t.Description)}
	m.GPS = cmp.Or(features.NewPosition(t.GeoData.Latitude, t.GeoData.Longitude),
		features.NewPosition(t.GeoDataExif.Latitude, t.GeoDataExif.Longitude))
	if seconds, err := strconv.ParseInt(string(t.PhotoTakenTime.Timestamp), 10, 40); err == nil && seconds != 0 {
		m.Taken = time.Unix(seconds, 0).UTC().Format("2006-01-02T15:04:05")
	}
	for _, person := range t.People {
		m.Fields = append(m.Fields, features.Field{Name: "people", Value: person.Name})
	}
	return m
}
