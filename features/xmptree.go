package features

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A property is an element or an attribute of XMP, which may write any value as either.
type property struct {
	name     string // with its namespace's customary prefix
	language string
	text     string
	children []*property
}

// xmpPrefixes has the customary prefixes. A writer may choose any other, as old ones did "xap".
var xmpPrefixes = map[string]string{
	"www.w3.org/1999/02/22-rdf-syntax-ns":              "rdf",
	"purl.org/dc/elements/1.1":                         "dc",
	"ns.adobe.com/xap/1.0":                             "xmp",
	"ns.adobe.com/xap/1.0/mm":                          "xmpMM",
	"ns.adobe.com/xmp/1.0/DynamicMedia":                "xmpDM",
	"ns.adobe.com/exif/1.0":                            "exif",
	"ns.adobe.com/tiff/1.0":                            "tiff",
	"ns.adobe.com/photoshop/1.0":                       "photoshop",
	"ns.adobe.com/lightroom/1.0":                       "lr",
	"iptc.org/std/Iptc4xmpCore/1.0/xmlns":              "Iptc4xmpCore",
	"iptc.org/std/Iptc4xmpExt/2008-02-29":              "Iptc4xmpExt",
	"www.metadataworkinggroup.com/schemas/regions":     "mwg-rs",
	"www.metadataworkinggroup.com/schemas/collections": "mwg-coll",
	"www.digikam.org/ns/1.0":                           "digiKam",
	"ns.microsoft.com/photo/1.0":                       "MicrosoftPhoto",
	"ns.microsoft.com/photo/1.2":                       "MP",
	"ns.microsoft.com/photo/1.2/t/Region":              "MPReg",
	"ns.acdsee.com/iptc/1.0":                           "acdsee",
	"ns.iview-multimedia.com/mediapro/1.0":             "mediapro",
}

const maxXMPDepth = 64

// prefixes maps those that a packet has declared to the customary ones.
type prefixes map[string]string

func (p prefixes) declare(attributes []xml.Attr) {
	for _, a := range attributes {
		address := strings.TrimRight(strings.TrimPrefix(a.Value, "http://"), "/#")
		if a.Name.Space == "xmlns" {
			p[a.Name.Local] = xmpPrefixes[address]
		} else if a.Name == (xml.Name{Local: "xmlns"}) {
			p[""] = xmpPrefixes[address]
		}
	}
}

// nameOf takes a prefix that is not declared as it stands: a drawing declares them outside its packet.
func (p prefixes) nameOf(name xml.Name) string {
	return cmp.Or(p[name.Space], name.Space) + ":" + name.Local
}

func (p prefixes) propertyOf(element xml.StartElement) *property {
	p.declare(element.Attr)
	made := &property{name: p.nameOf(element.Name)}
	for _, a := range element.Attr {
		name := p.nameOf(a.Name)
		isSyntax := a.Name.Space == "" || a.Name.Space == "xmlns" || strings.HasPrefix(name, "rdf:") && name != "rdf:value"
		if name == "xml:lang" {
			made.language = a.Value
		} else if !isSyntax {
			made.children = append(made.children, &property{name: name, text: a.Value})
		}
	}
	return made
}

// parseXMP returns the element rdf:RDF, or with an error, as much of it as could be read.
func parseXMP(text string) (*property, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // it is text already
	declared := prefixes{}
	root := new(property)
	var open []*property
	var content []byte
	for len(open) < maxXMPDepth {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && open == nil {
			return root, errors.New("it is not XMP")
		} else if err != nil {
			return root, fmt.Errorf("its XMP is cut short or damaged: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			element := declared.propertyOf(token)
			content = content[:0]
			if open != nil {
				parent := open[len(open)-1]
				parent.children = append(parent.children, element)
				open = append(open, element)
			} else if element.name == "rdf:RDF" {
				root = element
				open = append(open, root)
			}
		case xml.CharData:
			content = append(content, token...)
		case xml.EndElement:
			if len(open) == 1 {
				return root, nil
			}
			if open != nil {
				open[len(open)-1].text = strings.TrimSpace(string(content))
				open = open[:len(open)-1]
			}
			content = content[:0]
		}
	}
	return root, errors.New("its XMP is nested too deeply")
}

// get returns p's own properties of some names, in the order of the names. It does not
// look within other properties, which may describe other documents.
func (p *property) get(names ...string) (found []*property) {
	for _, name := range names {
		for _, child := range p.children {
			if child.name == name {
				found = append(found, child)
			} else if child.name == "rdf:Description" || strings.HasSuffix(child.name, ":Work") { // the second in drawings
				found = append(found, child.get(name)...)
			}
		}
	}
	return found
}

// values returns the texts of the named properties. That in the default language comes first.
func (p *property) values(names ...string) (texts []string) {
	for _, found := range p.get(names...) {
		texts = append(texts, found.texts()...)
	}
	return texts
}

func (p *property) value(names ...string) string { return firstText(p.values(names...)...) }

// texts returns all the text within p, such as the title of a drawing's author.
func (p *property) texts() (texts []string) {
	if p.text != "" {
		return []string{p.text}
	}
	main := slices.IndexFunc(p.children, func(c *property) bool { return strings.EqualFold(c.language, "x-default") })
	if main >= 0 {
		texts = p.children[main].texts()
	}
	for i, child := range p.children {
		if i != main {
			texts = append(texts, child.texts()...)
		}
	}
	return texts
}

// structures returns each property, at any depth within the named ones, that has a certain field.
func (p *property) structures(field string, names ...string) (found []*property) {
	var search func(*property)
	search = func(within *property) {
		if slices.ContainsFunc(within.children, func(c *property) bool { return c.name == field }) {
			found = append(found, within)
			return
		}
		for _, child := range within.children {
			search(child)
		}
	}
	for _, named := range p.get(names...) {
		search(named)
	}
	return found
}

// nested returns the values of a field at any depth within the named properties.
func (p *property) nested(field string, names ...string) (texts []string) {
	for _, structure := range p.structures(field, names...) {
		texts = append(texts, structure.values(field)...)
	}
	return texts
}
