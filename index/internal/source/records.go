package source

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"net/textproto"
	"os"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/nlnwa/gowarc/v3"
)

// Crawlers pack each record of a WARC file by itself, so that an offset leads straight to it.
// In a file that gzip packed as a whole, offsets count unpacked bytes, from unpackedOffsets on.
const unpackedOffsets = 1 << 62

// recordHeadBytes is how far into a record a field that the library has blanked is looked for.
const recordHeadBytes = 16 << 10

// A warcRecord is one record of a WARC file.
type warcRecord struct {
	gowarc.WarcRecord
	offset int64
	// head is its first bytes as they are stored.
	head []byte
}

// field returns a field of the header, without the angle brackets of WARC 1.0.
func (r warcRecord) field(name string) string {
	value := r.WarcHeader().Get(name)
	// The library blanks what it finds invalid, and so every address that Wget writes.
	if value == "" && r.WarcHeader().Has(name) {
		header, _ := recordHeader(bytes.NewReader(r.head))
		value = header.Get(name)
	}
	return strings.Trim(value, "<>")
}

// recordHeader reads the header of the first record. What follows it ends with its gzip member, if it is in one.
func recordHeader(stored io.Reader) (header textproto.MIMEHeader, rest *bufio.Reader) {
	rest = bufio.NewReader(stored)
	if startsWithGzip(rest) {
		member, err := gzip.NewReader(rest)
		if err != nil {
			return nil, rest
		}
		member.Multistream(false)
		rest = bufio.NewReader(member)
	}
	lines := textproto.NewReader(bufio.NewReader(io.LimitReader(rest, recordHeadBytes)))
	_, _ = lines.ReadLine() // the version
	header = readHeaders(lines)
	return header, bufio.NewReader(io.MultiReader(lines.R, rest))
}

// readHeaders reads up to the empty line. Like a browser, it passes over a line that is no header.
func readHeaders(lines *textproto.Reader) textproto.MIMEHeader {
	headers := textproto.MIMEHeader{}
	for {
		line, _ := lines.ReadContinuedLine()
		if line == "" {
			return headers
		}
		if name, value, isHeader := strings.Cut(line, ":"); isHeader {
			headers.Add(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
}

func startsWithGzip(in *bufio.Reader) bool {
	magic, _ := in.Peek(2)
	return string(magic) == "\x1f\x8b"
}

// isPackedWhole reports a WARC file whose first gzip member holds more than one record.
func isPackedWhole(file io.ReaderAt) bool {
	stored := bufio.NewReader(io.NewSectionReader(file, 0, math.MaxInt64))
	if !startsWithGzip(stored) {
		return false
	}
	header, rest := recordHeader(stored)
	length, _ := strconv.ParseInt(header.Get(gowarc.ContentLength), 10, 64)
	if _, err := io.CopyN(io.Discard, rest, length); err != nil {
		return false
	}
	next, _ := rest.Peek(len("\r\n\r\nWARC/"))
	return bytes.Contains(next, []byte("WARC/"))
}

// unpackedFrom returns the bytes of a file that is packed whole, from an offset in them on.
func unpackedFrom(file *os.File, offset int64) (io.Reader, error) {
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	_, err = io.CopyN(io.Discard, unpacked, offset)
	return unpacked, err
}

// walkRecords visits the records from an offset on.
func walkRecords(ctx context.Context, location string, offset int64, visit func(warcRecord) error) error {
	file, err := os.Open(location)
	if err != nil {
		return err
	}
	defer file.Close()
	if offset == 0 && isPackedWhole(file) {
		offset = unpackedOffsets
	}
	stored := &offsetReader{in: file, offset: offset}
	if offset >= unpackedOffsets {
		stored.in, err = unpackedFrom(file, offset-unpackedOffsets)
	} else {
		_, err = file.Seek(offset, io.SeekStart)
	}
	if err != nil {
		return err
	}
	in := bufio.NewReaderSize(stored, 4*recordHeadBytes)
	// With no policy at all the library discards the body.
	parser := gowarc.NewUnmarshaler(gowarc.WithNoValidation(), gowarc.WithSpecViolationPolicy(gowarc.ErrWarn))
	var head []byte
	for ctx.Err() == nil {
		start := stored.offset - int64(in.Buffered())
		peeked, _ := in.Peek(recordHeadBytes) // the parser meets the same error
		head = append(head[:0], peeked...)
		record, skipped, _, err := parser.Unmarshal(in)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		err = visit(warcRecord{WarcRecord: record, offset: start + skipped, head: head[min(skipped, int64(len(head))):]})
		_ = record.Close()
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// An offsetReader knows how far it has read.
type offsetReader struct {
	in     io.Reader
	offset int64
}

func (r *offsetReader) Read(into []byte) (int, error) {
	count, err := r.in.Read(into)
	r.offset += int64(count)
	return count, err
}

// unpackWhole copies a WARC file that is packed whole to a scratch file, in which pages can
// be found by seeking. It returns "" for any other. With an error, the copy may hold a part.
func unpackWhole(ctx context.Context, location string) (scratch string, err error) {
	file, err := os.Open(location)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !isPackedWhole(file) {
		return "", err
	}
	unpacked, err := unpackedFrom(file, 0)
	if err != nil {
		return "", err
	}
	out, err := os.CreateTemp("", "espalier-*.warc")
	if err != nil {
		return "", err
	}
	const step = 1 << 20
	for room := maxUnpacked(info.Size()); err == nil; room -= step {
		if room < 0 {
			err = errExpands
		} else if err = ctx.Err(); err == nil {
			_, err = io.CopyN(out, unpacked, step)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return out.Name(), errors.Join(err, out.Close())
}
