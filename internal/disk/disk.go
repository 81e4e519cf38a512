// Package disk makes every change to an index folder, durably, in one place
// where a test can make each of them fail.
package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"syscall"
)

var fault atomic.Pointer[func(op, path string) error]

// Inject has fn consulted before each operation, until restore is called.
func Inject(fn func(op, path string) error) (restore func()) {
	fault.Store(&fn)
	return func() { fault.Store(nil) }
}

// Do runs an operation that changes path.
func Do(op, path string, change func() error) error {
	if fn := fault.Load(); fn != nil {
		if err := (*fn)(op, path); err != nil {
			return &os.PathError{Op: op, Path: path, Err: err}
		}
	}
	return change()
}

// An index holds thumbnails and text of pictures that may be private, so all
// that is in it is its owner's alone.
const (
	FileMode = 0o600
	DirMode  = 0o700
)

// Pending is added to a file's name until the file is whole.
const Pending = ".new"

// A File appears under its name only when it is committed.
type File struct {
	path string
	file *os.File
}

// Create starts a file that will replace path.
func Create(path string) (*File, error) {
	f := &File{path: path}
	return f, Do("create", path, func() (err error) {
		f.file, err = os.OpenFile(path+Pending, os.O_RDWR|os.O_CREATE|os.O_TRUNC, FileMode)
		return err
	})
}

func (f *File) Write(p []byte) (n int, err error) {
	err = Do("write", f.path, func() (err error) {
		n, err = f.file.Write(p)
		return err
	})
	return n, err
}

// Commit syncs the file, names it, and syncs its folder.
func (f *File) Commit() error {
	if err := errors.Join(Do("sync", f.path, f.file.Sync), f.file.Close()); err != nil {
		return err
	}
	if err := Do("rename", f.path, func() error { return os.Rename(f.path+Pending, f.path) }); err != nil {
		return err
	}
	return Sync(filepath.Dir(f.path))
}

// Discard removes the file unless it was committed.
func (f *File) Discard() {
	_ = f.file.Close()
	_ = os.Remove(f.path + Pending)
}

// Replace gives path the content that write produces, all of it or none.
func Replace(path string, write func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := write(f); err != nil {
		return err
	}
	return f.Commit()
}

// Sync makes the names in a folder durable.
func Sync(dir string) error {
	return Do("sync", dir, func() error {
		if runtime.GOOS == "windows" { // cannot sync a folder; NTFS journals names
			return nil
		}
		f, err := os.Open(dir)
		if err != nil {
			return err
		}
		defer f.Close()
		// Some network file systems cannot either.
		if err := f.Sync(); err != nil && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
			return err
		}
		return nil
	})
}

// Mkdir makes a folder, and any above it, durably.
func Mkdir(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	if err := Do("mkdir", dir, func() error { return os.MkdirAll(dir, DirMode) }); err != nil {
		return err
	}
	return Sync(filepath.Dir(dir))
}

// Remove deletes a file or a whole folder.
func Remove(path string) error {
	return Do("remove", path, func() error { return os.RemoveAll(path) })
}

// A Scratch file is written, then read, and never outlives a build.
type Scratch struct{ *os.File }

// NewScratch makes one in dir.
func NewScratch(dir string) (s Scratch, err error) {
	err = Do("create", dir, func() (err error) {
		s.File, err = os.CreateTemp(dir, "")
		return err
	})
	return s, err
}

func (s Scratch) Write(p []byte) (n int, err error) {
	err = Do("write", s.Name(), func() (err error) {
		n, err = s.File.Write(p)
		return err
	})
	return n, err
}

// Discard closes and removes the file.
func (s Scratch) Discard() {
	_ = s.Close()
	_ = os.Remove(s.Name())
}
