package deflate64

import (
	"errors"
	"io"
	"math/bits"
	"slices"
)

// maxCodeBits is the length of the longest code.
const maxCodeBits = 15

// A bitReader reads from the low end of each byte. It keeps its first error, and what
// it returns after that means nothing.
type bitReader struct {
	in     io.ByteReader
	buffer uint64
	held   int
	err    error
}

func (b *bitReader) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// peek returns the next n bits, with zeros for any past the end.
func (b *bitReader) peek(n int) int {
	for b.held < n {
		next, err := b.in.ReadByte()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				b.fail(err)
			}
			break
		}
		b.buffer |= uint64(next) << b.held
		b.held += 8
	}
	return int(b.buffer & (1<<n - 1))
}

func (b *bitReader) take(n int) int {
	value := b.peek(n)
	if b.held < n {
		b.fail(io.ErrUnexpectedEOF)
		return 0
	}
	b.buffer >>= n
	b.held -= n
	return value
}

func (b *bitReader) symbol(c *code) int {
	found := c.table[b.peek(c.longest)]
	if found.length == 0 {
		b.fail(errDamaged)
	}
	b.take(int(found.length))
	return int(found.symbol)
}

// A code is a canonical Huffman code, as a table of what each run of the longest length starts with.
type code struct {
	table   []codeWord
	longest int
}

type codeWord struct{ symbol, length uint16 }

// set makes the code from each symbol's length, in which 0 means unused.
func (c *code) set(lengths []byte) error {
	c.longest = int(slices.Max(lengths))
	c.table = append(c.table[:0], make([]codeWord, 1<<c.longest)...)
	var counts, next [maxCodeBits + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	for length := 2; length <= maxCodeBits; length++ {
		next[length] = (next[length-1] + counts[length-1]) << 1
	}
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		word := next[length]
		next[length]++
		if word >= 1<<length {
			return errDamaged
		}
		asRead := int(bits.Reverse16(uint16(word)) >> (16 - length)) // a code is sent from its high end
		for at := asRead; at < len(c.table); at += 1 << length {
			c.table[at] = codeWord{symbol: uint16(symbol), length: uint16(length)}
		}
	}
	return nil
}
