package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/features"
)

// Indexed says where in its file a build found a picture, and what it found.
type Indexed struct {
	Member       string // within a container, or ""
	Offset, Size int64
	// Stamp is the file's, and Content the hash of Item.Data, seeded with Size.
	Stamp, Content uint64
}

// ErrChanged reports a file that no longer has the bytes that were indexed.
var ErrChanged = errors.New("it has changed since it was indexed: run `espalier build`")

// errChangedUnseen is ErrChanged for a file that a build would pass over.
var errChangedUnseen = errors.New("it has changed since it was indexed, though its size and time have not, so it may be damaged: " +
	"restore it, or touch it and run `espalier build`")

func (want Indexed) is(data []byte) bool {
	return int64(len(data)) == want.Size && xxh3.HashSeed(data, uint64(want.Size)) == want.Content
}

// Untouched reports whether a file has the size and time that it was indexed with.
func (want Indexed) Untouched(info fs.FileInfo) bool { return entryOf("", info).stamp == want.Stamp }

func (want Indexed) changed(info fs.FileInfo) error {
	if want.Untouched(info) {
		return errChangedUnseen
	}
	return ErrChanged
}

// Open returns a picture's bytes again, from the local file that it came from, if
// they are still those that were indexed. A plain file comes as an *os.File.
func Open(ctx context.Context, location string, want Indexed, opts *Options) (io.ReadSeekCloser, error) {
	if want.Member == "" {
		return openPlain(location, want)
	}
	if member := openLargeTarMember(location, want); member != nil {
		return member, nil
	}
	var member io.ReadSeekCloser
	err := ReadPictures(ctx, location, []Indexed{want}, opts, func(_ int, data []byte, problem error) error {
		member = closing{bytes.NewReader(data), io.NopCloser(nil)}
		return problem
	})
	if err != nil {
		return nil, err
	}
	return member, nil
}

type closing struct {
	io.ReadSeeker
	io.Closer
}

func openPlain(location string, want Indexed) (io.ReadSeekCloser, error) {
	file, err := os.Open(location)
	if err != nil {
		return nil, err
	}
	if err := checkPlain(file, want); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// checkPlain hashes what Reader.Load would read, without holding it in memory.
func checkPlain(file *os.File, want Indexed) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() != want.Size {
		return ErrChanged
	}
	var content io.Reader = io.NewSectionReader(file, 0, want.Size)
	if isLongVideo(file, want.Size) {
		content = endsOf(file, want.Size)
	}
	sum := xxh3.NewSeed(uint64(want.Size))
	if _, err := io.Copy(sum, content); err != nil {
		return err
	}
	if sum.Sum64() != want.Content {
		return want.changed(info)
	}
	return nil
}

// isLongVideo reports a file that is known by its ends alone.
func isLongVideo(file io.ReaderAt, size int64) bool {
	if size <= 2*videoEnds {
		return false
	}
	head := make([]byte, 64)
	_, _ = file.ReadAt(head, 0) // reading the rest reports a failure
	_, kind := features.Sniff(head)
	return kind == features.Video
}

func endsOf(video io.ReaderAt, size int64) io.Reader {
	return io.MultiReader(io.NewSectionReader(video, 0, videoEnds), io.NewSectionReader(video, size-videoEnds, videoEnds))
}

// largeMember is the size above which a member of a tar file is served in place.
const largeMember = 32 << 20

// openLargeTarMember trusts the stamp of an archive, or returns nil. A browser
// asks for a film in many ranges, and each would otherwise hash the whole of it.
func openLargeTarMember(location string, want Indexed) io.ReadSeekCloser {
	if want.Size <= largeMember || want.Offset == 0 || formOf(location) != Tar {
		return nil
	}
	file, err := os.Open(location)
	if err != nil {
		return nil
	}
	if info, err := file.Stat(); err != nil || !want.Untouched(info) {
		_ = file.Close()
		return nil
	}
	return closing{io.NewSectionReader(file, want.Offset, want.Size), file}
}
