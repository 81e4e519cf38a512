// Package bigendian reads the fields of a binary header one after another. It never
// fails, so that a parser of outside bytes need not check each field's bounds.
package bigendian

import "encoding/binary"

// A Cursor reads fields from the start of Rest. Past the end it gives zeros, and is Short.
type Cursor struct {
	Rest  []byte
	Short bool
}

// Bytes reads n bytes, or as many as there are. Appending to them does not change the rest.
func (c *Cursor) Bytes(n uint64) []byte {
	if n > uint64(len(c.Rest)) {
		c.Short = true
		n = uint64(len(c.Rest))
	}
	taken := c.Rest[:n:n]
	c.Rest = c.Rest[n:]
	return taken
}

// Number reads an unsigned number of up to 8 bytes. A wider one gives 0.
func (c *Cursor) Number(width uint64) uint64 {
	var padded [8]byte
	if field := c.Bytes(width); !c.Short && width <= 8 {
		copy(padded[8-width:], field)
	}
	return binary.BigEndian.Uint64(padded[:])
}

// From returns data from an offset, or nothing if that is past its end.
func From(data []byte, offset uint64) []byte { return data[min(offset, uint64(len(data))):] }
