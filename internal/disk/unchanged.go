package disk

import (
	"io/fs"
	"os"
)

// Unchanged reports whether two looks, either of which may have failed, found the same
// file with the same size and time.
func Unchanged(was, now fs.FileInfo) bool {
	return was != nil && now != nil && os.SameFile(was, now) && was.Size() == now.Size() && was.ModTime().Equal(now.ModTime())
}
