package index

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/espalier/espalier/internal/fixture"
)

// paddedCapture returns a WARC record of a body that unpacks to start and then some mebibytes of zeros.
func paddedCapture(name, contentType string, start []byte, mebibytes int) string {
	pack := func(data []byte) string {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(data)
		_ = w.Close()
		return packed.String()
	}
	response := "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Type: " + contentType + "\r\n\r\n" +
		pack(start) + strings.Repeat(pack(make([]byte, 1<<20)), mebibytes)
	return fmt.Sprintf("WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://example.org/%s\r\n"+
		"Content-Type: application/http; msgtype=response\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", name, len(response), response)
}

func TestACapturePastItsLimitIsASkip(t *testing.T) {
	fixture.Heavy(t)
	b := newBed(t).write(map[string]string{
		"crawl.warc": paddedCapture("large.jpg", "image/jpeg", fixture.JPEG(1), 256) +
			paddedCapture("long.html", "text/html", []byte(`<img src="small.jpg" alt="heron">`), 16) +
			paddedCapture("small.jpg", "image/jpeg", fixture.JPEG(2), 1),
	})
	b.build(BuildOptions{}, "")
	same(t, b.find(Query{}), "small")
	skips, err := b.open().Skipped(0, 0)
	fixture.Must(t, err)
	if len(skips) != 2 || !strings.Contains(skips[0].Reason, "256 MiB") || !strings.Contains(skips[1].Reason, "16 MiB") {
		t.Errorf("got %+v", skips)
	}
}
