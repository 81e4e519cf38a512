package features

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// findXMP reads the first packet in data. One that is damaged says what it can.
func findXMP(data []byte) Metadata {
	start := bytes.Index(data, []byte("<rdf:RDF"))
	if start < 0 {
		return Metadata{}
	}
	m, _ := readXMP(data[start:min(len(data), start+maxMetadata)])
	return m
}

// ReadXMP reads an XMP sidecar or packet in UTF-8. If that is damaged, or holds a
// text that is past the limits, it returns what it kept along with the error.
func ReadXMP(data []byte) (Metadata, error) {
	m, err := readXMP(data)
	if warning := m.cutToLimits(); warning != "" && err == nil {
		err = errors.New(warning)
	}
	return m, err
}

func readXMP(data []byte) (Metadata, error) {
	values, err := xmpValues(data)
	first := func(names ...string) (all []string) {
		for _, name := range names {
			all = append(all, values[name]...)
		}
		return all
	}
	m := Metadata{
		Title:   firstText(first("dc:title", "photoshop:Headline")...),
		Caption: firstText(first("dc:description", "tiff:ImageDescription", "acdsee:notes")...),
		Taken: firstDate(first("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate", "xap:CreateDate",
			"exif:DateTimeDigitized")...),
		Camera: cameraName(strings.Join(values["tiff:Make"], ""), firstText(values["tiff:Model"]...)),
		GPS:    NewPosition(degrees(values["exif:GPSLatitude"]), degrees(values["exif:GPSLongitude"])),
		Tags:   values["dc:subject"],
	}
	for _, nested := range first("lr:hierarchicalSubject", "digiKam:TagsList", "MicrosoftPhoto:LastKeywordXMP") {
		m.Tags = append(m.Tags, path.Base(strings.ReplaceAll(nested, "|", "/")))
	}
	m.Tags = cleanTags(m.Tags)
	m.add("people", first("Iptc4xmpExt:PersonInImage", "mwg-rs:Name", "MPReg:PersonDisplayName")...)
	m.add("place", first("Iptc4xmpCore:Location", "Iptc4xmpExt:Sublocation", "photoshop:City", "Iptc4xmpExt:City",
		"photoshop:State", "photoshop:Country", "Iptc4xmpExt:CountryName")...)
	m.add("album", first("xmpDM:album", "mwg-coll:CollectionName")...)
	m.add("creator", values["dc:creator"]...)
	m.add("copyright", firstText(values["dc:rights"]...))
	if rating := firstText(values["xmp:Rating"]...); rating != "0" {
		m.add("rating", rating)
	}
	return m, err
}

// xmpValues collects each property's values, written as attributes, text or
// lists, under its customary prefix. Those inside a Dublin Core property, such as
// the title of a drawing's author, count for the outer one.
func xmpValues(data []byte) (map[string][]string, error) {
	values := map[string][]string{}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var open []string
	var text []byte
	preferred := false
	for sawRDF := false; len(open) < 64; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && !sawRDF {
			return values, errors.New("it is not XMP")
		} else if err != nil {
			return values, fmt.Errorf("its XMP is cut short or damaged: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Space + ":" + token.Name.Local
			open = append(open, name)
			text = text[:0]
			preferred = false
			sawRDF = sawRDF || name == "rdf:RDF"
			for _, a := range token.Attr {
				key := a.Name.Space + ":" + a.Name.Local
				values[key] = append(values[key], a.Value)
				preferred = preferred || a.Value == "x-default"
			}
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			if token.Name.Local == "RDF" {
				return values, nil
			}
			if name, value := property(open), string(bytes.TrimSpace(text)); value != "" && preferred {
				values[name] = slices.Insert(values[name], 0, value)
			} else if value != "" {
				values[name] = append(values[name], value)
			}
			open, text = open[:max(0, len(open)-1)], text[:0]
		}
	}
	return values, errors.New("its XMP is nested too deeply")
}

func property(open []string) (name string) {
	for _, element := range open {
		if strings.HasPrefix(element, "dc:") {
			return element
		}
		if !strings.HasPrefix(element, "rdf:") {
			name = element
		}
	}
	return name
}

// degrees reads XMP's "48,51.5N" and "48,51,30N".
func degrees(values []string) (angle float64) {
	text, unit := firstText(values...), 1.0
	for part := range strings.SplitSeq(strings.TrimRight(text, "NSEW"), ",") {
		var number float64
		_, _ = fmt.Sscan(part, &number)
		angle, unit = angle+number*unit, unit/60
	}
	if strings.HasSuffix(text, "S") || strings.HasSuffix(text, "W") {
		return -angle
	}
	return angle
}
