package source

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
)

const (
	// tarBlock is the unit of a tar file, which ends with two that are all zeros.
	tarBlock = 512
	// tarRecord is the size to a multiple of which a tar file is then padded.
	tarRecord = 20 * tarBlock
)

// IsUnfinished reports a container that reads without an error but has not been written
// in full: one that is still blank, or an archive that seems to end where it does not.
// Downloads and copies often take the whole space first, and fill it in any order.
func IsUnfinished(location string, form Form) bool {
	file, err := os.Open(location)
	if err != nil {
		return !IsRemote(location)
	}
	defer file.Close()
	zeros := make([]byte, 2*tarBlock)
	start, err := io.ReadAll(io.LimitReader(file, int64(len(zeros))))
	if err != nil || bytes.HasPrefix(zeros, start) {
		return true
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return true
	}
	switch form {
	case Tar:
		return endsEarly(file)
	case TarGzip:
		return failsChecksum(file)
	}
	return false
}

// endsEarly reports a tar file that lacks its closing blocks, or has more than padding after them.
func endsEarly(file *os.File) bool {
	archive := tar.NewReader(file)
	for {
		_, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return true
		}
	}
	const closing = 2 * tarBlock
	_, err := file.Seek(-closing, io.SeekCurrent)
	end, failed := io.ReadAll(io.LimitReader(file, closing+tarRecord))
	isBlank := len(bytes.Trim(end, "\x00")) == 0
	return cmp.Or(err, failed) != nil || !isBlank || len(end) == closing+tarRecord
}

// failsChecksum reads a gzip file to its checksum, which a reader of the tar inside never reaches.
func failsChecksum(file *os.File) bool {
	info, err := file.Stat()
	if err != nil {
		return true
	}
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return true
	}
	_, err = io.Copy(io.Discard, io.LimitReader(unpacked, 1<<30+maxExpansion*info.Size()))
	isPadded := errors.Is(err, gzip.ErrHeader) // bytes follow a stream whose checksum was right
	return err != nil && !isPadded
}
