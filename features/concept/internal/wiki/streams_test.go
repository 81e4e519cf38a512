package wiki

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"io"
	"os"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

func TestStreamsUnpackAsTheyDoOneByOne(t *testing.T) {
	dump, err := os.ReadFile(fixture.Shared(t, "text/wikipedia/enwiki-sample.xml.bz2"))
	fixture.Must(t, err)
	dump = dump[:nextStream(dump, 5*jobBytes)]
	want, err := io.ReadAll(bzip2.NewReader(bytes.NewReader(dump)))
	fixture.Must(t, err)
	var got bytes.Buffer
	fixture.Must(t, unpackStreams(t.Context(), &got, bufio.NewReaderSize(bytes.NewReader(dump), lookAhead), 3))
	if !bytes.Equal(got.Bytes(), want) {
		t.Errorf("got %d bytes, want %d", got.Len(), len(want))
	}
}

func FuzzNextStream(f *testing.F) {
	f.Add([]byte("BZh91AY&SY..1AY&SY.BZh91AY&SY"), uint8(1))
	f.Fuzz(func(t *testing.T, data []byte, from uint8) {
		if at := nextStream(data, int(from)); at >= 0 && (at < int(from) || !bytes.HasPrefix(data[at:], []byte("BZh"))) {
			t.Errorf("found a stream at %d", at)
		}
	})
}
