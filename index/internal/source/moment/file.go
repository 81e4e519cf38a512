package moment

import (
	"io"
	"os"

	"github.com/blevesearch/mmap-go"

	"github.com/espalier/espalier/internal/blockfile"
)

// maxUnmapped is how much is read of a file that cannot be mapped, as on some FUSE mounts.
const maxUnmapped = 16 << 20

// OfFile is Read for a file, which it maps so that only the pages with headers are fetched.
// One that cannot be read has no moment. It is then an item of its own, whose reading
// reports the failure.
func OfFile(location string) (m Moment) {
	file, err := os.Open(location)
	if err != nil {
		return m
	}
	defer file.Close()
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		head, _ := io.ReadAll(io.LimitReader(file, maxUnmapped))
		return Read(head)
	}
	defer func() { _ = mapped.Unmap() }()
	_ = blockfile.Guard(func() error { // the file may be cut meanwhile
		m = Read(mapped)
		return nil
	})
	return m
}
