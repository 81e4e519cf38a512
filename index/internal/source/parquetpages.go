package source

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	// pageAllowance is what a page may unpack to, beyond maxExpansion times its size.
	pageAllowance = 256 << 20
	// bytesPerValue is what the library sets aside for each value that a page announces.
	bytesPerValue = 4
)

var (
	errPageSizes = errors.New("it is damaged: the sizes of a page do not agree with the file")
	errPageLarge = fmt.Errorf("a page of it unpacks to more than %d MiB and %d times its size, which is the limit",
		pageAllowance>>20, maxExpansion)
)

// checkPages reads the headers of the pages in chunks. The library allocates whatever a
// header asks for, up to gigabytes, before it finds that the file has no such thing.
func (t *parquetFile) checkPages(chunks ...format.ColumnChunk) error {
	for i := range chunks {
		if err := t.checkChunk(&chunks[i].MetaData); err != nil {
			return err
		}
	}
	return nil
}

func (t *parquetFile) checkChunk(chunk *format.ColumnMetaData) error {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	if start < 0 {
		return errPageSizes
	}
	end := start + min(chunk.TotalCompressedSize, t.parquet.Size()-start)
	in := bufio.NewReader(nil)
	for at := start; at < end; {
		rest := io.NewSectionReader(t.file, at, end-at)
		in.Reset(rest)
		reader := new(thrift.CompactProtocol).NewReader(in)
		var header format.PageHeader
		if err := thrift.NewDecoder(reader).Decode(&header); err != nil {
			return fmt.Errorf("it is damaged: the header of a page: %w", err)
		}
		fetched, _ := rest.Seek(0, io.SeekCurrent) // which cannot fail
		at += fetched - int64(in.Buffered())
		packed := int64(header.CompressedPageSize)
		values := int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues))
		if packed < 0 || packed > end-at || values > chunk.NumValues {
			return errPageSizes
		}
		values = max(values, int64(header.DictionaryPageHeader.V.NumValues))
		if max(int64(header.UncompressedPageSize), bytesPerValue*values) > pageAllowance+maxExpansion*packed {
			return errPageLarge
		}
		if sizeInStream(in, &header, chunk.Codec) > uint64(header.UncompressedPageSize) {
			return errPageSizes
		}
		at += packed
	}
	return nil
}

// sizeInStream returns the unpacked size that a page's packed bytes start with, or 0.
// Snappy and zstd go by that, and not by the page's header.
func sizeInStream(page *bufio.Reader, header *format.PageHeader, codec format.CompressionCodec) uint64 {
	length := int(header.CompressedPageSize)
	if second := header.DataPageHeaderV2; second.Valid {
		levels := int(second.V.RepetitionLevelsByteLength) + int(second.V.DefinitionLevelsByteLength) // never packed
		isPlain := second.V.IsCompressed.Valid && !second.V.IsCompressed.V
		if _, err := page.Discard(levels); err != nil || isPlain {
			return 0
		}
		length -= levels
	}
	head, _ := page.Peek(min(length, zstd.HeaderMaxSize)) // reading the page reports a failure
	var frame zstd.Header
	switch {
	case codec == format.Snappy:
		size, _ := binary.Uvarint(head)
		return size
	case codec == format.Zstd && frame.Decode(head) == nil:
		return frame.FrameContentSize
	}
	return 0
}
