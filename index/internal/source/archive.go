package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
)

// An expansion turns the members of one archive into items.
type expansion struct {
	*Reader
	*catalogue
	file *File
	set  *packedSet
	// pictures has what each member gives: its own picture and those of the links to it.
	pictures map[int][]File
	// borrowed has the text of sidecars from other parts of a download.
	borrowed map[string][]byte
	// linkRoom is how many more bytes links may stand for.
	linkRoom int64
}

// expandArchive reads an archive twice, as a sidecar may come after its picture,
// and a link or a namesake anywhere.
func (r *Reader) expandArchive(ctx context.Context, local string, f *File, emit func(Item) error) error {
	a := r.archiveAt(local, f.Form)
	x := &expansion{
		Reader: r, catalogue: a.list(ctx), file: f,
		pictures: map[int][]File{}, borrowed: map[string][]byte{}, linkRoom: maxUnpacked(f.Size),
	}
	x.gatherPictures(ctx, a)
	return a.walk(ctx, func(m member, open opener) error {
		if m.number >= len(x.members) || x.members[m.number] != m {
			return errors.New("it changed while it was read")
		}
		if x.isWanted(m) && !IsHidden(m.name) && x.isReplaced(m) {
			skip := Item{File: f, Member: m.name, Skip: "a later member of the same name replaces this one"}
			if err := emit(skip); err != nil {
				return err
			}
		}
		return x.emitPictures(m, open, emit)
	})
}

// isWanted reports a member that must become an item or a skip.
func (x *expansion) isWanted(m member) bool {
	mayHoldPictures := x.isPicture(m) || whyNotRead(m.name) != ""
	return mayHoldPictures && (x.wants(m.name) || x.wants(x.file.Path+"/"+m.name))
}

// whyNotRead explains a member that may hold pictures of its own. It returns "" for any other.
func whyNotRead(name string) string {
	if form := formOf(name); form != Plain && form != Parquet {
		return "an archive inside an archive is not opened: unpack the outer one"
	}
	return whyUnopened(name)
}

func (x *expansion) gatherPictures(ctx context.Context, a archive) {
	folders := x.folders(x.Exclusions.Members(x.sources[x.file.Source], x.file.Path))
	moments := archiveMoments(ctx, a, folders)
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		isWanted := func(e entry) bool { return x.isWanted(x.members[x.latest[dir+e.name]]) }
		for _, picture := range gather(dir, folders[dir], moments(dir), isWanted) {
			x.borrowSidecars(ctx, &picture)
			// An export finds a companion by its name alone, so any other is an item.
			picture.extra().Companions = slices.DeleteFunc(picture.extra().Companions, func(name string) bool {
				standsAlone := !x.isPlain(dir + name)
				if standsAlone {
					x.expect(File{Path: dir + name})
				}
				return standsAlone
			})
			x.expect(picture)
		}
	}
	x.set = x.newPackedSet(x.file, folders, slices.Concat(slices.Collect(maps.Values(x.pictures))...), x.sidecar)
}

// expect notes a picture under the member at which the walk can give it.
func (x *expansion) expect(picture File) {
	number := x.latest[picture.Path]
	if content := x.content[number]; content != noContent {
		number = content
	}
	x.pictures[number] = append(x.pictures[number], picture)
}

func (x *expansion) emitPictures(m member, open opener, emit func(Item) error) error {
	var data []byte
	var failure error
	isRead := false
	pictures := x.pictures[m.number]
	for i, picture := range pictures {
		it := x.describe(picture, m)
		if it.Skip == "" && !isRead {
			data, failure = readMember(m, open)
			isRead = true
		}
		switch {
		case it.Skip != "":
		case failure != nil:
			it.Skip = reason(failure)
			it.Failure = failure
		case i < len(pictures)-1:
			it.Data = bytes.Clone(data) // an item's bytes are its own
		default:
			it.Data = data
		}
		if err := emit(it); err != nil {
			return err
		}
	}
	return nil
}

// describe returns the item of a picture whose bytes are those of holder, without the bytes.
func (x *expansion) describe(picture File, holder member) Item {
	it := Item{File: x.file, Member: picture.Path, Offset: holder.offset, Size: holder.size, Companions: picture.extra().Companions}
	sidecarRow, warning := x.readSidecars(picture.Sidecars, it.Companions, x.sidecar)
	sidecarRow, unannotated := x.set.describe(sidecarRow, picture)
	if x.file.Extra != nil && x.file.Members[it.Member] != nil {
		it.Row = *x.file.Members[it.Member]
	}
	it.Row = it.Row.over(sidecarRow)
	it.Warning = cmp.Or(warning, unannotated)
	it.Skip = whyNotRead(it.Member)
	if holder.kind != regularFile {
		it.Skip = fmt.Sprintf("it is a link to %s, which is not in the archive", holder.target)
	} else if holder.name != it.Member {
		x.linkRoom -= min(holder.size, MaxFileBytes)
		if x.linkRoom < 0 {
			it.Skip = "with its links, " + path.Base(x.file.Path) + " is too large: " + errExpands.Error()
		}
	}
	return it
}

func (x *expansion) sidecar(name string) ([]byte, error) {
	text := x.text(name)
	if text == nil {
		text = x.borrowed[name]
	}
	if text == nil {
		return nil, errors.New("it is damaged or too large")
	}
	return text, nil
}
