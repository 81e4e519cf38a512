//go:build unix

package index

import (
	"errors"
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

func TestAnIndexThatMayNotBeReadIsNotCalledDamaged(t *testing.T) {
	b := newBed(t).write(map[string]string{"heron.jpg": "#1"})
	b.build(BuildOptions{}, "")
	search := filepath.Join(b.index, "generations", "000001", "search")
	x := b.open()
	fixture.Must(t, os.Chmod(search, 0))
	defer os.Chmod(search, 0o700) //nolint:errcheck // the removal of the folder reports it
	if os.Geteuid() == 0 {        // whom no mode stops
		const nobody = 65534
		fixture.Must(t, syscall.Seteuid(nobody))
		defer func() { fixture.Must(t, syscall.Seteuid(0)) }()
	}
	if _, err := x.Search(t.Context(), Query{Text: "heron"}); !errors.Is(err, fs.ErrPermission) || errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}
