package source

import (
	"bytes"
	"testing"
)

func FuzzRecordHeader(f *testing.F) {
	f.Add([]byte("WARC/1.0\r\nWARC-Target-URI: <http://x/>\r\nContent-Length: 1\r\n\r\na\r\n\r\nWARC/1.0"))
	f.Add([]byte("\x1f\x8b\x08\x00"))
	f.Fuzz(func(_ *testing.T, stored []byte) {
		recordHeader(bytes.NewReader(stored))
		isPackedWhole(bytes.NewReader(stored))
	})
}
