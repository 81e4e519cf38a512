package source

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"strings"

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
	if form != Tar && form != PackedTar {
		return false
	}
	if unpack := unpackerFor(start); unpack != nil {
		return failsChecksum(file, unpack)
	}
	return endsEarly(file)
}

// endsEarly reports a tar file that lacks its closing blocks, or has more than padding
// between them and its end, or the next archive that `cat` has joined to it.
func endsEarly(file *os.File) bool {
	const closing = 2 * tarBlock
	for skipMembers(file) {
		at, err := file.Seek(-closing, io.SeekCurrent)
		if err != nil {
			return true
		}
		end, err := io.ReadAll(io.LimitReader(file, closing+tarRecord))
		blank := len(end) - len(bytes.TrimLeft(end, "\x00"))
		if err != nil || blank < closing || blank == closing+tarRecord {
			return true
		}
		if blank == len(end) {
			return false
		}
		if _, err := file.Seek(at+int64(blank/tarBlock*tarBlock), io.SeekStart); err != nil {
			return true
		}
	}
	return true
}

// skipMembers reads on to where a tar file seems to end, and reports whether it got there.
func skipMembers(file *os.File) bool {
	for members := tar.NewReader(file); ; {
		if _, err := members.Next(); err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return errors.Is(err, io.EOF)
		}
	}
}

// failsChecksum reads a packed file to its checksum, which a reader of the tar inside need not reach.
func failsChecksum(file *os.File, unpack unpacker) bool {
	info, err := file.Stat()
	if err != nil {
		return true
	}
	unpacked, err := unpack(bufio.NewReader(file))
	if err != nil {
		return true
	}
	_, err = io.Copy(io.Discard, io.LimitReader(unpacked, maxUnpacked(info.Size())))
	isPadded := errors.Is(err, gzip.ErrHeader) // bytes follow a stream whose checksum was right
	return err != nil && !isPadded
}

var errUnwritten = errors.New("it is blank or cut short")

// isUnwritten reports a sidecar that a program has made but not yet filled: it is
// empty, or has zeros where its end will be. An empty text is a caption taken away.
func isUnwritten(name string, data []byte, parsed bool) bool {
	const terminatorBytes = 3 // at most, after a text in UTF-16
	extension := strings.ToLower(path.Ext(name))
	marksItsEnd := extension == ".xmp" || extension == ".json"
	written := len(bytes.TrimRight(data, "\x00"))
	if written == 0 {
		return marksItsEnd || len(data) > 0
	}
	isWhole := marksItsEnd && parsed
	return len(data)-written > terminatorBytes && !isWhole
}
