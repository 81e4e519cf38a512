//go:build unix

package build

import "syscall"

// A fileID is the same under every name of a file.
type fileID struct{ device, inode uint64 }

func identify(location string) (fileID, error) {
	var status syscall.Stat_t
	err := syscall.Stat(location, &status)
	return fileID{uint64(status.Dev), status.Ino}, err //nolint:unconvert // Dev is narrower on some systems
}
