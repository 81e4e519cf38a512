package source

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/espalier/espalier/features"
)

const (
	// maxExpansion bounds what an archive may unpack to, as a multiple of its
	// size, beyond a first GiB. Pictures hardly pack at all.
	maxExpansion = 200
	// maxSidecarTotal bounds the sidecars of one archive, which are held in memory.
	maxSidecarTotal = 512 << 20
)

// A member is a file in an archive. Offset is that of its bytes in a plain tar.
type member struct {
	name         string
	size, offset int64
}

// errStop ends a walk early.
var errStop = errors.New("stop")

// walkArchive visits the regular files of an archive in order.
func walkArchive(
	ctx context.Context, location string, form Form, visit func(m member, open func() (io.ReadCloser, error)) error,
) error {
	file, err := os.Open(location)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	room := 1<<30 + maxExpansion*info.Size()
	each := func(m member, open func() (io.ReadCloser, error)) error {
		if m.size <= MaxFileBytes || form == TarGzip { // a larger one is refused unread
			room -= m.size
			if room < 0 || m.size < 0 {
				return fmt.Errorf("it unpacks to more than %d times its size, which is the limit", maxExpansion)
			}
		}
		m.name = strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(m.name, `\`, "/")), "/")
		if IsHidden(m.name) || ctx.Err() != nil {
			return ctx.Err()
		}
		return visit(m, open)
	}
	if form == Zip {
		archive, err := zip.NewReader(file, info.Size())
		if errors.Is(err, zip.ErrInsecurePath) { // nothing is ever written under a member's name
			err = nil
		}
		for i := 0; err == nil && i < len(archive.File); i++ {
			if f := archive.File[i]; f.Mode().IsRegular() && f.Flags&1 != 0 {
				return errors.New("it is encrypted")
			} else if f.Mode().IsRegular() {
				err = each(member{name: f.Name, size: int64(f.UncompressedSize64)}, f.Open)
			}
		}
		return err
	}
	var in io.Reader = file
	if form == TarGzip {
		if in, err = gzip.NewReader(bufio.NewReaderSize(file, 1<<18)); err != nil {
			return err
		}
	}
	for archive := tar.NewReader(in); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		m := member{name: header.Name, size: header.Size}
		if form == Tar {
			m.offset, _ = file.Seek(0, io.SeekCurrent)
		}
		if header.Typeflag == tar.TypeReg {
			if err := each(m, func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }); err != nil {
				return err
			}
		}
	}
}

func readMember(m member, open func() (io.ReadCloser, error)) ([]byte, error) {
	if m.size > MaxFileBytes {
		return nil, tooLarge(m.size, MaxFileBytes)
	}
	in, err := open()
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data := bytes.NewBuffer(make([]byte, 0, min(m.size, 64<<20)+bytes.MinRead)) // a header may lie
	_, err = data.ReadFrom(in)
	return data.Bytes(), err
}

// listArchive returns the members that could be read, and the text of the sidecars.
func listArchive(ctx context.Context, location string, form Form) (members []member, sidecars map[string][]byte, err error) {
	sidecars = map[string][]byte{}
	held := int64(0)
	err = walkArchive(ctx, location, form, func(m member, open func() (io.ReadCloser, error)) error {
		members = append(members, m)
		if isSidecar(m.name) && m.size <= maxSidecarBytes && held < maxSidecarTotal {
			held += m.size
			sidecars[m.name], _ = readMember(m, open)
		}
		return nil
	})
	return members, sidecars, err
}

// expandArchive reads an archive twice, as a sidecar may come after its picture.
func (r *Reader) expandArchive(ctx context.Context, local string, f *File, emit func(Item) error) error {
	members, sidecars, _ := listArchive(ctx, local, f.Form) // the second reading meets the same error
	folders := map[string][]entry{}
	pictures := map[string]File{}
	excluded := r.Exclusions.Members(r.sources[f.Source], f.Path)
	for _, m := range members {
		if features.KindOfName(m.name) != features.Photo && excluded(m.name) { // Expand leaves out photos, along with their companions
			continue
		}
		dir, name := path.Split(m.name)
		folders[dir] = append(folders[dir], entry{name: name, size: m.size})
	}
	moments := archiveMoments(ctx, local, f.Form, folders)
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		for _, picture := range gather(dir, folders[dir], moments(dir), func(e entry) bool {
			form := formOf(e.name)
			return (isMedia(e.name) || form != Plain && form != Parquet) && (r.wants(dir+e.name) || r.wants(f.Path+"/"+dir+e.name))
		}) {
			pictures[picture.Path] = picture
		}
	}
	return walkArchive(ctx, local, f.Form, func(m member, open func() (io.ReadCloser, error)) error {
		picture, wanted := pictures[m.name]
		delete(pictures, m.name)
		if !wanted {
			return nil
		}
		it := Item{File: f, Member: m.name, Offset: m.offset, Size: m.size, Companions: picture.extra().Companions}
		sidecarRow, warning := r.readSidecars(picture.Sidecars, it.Companions, func(name string) ([]byte, error) {
			if sidecars[name] == nil {
				return nil, errors.New("it is damaged or too large")
			}
			return sidecars[name], nil
		})
		if f.Extra != nil && f.Members[m.name] != nil {
			it.Row = *f.Members[m.name]
		}
		it.Row = it.Row.over(sidecarRow)
		it.Warning = warning
		var err error
		if picture.Form != Plain {
			it.Skip = "an archive inside an archive is not opened: unpack the outer one"
		} else if it.Data, err = readMember(m, open); err != nil {
			it.Skip = reason(err)
			it.Failure = err
		}
		return emit(it)
	})
}
