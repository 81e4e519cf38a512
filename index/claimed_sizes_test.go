package index

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/ulikunitz/xz"

	"github.com/espalier/espalier/internal/fixture"
)

// buildInLittleMemory builds the bed's folder, which must not believe a file that asks for a GiB or more.
func (b *bed) buildInLittleMemory() {
	b.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	b.build(BuildOptions{}, "")
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<30 {
		b.Errorf("the build allocated %d MiB", allocated>>20)
	}
}

func TestAnXZDictionaryPastTheLimitIsRefused(t *testing.T) {
	b := newBed(t)
	fixture.Tar(t, b.at("plain.tar"), map[string][]byte{"a.jpg": fixture.JPEG(1)})
	plain, err := os.ReadFile(b.at("plain.tar"))
	fixture.Must(t, err)
	var packed bytes.Buffer
	w, err := xz.NewWriter(&packed)
	fixture.Must(t, err)
	_, err = w.Write(plain)
	fixture.Must(t, err)
	fixture.Must(t, w.Close())

	// The first block's header has the dictionary's size in its fifth byte, and ends with a checksum.
	const streamHeaderBytes, threeGiB = 12, 39
	greedy := slices.Clone(packed.Bytes())
	block := greedy[streamHeaderBytes:]
	block[4] = threeGiB
	binary.LittleEndian.PutUint32(block[8:], crc32.ChecksumIEEE(block[:8]))
	b.put(map[string][]byte{"fair.tar.xz": packed.Bytes(), "greedy.tar.xz": greedy}).buildInLittleMemory()
	same(t, len(b.items()), 2)
	b.wantSkipsSaying(map[string]string{"greedy.tar.xz": "dictionary of over 512 MiB"})
}

func TestTheSizesInAParquetPageAreNotBelieved(t *testing.T) {
	type row struct {
		Image []byte `parquet:"image,optional,snappy"`
	}
	var file bytes.Buffer
	fixture.Must(t, parquet.Write(&file, []row{{fixture.JPEG(1)}}, parquet.DataPageVersion(1)))
	const firstPage, huge = len("PAR1"), 1<<31 - 2
	for name, spoil := range map[string]func(header *format.PageHeader, body []byte){
		"packed":   func(header *format.PageHeader, _ []byte) { header.CompressedPageSize = huge },
		"unpacked": func(header *format.PageHeader, _ []byte) { header.UncompressedPageSize = huge },
		"values":   func(header *format.PageHeader, _ []byte) { header.DataPageHeader.V.NumValues = huge },
		"snappy's": func(_ *format.PageHeader, body []byte) { binary.PutUvarint(body, huge) },
	} {
		t.Run(name, func(t *testing.T) {
			damaged := slices.Clone(file.Bytes())
			protocol := new(thrift.CompactProtocol)
			reader := protocol.NewReaderFromBytes(file.Bytes()[firstPage:])
			var header format.PageHeader
			fixture.Must(t, thrift.NewDecoder(reader).Decode(&header))
			body := slices.Clone(damaged[firstPage+reader.BytesRead():][:header.CompressedPageSize])
			header.CRC = 0 // which makes room for a longer number
			spoil(&header, body)
			written, err := thrift.Marshal(protocol, &header)
			fixture.Must(t, err)
			copy(damaged[firstPage:], slices.Concat(written, body))

			b := newBed(t).put(map[string][]byte{"fair.parquet": file.Bytes(), "damaged.parquet": damaged})
			b.buildInLittleMemory()
			same(t, len(b.items()), 1)
			b.wantSkipsSaying(map[string]string{"damaged.parquet": "a page"})
		})
	}
}
