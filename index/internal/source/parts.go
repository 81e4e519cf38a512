package source

import (
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Google Takeout cuts a download into parts by size alone, so a picture's JSON, and its
// album's, may be in the folder of the same path in any other part.

// A Part is another archive of the download that an archive belongs to.
type Part struct {
	Source uint32
	Form   Form
	Path   string
}

// A partFolder has the files of one folder in one part, by their plain names.
type partFolder map[string]entry

func partFolderOf(entries []entry) partFolder {
	folder := partFolder{}
	for _, e := range entries {
		folder[plainName(e.name)] = e
	}
	return folder
}

// borrow passes to take the JSON that a picture's own sidecars lack, from the first of
// some folders to have it. One with a picture of the same name is of another download.
func borrow(picture string, own []string, others []partFolder, take func(other int, sidecar entry)) {
	name := plainName(path.Base(picture))
	for _, wanted := range [][]string{takeoutNames(name), albumFiles} {
		isWanted := func(sidecar string) bool { return slices.Contains(wanted, plainName(path.Base(sidecar))) }
		if slices.ContainsFunc(own, isWanted) {
			continue
		}
		if other, sidecar, found := firstOf(wanted, others, name); found {
			take(other, sidecar)
		}
	}
}

func firstOf(names []string, folders []partFolder, picture string) (folder int, sidecar entry, found bool) {
	for _, name := range names {
		for i, files := range folders {
			if sidecar, found = files[name]; !found {
				continue
			}
			if _, isSpokenFor := files[picture]; !isSpokenFor {
				return i, sidecar, true
			}
		}
	}
	return 0, entry{}, false
}

var downloadDay = regexp.MustCompile(`(?i)takeout-(\d{8})T`)

// mayBeOneDownload is false of two locations that Takeout named on different days.
func mayBeOneDownload(a, b string) bool {
	dayA := downloadDay.FindStringSubmatch(a)
	dayB := downloadDay.FindStringSubmatch(b)
	return dayA == nil || dayB == nil || dayA[1] == dayB[1]
}

// nearer orders two locations by how much of their start they share with a third.
func nearer(to, a, b string) int {
	shared := func(other string) (n int) {
		for n < min(len(to), len(other)) && to[n] == other[n] {
			n++
		}
		return n
	}
	return cmp.Compare(shared(b), shared(a))
}

// joinParts tells each of Takeout's archives of the others. Those in object storage are
// left alone, as each worker would have to fetch the whole download.
func (s *Scanner) joinParts() {
	locate := func(f *File) string { return s.byID[f.Source].Locate(f.Path) }
	var parts []*File
	for i := range s.Files {
		f := &s.Files[i]
		if (f.Form == Zip || f.Form == PackedTar) && !IsRemote(locate(f)) && isTakeout(locate(f)) {
			parts = append(parts, f)
		}
	}
	for _, f := range parts {
		others := slices.DeleteFunc(slices.Clone(parts), func(other *File) bool {
			return other == f || !mayBeOneDownload(locate(f), locate(other))
		})
		slices.SortStableFunc(others, func(a, b *File) int { return nearer(locate(f), locate(a), locate(b)) })
		for _, other := range others {
			f.extra().Parts = append(f.extra().Parts, Part{Source: other.Source, Form: other.Form, Path: other.Path})
			f.TextStamp = Mix(f.TextStamp, other.Stamp)
		}
	}
}

// isTakeout knows an archive by its name or, if it was renamed, by its first member's.
func isTakeout(location string) bool {
	const zipNameOffset = 30
	if strings.HasPrefix(strings.ToLower(filepath.Base(location)), "takeout") {
		return true
	}
	file, err := os.Open(location)
	if err != nil {
		return false
	}
	defer file.Close()
	var in io.Reader = io.NewSectionReader(file, zipNameOffset, tarBlock)
	if formOf(location) != Zip {
		if in, err = unpackGzip(file); err != nil {
			return false
		}
	}
	const top = "Takeout/"
	name, _ := io.ReadAll(io.LimitReader(in, int64(len(top))))
	return string(name) == top
}

// A listedPart is what a Reader keeps of a part, for all the others.
type listedPart struct {
	*catalogue
	byFolder map[string]partFolder
}

func (r *Reader) listPart(ctx context.Context, p Part) listedPart {
	r.mu.Lock()
	list := r.parts[p]
	if list == nil {
		list = sync.OnceValue(func() listedPart {
			src := r.sources[p.Source]
			part := listedPart{catalogue: r.archiveAt(src.Locate(p.Path), p.Form).list(ctx), byFolder: map[string]partFolder{}}
			for dir, entries := range part.folders(r.Exclusions.Members(src, p.Path)) {
				part.byFolder[dir] = partFolderOf(entries)
			}
			return part
		})
		r.parts[p] = list
	}
	r.mu.Unlock()
	return list()
}

func (x *expansion) borrowSidecars(ctx context.Context, picture *File) {
	if x.file.Extra == nil || len(x.file.Parts) == 0 {
		return
	}
	dir, _ := path.Split(picture.Path)
	others := make([]partFolder, len(x.file.Parts))
	for i, p := range x.file.Parts {
		others[i] = x.listPart(ctx, p).byFolder[dir]
	}
	borrow(picture.Path, picture.extra().Sidecars, others, func(other int, sidecar entry) {
		name := dir + sidecar.name
		picture.Sidecars = append(picture.Sidecars, name)
		x.borrowed[name] = x.listPart(ctx, x.file.Parts[other]).text(name)
	})
}

// unpackedTop matches a location up to the top of an unpacked part, such as "Takeout" or "Takeout 2".
var unpackedTop = regexp.MustCompile(`(?i)^.*/takeout(?:[ _-]?[\d(][^/]*)?/`)

// An unpackedFolder is a folder in a part that was unpacked by itself.
type unpackedFolder struct {
	src           Source
	dir, location string
	entries       []entry
}

// noteUnpacked keeps a folder's entries if it is in a part.
func (s *Scanner) noteUnpacked(src Source, dir string, entries []entry) {
	location := strings.TrimSuffix(filepath.ToSlash(src.Locate(dir)), "/") + "/"
	if top := unpackedTop.FindString(location); top != "" {
		within := plainName(location[len(top):])
		s.unpacked[within] = append(s.unpacked[within], unpackedFolder{src: src, dir: path.Clean(dir), location: location, entries: entries})
	}
}

// joinUnpacked gives the pictures of unpacked parts the sidecars that are in the others.
func (s *Scanner) joinUnpacked() {
	if len(s.unpacked) == 0 {
		return
	}
	type place struct {
		source uint32
		dir    string
	}
	pictures := map[place][]*File{}
	for i := range s.Files {
		if f := &s.Files[i]; f.Form == Plain {
			at := place{f.Source, path.Dir(f.Path)}
			pictures[at] = append(pictures[at], f)
		}
	}
	for _, alike := range s.unpacked {
		if len(alike) < 2 {
			continue
		}
		files := map[string]partFolder{} // by location
		var lenders []unpackedFolder     // each once, though every file that is named by itself brings its folder
		for _, folder := range alike {
			if files[folder.location] == nil {
				files[folder.location] = partFolderOf(folder.entries)
				lenders = append(lenders, folder)
			}
		}
		for _, own := range alike {
			others := own.siblings(lenders)
			folders := make([]partFolder, len(others))
			for i, other := range others {
				folders[i] = files[other.location]
			}
			for _, f := range pictures[place{own.src.ID, own.dir}] {
				borrow(f.Path, f.extra().Sidecars, folders, func(other int, sidecar entry) {
					f.Sidecars = append(f.Sidecars, others[other].pathFrom(own.src, sidecar.name))
					f.TextStamp = Mix(f.TextStamp, sidecar.stamp)
				})
			}
		}
	}
}

// siblings returns the folders that this one may borrow from, nearest first.
func (u unpackedFolder) siblings(alike []unpackedFolder) []unpackedFolder {
	others := slices.DeleteFunc(slices.Clone(alike), func(other unpackedFolder) bool {
		isInReach := other.src.ID == u.src.ID || !IsRemote(u.location) && !IsRemote(other.location)
		return other.location == u.location || !isInReach || !mayBeOneDownload(u.location, other.location)
	})
	slices.SortStableFunc(others, func(a, b unpackedFolder) int { return nearer(u.location, a.location, b.location) })
	return others
}

// pathFrom returns the path by which a source locates a file of this folder.
func (u unpackedFolder) pathFrom(src Source, name string) string {
	if src.ID == u.src.ID {
		return path.Join(u.dir, name)
	}
	return u.location + name
}
