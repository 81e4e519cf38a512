// Package blockfile stores named sections in one memory-mapped file whose
// blocks are checksummed on first use, so that opening costs the same at any
// size and damage is never served as data.
//
// All numbers are little-endian. A file is
//
//	magic      8 bytes
//	version    uint32
//	sections   each starts at a multiple of 64
//	checksums  a CRC-32C for each 16 KiB block of all the above
//	directory  per section: uint8 name length, name, uint64 offset, uint64 length
//	trailer    uint64 offset of checksums, uint32 length of directory,
//	           uint32 CRC-32C of the directory and those twelve bytes
package blockfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"runtime/debug"
	"sync/atomic"

	"github.com/blevesearch/mmap-go"
)

const (
	blockSize   = 16 << 10
	alignment   = 64
	magicSize   = 8
	headerSize  = magicSize + 4
	trailerSize = 16
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// ErrDamaged matches every error that reports damage.
var ErrDamaged = errors.New("damaged")

// Damage says where a file is not what was written.
type Damage struct {
	Path, What string
}

func (d *Damage) Error() string { return fmt.Sprintf("%s is damaged: %s", d.Path, d.What) }
func (d *Damage) Unwrap() error { return ErrDamaged }

// A File is open for reading by any number of goroutines.
type File struct {
	path     string
	mapped   mmap.MMap
	body     []byte
	sums     []byte
	checked  []atomic.Uint32 // a bit for each block
	sections map[string]Section
}

// Open maps a file that must begin with magic. The caller checks its Version.
func Open(path, magic string) (*File, error) {
	return open(path, func(f *File, data []byte) error { return f.parse(data, magic) })
}

func open(path string, parse func(f *File, data []byte) error) (*File, error) {
	osFile, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer osFile.Close()
	info, err := osFile.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() < headerSize+trailerSize {
		return nil, &Damage{path, "it is cut short"}
	}
	mapped, err := mmap.Map(osFile, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("mapping %s: %w", path, err)
	}
	f := &File{path: path, mapped: mapped}
	if err := Guard(func() error { return parse(f, mapped) }); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) parseDirectory(data []byte) error {
	end := uint64(len(data) - trailerSize)
	bodySize := le.Uint64(data[end:])
	dirSize := uint64(le.Uint32(data[end+8:]))
	sumsSize := 4 * ((bodySize + blockSize - 1) / blockSize)
	if bodySize < headerSize || bodySize > end || bodySize+sumsSize+dirSize != end ||
		crc32.Checksum(data[end-dirSize:end+12], castagnoli) != le.Uint32(data[end+12:]) {
		return f.damage("its end is missing or altered")
	}
	f.body = data[:bodySize]
	f.sums = data[bodySize : bodySize+sumsSize]
	f.checked = make([]atomic.Uint32, sumsSize/4/32+1)
	f.sections = map[string]Section{}
	for dir := data[end-dirSize : end]; len(dir) > 0; {
		n := 1 + int(dir[0])
		if len(dir) < n+16 {
			return f.damage("its directory is cut short")
		}
		name := string(dir[1:n])
		offset := le.Uint64(dir[n:])
		size := le.Uint64(dir[n+8:])
		if offset > bodySize || size > bodySize-offset || offset%alignment != 0 {
			return f.damage("section %q lies outside it", name)
		}
		f.sections[name] = Section{f, name, int64(offset), int64(size)}
		dir = dir[n+16:]
	}
	return nil
}

func (f *File) parse(data []byte, magic string) error {
	if err := f.parseDirectory(data); err != nil {
		return err
	}
	if err := f.check(0, headerSize); err != nil {
		return err
	}
	if string(data[:magicSize]) != padded(magic) {
		return f.damage("it is not a file of kind %q", magic)
	}
	return nil
}

func padded(magic string) string { return fmt.Sprintf("%-8.8s", magic) }

func (f *File) damage(format string, args ...any) *Damage {
	return &Damage{f.path, fmt.Sprintf(format, args...)}
}

// check tests the blocks of a byte range that have not passed before.
func (f *File) check(offset, size int64) error {
	for b := offset / blockSize; size > 0 && b*blockSize < offset+size; b++ {
		word, bit := &f.checked[b/32], uint32(1)<<(b%32)
		if word.Load()&bit != 0 {
			continue
		}
		block := f.body[b*blockSize : min((b+1)*blockSize, int64(len(f.body)))]
		if crc32.Checksum(block, castagnoli) != le.Uint32(f.sums[4*b:]) {
			return f.damage("wrong checksum in the block at byte %d", b*blockSize)
		}
		word.Or(bit)
	}
	return nil
}

// Version returns the format version that the writer gave.
func (f *File) Version() uint32 { return le.Uint32(f.body[magicSize:]) }

// Verify checks every block.
func (f *File) Verify() error {
	return Guard(func() error { return f.check(0, int64(len(f.body))) })
}

// Close unmaps the file, which ends the life of every slice taken from it.
func (f *File) Close() error { return f.mapped.Unmap() }

// Section returns the named section. One that was never written is empty.
func (f *File) Section(name string) Section {
	if s, ok := f.sections[name]; ok {
		return s
	}
	return Section{file: f, name: name}
}

// A Section is a range of a file.
type Section struct {
	file         *File
	name         string
	offset, size int64
}

// Len returns the section's size in bytes.
func (s Section) Len() int64 { return s.size }

// Bytes returns n checked bytes of the mapping, which must not be written to.
func (s Section) Bytes(offset, n int64) ([]byte, error) {
	if offset < 0 || n < 0 || n > s.size-offset {
		return nil, s.file.damage("a reference points outside section %q", s.name)
	}
	start := s.offset + offset
	if err := s.file.check(start, n); err != nil {
		return nil, err
	}
	return s.file.body[start : start+n : start+n], nil
}

// All returns the whole section, checked.
func (s Section) All() ([]byte, error) { return s.Bytes(0, s.size) }

// Guard runs fn, and returns as an error the damage that a Column or Blobs
// meets on its goroutine, or a mapped file that is cut short or goes away.
// Code that reads columns thus need not check an error for each value.
func Guard(fn func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Damage:
			err = r
		case interface{ Addr() uintptr }:
			err = &Damage{"a mapped file", "it can no longer be read"}
		default:
			panic(r)
		}
	}()
	return fn()
}
