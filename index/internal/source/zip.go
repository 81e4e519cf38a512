package source

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ulikunitz/xz/lzma"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/espalier/espalier/index/internal/source/deflate64"
	"github.com/espalier/espalier/internal/charset"
)

// Numbers from PKWARE's APPNOTE.TXT.
const (
	zipDeflate64 = 9
	zipBzip2     = 12
	zipLZMA      = 14
	zipOldZstd   = 20
	zipZstd      = 93
	zipXZ        = 95

	zipEncrypted   = 1 // a flag
	zipUnicodePath = 0x7075
)

// maxLinkBytes is the length of the longest path that a link may hold.
const maxLinkBytes = 4096

func walkZip(file io.ReaderAt, size int64, codePage encoding.Encoding, visit memberVisitor) error {
	directory, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is ever written under a member's name
		return err
	}
	for _, f := range directory.File {
		if f.Mode().IsDir() {
			continue
		}
		m := member{name: zipName(&f.FileHeader, codePage), size: int64(f.UncompressedSize64)}
		open := func() (io.ReadCloser, error) { return openZipped(directory, f) }
		if f.Mode()&fs.ModeSymlink != 0 {
			target := readHead(open, maxLinkBytes)
			m = member{name: m.name, kind: symbolicLink, target: decodeName(target, codePage)}
		}
		if err := visit(m, open); err != nil {
			return err
		}
	}
	return nil
}

// readHead returns as much of the first n bytes as can be read.
func readHead(open opener, n int64) []byte {
	in, err := open()
	if err != nil {
		return nil
	}
	defer in.Close()
	head, _ := io.ReadAll(io.LimitReader(in, n))
	return head
}

func openZipped(directory *zip.Reader, f *zip.File) (io.ReadCloser, error) {
	if f.Flags&zipEncrypted != 0 {
		return nil, errors.New("it is encrypted: unpack the archive with its password")
	}
	var unpack unpacker
	switch f.Method {
	case zip.Store, zip.Deflate:
		return f.Open()
	case zipDeflate64:
		unpack = func(packed io.Reader) (io.Reader, error) { return deflate64.NewReader(packed), nil }
	case zipBzip2:
		unpack = unpackBzip2
	case zipLZMA:
		unpack = func(packed io.Reader) (io.Reader, error) { return unpackZipLZMA(packed, f.UncompressedSize64) }
	case zipZstd, zipOldZstd:
		unpack = unpackZstd
	case zipXZ:
		unpack = unpackXZ
	default:
		return nil, fmt.Errorf("it is packed by zip's method %d, which is not read: unpack the archive", f.Method)
	}
	// Going through Open has the size and the checksum checked.
	var failure error
	directory.RegisterDecompressor(f.Method, func(packed io.Reader) io.ReadCloser {
		var in io.Reader
		in, failure = unpack(packed)
		return io.NopCloser(in)
	})
	in, err := f.Open()
	return in, errors.Join(err, failure)
}

// unpackZipLZMA turns zip's header, which is a version and a length before the
// properties, into that of an .lzma file, which is the properties and the size.
func unpackZipLZMA(packed io.Reader, size uint64) (io.Reader, error) {
	const before, properties = 4, 5
	header := make([]byte, before+properties)
	if _, err := io.ReadFull(packed, header); err != nil {
		return nil, err
	}
	dictionary := binary.LittleEndian.Uint32(header[before+1:])
	if min(uint64(dictionary), size) > maxDictionary { // no more of it than the size is ever made
		return nil, errDictionary
	}
	header = binary.LittleEndian.AppendUint64(header[before:], size)
	return lzma.NewReader(bufio.NewReader(io.MultiReader(bytes.NewReader(header), packed)))
}

// zipName prefers the Unicode path field, unless the member was renamed by a program
// that left the field as it was, which its checksum of the plain name shows.
func zipName(header *zip.FileHeader, codePage encoding.Encoding) string {
	const version, nameOffset = 1, 5
	field := zipField(header.Extra, zipUnicodePath)
	if len(field) > nameOffset && field[0] == version {
		isCurrent := binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(header.Name))
		if isCurrent && utf8.Valid(field[nameOffset:]) {
			return string(field[nameOffset:])
		}
	}
	return decodeName([]byte(header.Name), codePage)
}

// decodeName does not ask for zip's flag for UTF-8, which macOS and others leave unset.
func decodeName(name []byte, codePage encoding.Encoding) string {
	text, _ := charset.DecodeWithDefault(name, codePage)
	if strings.ContainsRune(text, utf8.RuneError) { // bytes that were lost could be all that tells two names apart
		return string(name)
	}
	return text
}

// zipField returns the data of an extra field, each of which starts with its id and its length.
func zipField(extra []byte, id uint16) []byte {
	const headerBytes = 4
	for len(extra) >= headerBytes {
		end := headerBytes + int(binary.LittleEndian.Uint16(extra[2:]))
		if end > len(extra) {
			return nil
		}
		if binary.LittleEndian.Uint16(extra) == id {
			return extra[headerBytes:end]
		}
		extra = extra[end:]
	}
	return nil
}

// zipCodePage returns the code page in which Windows writes zip files where it writes
// text in a named encoding. In Europe the two differ, and zip's own default is 437.
func zipCodePage(encodingName string) encoding.Encoding {
	named, err := encodingNamed(encodingName)
	if err != nil { // the scan reports it
		return charmap.CodePage437
	}
	name, _ := htmlindex.Name(named)
	switch {
	case name == "windows-1250":
		return charmap.CodePage852
	case name == "windows-1251":
		return charmap.CodePage866
	case slices.Contains([]string{"shift_jis", "gbk", "gb18030", "big5", "euc-kr", "windows-874", "ibm866"}, name):
		return named
	}
	return charmap.CodePage437
}
