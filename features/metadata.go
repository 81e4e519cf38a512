package features

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/espalier/espalier/internal/date"
)

// Metadata is what a file, a sidecar or a table says about a picture.
type Metadata struct {
	Title   string   `json:"title,omitempty"`
	Caption string   `json:"caption,omitempty"`
	Alt     string   `json:"alt,omitempty"` // a web page's alternative text
	Tags    []string `json:"tags,omitempty"`
	// Taken keeps the precision it was given with: "2019-05-04T13:22:01",
	// "2019-05-04", "2019-05", "1920", "1920s" or "c. 1920".
	Taken string `json:"taken,omitempty"`
	// TakenFrom says what kind of date that is, such as "capture" or "name". It is
	// empty for one that a table states. docs/metadata.md lists them in order of trust.
	TakenFrom string    `json:"taken_from,omitempty"`
	Camera    string    `json:"camera,omitempty"`
	GPS       *Position `json:"gps,omitempty"`
	// Fields holds the rest: people, places, albums, a table's other columns.
	// A name is repeated for each of its values.
	Fields []Field `json:"fields,omitempty"`
	// Orientation is a sidecar's, from 1 to 8 as in EXIF, for Input.Orientation.
	Orientation int `json:"orientation,omitempty"`
	// Unrated is set by a sidecar that takes away the file's rating.
	Unrated bool `json:"unrated,omitempty"`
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

// Over returns m with whatever it leaves unsaid taken from base. Of two dates, it
// has the one of the more trusted kind.
func (m Metadata) Over(base Metadata) Metadata {
	m.Title = cmp.Or(m.Title, base.Title)
	m.Caption = cmp.Or(m.Caption, base.Caption)
	m.Alt = cmp.Or(m.Alt, base.Alt)
	m.setDate(date.Correct(m.claim(), base.claim()))
	m.Orientation = cmp.Or(m.Orientation, base.Orientation)
	m.Camera = cmp.Or(m.Camera, base.Camera)
	m.GPS = cmp.Or(m.GPS, base.GPS)
	if len(m.Tags) == 0 {
		m.Tags = base.Tags
	}
	said := map[string]bool{}
	for _, f := range m.Fields {
		said[strings.ToLower(f.Name)] = true
	}
	m.Fields = slices.Clip(m.Fields)
	for _, f := range base.Fields {
		replaced := len(said) > 0 && said[strings.ToLower(f.Name)]
		removed := m.Unrated && f.Name == "rating"
		if !replaced && !removed {
			m.Fields = append(m.Fields, f)
		}
	}
	m.Unrated = m.Unrated || base.Unrated
	return m
}

func (m *Metadata) claim() date.Claim { return date.Claim{Date: m.Taken, Origin: m.TakenFrom} }

func (m *Metadata) setDate(c date.Claim) {
	m.Taken = c.Date
	m.TakenFrom = c.Origin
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
