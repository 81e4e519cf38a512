package features

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Metadata is what a file, a sidecar or a table says about a picture.
type Metadata struct {
	Title   string   `json:"title,omitempty"`
	Caption string   `json:"caption,omitempty"`
	Alt     string   `json:"alt,omitempty"` // a web page's alternative text
	Tags    []string `json:"tags,omitempty"`
	// Taken keeps the precision it was given with: "2019-05-04T13:22:01",
	// "2019-05-04", "2019-05", "1920", "1920s" or "c. 1920".
	Taken  string    `json:"taken,omitempty"`
	Camera string    `json:"camera,omitempty"`
	GPS    *Position `json:"gps,omitempty"`
	// Fields holds the rest: people, places, albums, a table's other columns.
	// A name is repeated for each of its values.
	Fields []Field `json:"fields,omitempty"`
}

// A Field is one named value.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A Position is a point on Earth, in degrees.
type Position struct {
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
}

// Over returns m with whatever it leaves unsaid taken from base.
func (m Metadata) Over(base Metadata) Metadata {
	m.Title = cmp.Or(m.Title, base.Title)
	m.Caption = cmp.Or(m.Caption, base.Caption)
	m.Alt = cmp.Or(m.Alt, base.Alt)
	m.Taken = cmp.Or(m.Taken, base.Taken)
	m.Camera = cmp.Or(m.Camera, base.Camera)
	m.GPS = cmp.Or(m.GPS, base.GPS)
	if len(m.Tags) == 0 {
		m.Tags = base.Tags
	}
	own := m.Fields
	m.Fields = slices.Clip(own)
	for _, f := range base.Fields {
		if !slices.ContainsFunc(own, func(o Field) bool { return strings.EqualFold(o.Name, f.Name) }) {
			m.Fields = append(m.Fields, f)
		}
	}
	return m
}

// NewPosition returns nil for a point that is not on Earth, and for 0, 0, which
// is how devices say that they did not know.
func NewPosition(latitude, longitude float64) *Position {
	if math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180 && (latitude != 0 || longitude != 0) {
		return &Position{latitude, longitude}
	}
	return nil
}

func (m *Metadata) add(name string, values ...string) {
	for _, value := range cleanTags(values) {
		m.Fields = append(m.Fields, Field{name, value})
	}
}
