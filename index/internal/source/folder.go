package source

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/internal/parallel"
)

// A walk is the scan of one folder.
type walk struct {
	*Scanner
	src   Source
	links []string // to folders, followed last so that real paths win
	pages []entry  // named by their paths
}

func (s *Scanner) scanFolder(ctx context.Context, src Source) error {
	w := &walk{Scanner: s, src: src, links: []string{""}}
	first := len(s.Files)
	for i := 0; i < len(w.links); i++ {
		if err := w.folder(ctx, w.links[i], realPath(src.Locate(w.links[i]))); err != nil {
			return err
		}
	}
	s.Files = append(s.Files[:first], s.joinPages(ctx, src, w.pages, s.Files[first:])...)
	return nil
}

func (w *walk) folder(ctx context.Context, dir, resolved string) error {
	if resolved == w.Leave || !w.firstSight(resolved) {
		return nil
	}
	listed, err := os.ReadDir(resolved)
	if err != nil {
		w.gap(w.src, dir, err)
		return nil
	}
	if dir != "" && slices.ContainsFunc(listed, func(e fs.DirEntry) bool { return e.Name() == "espalier.json" }) {
		return nil // another index
	}
	listed = slices.DeleteFunc(listed, func(e fs.DirEntry) bool { return hidden(e.Name()) })
	// Names are looked up in the open folder, which spares a walk of its path for each.
	root, err := os.OpenRoot(resolved)
	if err != nil {
		w.gap(w.src, dir, err)
		return nil
	}
	// On a network share each stat is a round trip, so several are made at once.
	entries := make([]entry, len(listed))
	modes := make([]fs.FileMode, len(listed))
	failures := make([]error, len(listed))
	err = parallel.Ranges(ctx, 8, len(listed), 32, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			var info fs.FileInfo
			modes[i] = listed[i].Type()
			if modes[i].IsDir() {
				continue
			}
			if modes[i].IsRegular() {
				info, failures[i] = root.Lstat(listed[i].Name())
			} else {
				info, failures[i] = os.Stat(filepath.Join(resolved, listed[i].Name()))
			}
			if failures[i] == nil {
				entries[i] = entryOf(listed[i].Name(), info)
				modes[i] = info.Mode()
			}
		}
		return nil
	})
	_ = root.Close()
	if err != nil {
		return err
	}
	var files []entry
	inside := strings.TrimSuffix(resolved, string(filepath.Separator)) + string(filepath.Separator)
	var below []string
	for i, e := range listed {
		linked := e.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0
		switch within := func() string { return path.Join(dir, e.Name()) }; {
		case failures[i] != nil:
			if !linked || !isMedia(e.Name()) { // a link may lead to a share that is down
				w.gap(w.src, within(), failures[i])
			}
		case modes[i].IsDir() && matches(w.Exclude, within()):
		case modes[i].IsDir() && linked:
			w.links = append(w.links, within())
		case modes[i].IsDir():
			below = append(below, e.Name())
		case !modes[i].IsRegular():
		case isPage(e.Name()):
			if !matches(w.Exclude, within()) {
				w.pages = append(w.pages, entry{within(), entries[i].size, entries[i].stamp})
			}
		case isSidecar(e.Name()) || w.isFirst(inside+e.Name(), linked):
			files = append(files, entries[i])
		}
	}
	w.addFiles(w.src, dir, files, func(e entry) bool { return w.holdsPictures(inside+e.name, e) })
	for _, name := range below {
		if err := w.folder(ctx, path.Join(dir, name), filepath.Join(resolved, name)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// isFirst reports a file that is not listed under another name. A link to a
// file that the walk will reach by itself gives way to it.
func (w *walk) isFirst(location string, linked bool) bool {
	if linked {
		location = realPath(location)
		within, err := filepath.Rel(realPath(w.src.Root), location)
		within = filepath.ToSlash(within)
		if err == nil && isMedia(within) && w.wants(within) && !IsHidden(within) {
			return false
		}
	}
	return w.firstSight(location)
}

func isMedia(name string) bool { return features.KindOfName(name) != "" }

// notPictures are extensions common enough beside pictures to be passed over unopened.
var notPictures = strings.Fields(".txt .json .jsonl .xmp .xml .csv .tsv .xlsx .md .css .js .pdf .aae .thm .lrv .npy .cls .py .ini .db .mp3 .m4a .wav .ogg .opus .yaml .yml .log")

// holdsPictures trusts a known extension until the file is decoded, and
// otherwise looks at the first bytes.
func (s *Scanner) holdsPictures(location string, e entry) bool {
	switch form := formOf(e.name); {
	case form == Parquet:
		t, err := openParquet(location, &s.Options)
		if err != nil {
			return false
		}
		defer t.close()
		s.Listing.Vectors = s.Listing.Vectors || t.picture >= 0 && t.roles[roleVector] >= 0
		return t.picture >= 0
	case form != Plain || isMedia(e.name):
		return true
	case slices.Contains(notPictures, strings.ToLower(path.Ext(e.name))):
		return false
	}
	file, err := os.Open(location)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 512))
	format, _ := features.Sniff(head)
	return format != ""
}
