package embedded

import (
	"bytes"

	"github.com/espalier/espalier/internal/bigendian"
)

// The ids of Photoshop's image resources.
const (
	resourceIPTC = 1028
	resourceEXIF = 1058
	resourceXMP  = 1060
)

func (b *Blocks) readPSD(data []byte) {
	const header = 26
	c := bigendian.Cursor{Rest: bigendian.From(data, header)}
	c.Bytes(c.Number(4)) // the colour table
	b.readResources(c.Bytes(c.Number(4)))
}

// readResources reads Photoshop's image resources. Each is a signature, an id, a name
// and data. The last two are padded to an even length, though not by every program.
func (b *Blocks) readResources(block []byte) {
	for c := (bigendian.Cursor{Rest: block}); len(c.Rest) > 0; {
		signature := string(c.Bytes(4))
		id := c.Number(2)
		nameLength := c.Number(1)
		c.Bytes(nameLength | 1) // with its length, that is even
		data := c.Bytes(c.Number(4))
		c.Rest = bytes.TrimLeft(c.Rest, "\x00")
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
	for c := (bigendian.Cursor{Rest: block[:min(len(block), MaxBlock)]}); c.Number(1) == iptcMarker; {
		set := DataSet{byte(c.Number(1)), byte(c.Number(1))}
		length := c.Number(2)
		const extended = 0x8000 // the rest is then the width of the length
		if length >= extended {
			length = c.Number(length - extended)
		}
		b.IPTC[set] = append(b.IPTC[set], c.Bytes(length))
	}
}
