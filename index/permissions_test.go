//go:build unix

package index

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

// checkOwnerOnly may run while a build makes and removes files.
func (b *bed) checkOwnerOnly(when string) {
	_ = filepath.Walk(b.index, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			b.Errorf("%s: %s has the mode %v", when, path, info.Mode())
		}
		return nil
	})
}

func TestANewIndexIsItsOwnersAlone(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	for _, madeByUser := range []bool{false, true} {
		b := newBed(t)
		if madeByUser {
			fixture.Must(t, os.Mkdir(b.index, 0o777))
		}
		watching := BuildOptions{Progress: func(p Progress) { b.checkOwnerOnly(p.Stage) }}
		fixture.Pictures(t, b.dir, 0, 8)
		b.build(watching, "")
		b.checkOwnerOnly("after a build")
		fixture.Pictures(t, b.dir, 8, 9)
		b.build(watching)
		b.checkOwnerOnly("after an update")
	}
}
