// Package deflate64 unpacks method 9 of zip files, which Windows chooses for large ones.
//
// The format is Deflate (RFC 1951) with three changes: the window is 64 KiB, the distance
// codes 30 and 31 reach into its far half, and the length code 285 is followed by 16 bits
// that are added to 3, where in Deflate it means 258.
package deflate64

import (
	"bufio"
	"errors"
	"io"
	"slices"
)

const (
	window = 64 << 10
	// batch is about how much is unpacked for one Read.
	batch = 64 << 10

	endOfBlock     = 256
	firstLength    = 257
	longLength     = 285
	shortestLength = 3
)

// The kinds of block.
const (
	storedBlock = iota
	fixedBlock
	dynamicBlock
)

var errDamaged = errors.New("its packed data is damaged")

type reader struct {
	bitReader
	// out has the window, and then from unread on, what the caller has yet to get.
	out    []byte
	unread int

	inBlock, isLast     bool
	literals, distances code
}

// NewReader returns a reader of the bytes that packed stands for.
func NewReader(packed io.Reader) io.Reader {
	return &reader{bitReader: bitReader{in: bufio.NewReader(packed)}}
}

func (r *reader) Read(p []byte) (int, error) {
	for r.unread == len(r.out) {
		if r.err != nil {
			return 0, r.err
		}
		r.out = slices.Delete(r.out, 0, max(0, len(r.out)-window))
		r.unread = len(r.out)
		for r.err == nil && len(r.out)-r.unread < batch {
			r.step()
		}
	}
	n := copy(p, r.out[r.unread:])
	r.unread += n
	return n, nil
}

// step reads one symbol, or the start of a block.
func (r *reader) step() {
	if !r.inBlock {
		r.startBlock()
		return
	}
	symbol := r.symbol(&r.literals)
	switch {
	case r.err != nil:
	case symbol < endOfBlock:
		r.out = append(r.out, byte(symbol))
	case symbol == endOfBlock:
		r.inBlock = false
	default:
		r.copyMatch(symbol)
	}
}

func (r *reader) copyMatch(symbol int) {
	length := shortestLength
	if symbol == longLength {
		length += r.take(16)
	} else {
		length += r.number(symbol-firstLength, 4)
	}
	distance := 1 + r.number(r.symbol(&r.distances), 2)
	if symbol > longLength || distance > len(r.out) {
		r.fail(errDamaged)
	}
	for ; length > 0 && r.err == nil; length-- { // byte by byte, as a match may overlap itself
		r.out = append(r.out, r.out[len(r.out)-distance])
	}
}

// number reads the extra bits of a length or a distance. The first two groups
// of codes have none, and each later group has one more.
func (r *reader) number(symbol, group int) int {
	if symbol < 2*group {
		return symbol
	}
	extra := symbol/group - 1
	return (group+symbol%group)<<extra + r.take(extra)
}

func (r *reader) startBlock() {
	if r.isLast {
		r.fail(io.EOF)
		return
	}
	r.isLast = r.take(1) == 1
	switch r.take(2) {
	case storedBlock:
		r.copyStored()
	case fixedBlock:
		r.setCodes(fixedLiterals, fixedDistances)
	case dynamicBlock:
		r.readCodes()
	default:
		r.fail(errDamaged)
	}
}

func (r *reader) copyStored() {
	r.take(r.held % 8)
	length := r.take(16)
	if length^r.take(16) != 0xffff {
		r.fail(errDamaged)
	}
	for ; length > 0; length-- {
		next := byte(r.take(8))
		if r.err != nil {
			return
		}
		r.out = append(r.out, next)
	}
}

func repeated(length byte, count int) []byte { return slices.Repeat([]byte{length}, count) }

// The lengths of codes, from sections 3.2.6 and 3.2.7 of the RFC.
var (
	fixedLiterals  = slices.Concat(repeated(8, 144), repeated(9, 112), repeated(7, 24), repeated(8, 8))
	fixedDistances = repeated(5, 32)
	lengthOrder    = []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
)

// The symbols that stand for several lengths.
const (
	repeatLast = 16 + iota
	fewZeros
	manyZeros
)

// readCodes reads the lengths of a block's codes, which are themselves coded.
func (r *reader) readCodes() {
	literals := firstLength + r.take(5)
	total := literals + 1 + r.take(5)
	ofLengths := make([]byte, len(lengthOrder))
	for _, symbol := range lengthOrder[:4+r.take(4)] {
		ofLengths[symbol] = byte(r.take(3))
	}
	var lengthCode code
	r.fail(lengthCode.set(ofLengths))
	var lengths []byte
	for len(lengths) < total && r.err == nil {
		switch symbol := r.symbol(&lengthCode); {
		case symbol < repeatLast:
			lengths = append(lengths, byte(symbol))
		case symbol == repeatLast && len(lengths) > 0:
			lengths = append(lengths, repeated(lengths[len(lengths)-1], 3+r.take(2))...)
		case symbol == fewZeros:
			lengths = append(lengths, repeated(0, 3+r.take(3))...)
		case symbol == manyZeros:
			lengths = append(lengths, repeated(0, 11+r.take(7))...)
		default:
			r.fail(errDamaged)
		}
	}
	if len(lengths) != total {
		r.fail(errDamaged)
		return
	}
	r.setCodes(lengths[:literals], lengths[literals:])
}

func (r *reader) setCodes(literals, distances []byte) {
	r.fail(r.literals.set(literals))
	r.fail(r.distances.set(distances))
	r.inBlock = true
}
