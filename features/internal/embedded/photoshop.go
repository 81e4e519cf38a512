package embedded

import "bytes"

// The ids of Photoshop's image resources.
const (
	resourceIPTC = 1028
	resourceEXIF = 1058
	resourceXMP  = 1060
)

func (b *Blocks) readPSD(data []byte) {
	const header = 26
	c := cursor{rest: from(data, header)}
	c.bytes(c.number(4)) // the colour table
	b.readResources(c.bytes(c.number(4)))
}

// readResources reads Photoshop's image resources. Each is a signature, an id, a name
// and data. The last two are padded to an even length, though not by every program.
func (b *Blocks) readResources(block []byte) {
	for c := (cursor{rest: block}); len(c.rest) > 0; {
		signature := string(c.bytes(4))
		id := c.number(2)
		nameLength := c.number(1)
		c.bytes(nameLength | 1) // with its length, that is even
		data := c.bytes(c.number(4))
		c.rest = bytes.TrimLeft(c.rest, "\x00")
		if signature != "8BIM" {
			continue
		}
		switch id {
		case resourceIPTC:
			b.addIPTC(data)
		case resourceEXIF:
			b.addEXIF(data)
		case resourceXMP:
			b.XMP = append(b.XMP, data)
		}
	}
}

// A DataSet names a field of IPTC's Information Interchange Model: its record, then its number.
type DataSet [2]byte

// IPTC has the values of each field.
type IPTC map[DataSet][][]byte

// iptcMarker starts each value.
const iptcMarker = 0x1c

// addIPTC reads a run of values. Of several runs, the first counts.
func (b *Blocks) addIPTC(block []byte) {
	if len(b.IPTC) > 0 || len(block) == 0 {
		return
	}
	b.IPTC = IPTC{}
	for c := (cursor{rest: block[:min(len(block), MaxBlock)]}); c.number(1) == iptcMarker; {
		set := DataSet{byte(c.number(1)), byte(c.number(1))}
		length := c.number(2)
		const extended = 0x8000 // the rest is then the width of the length
		if length >= extended {
			length = c.number(length - extended)
		}
		b.IPTC[set] = append(b.IPTC[set], c.bytes(length))
	}
}
