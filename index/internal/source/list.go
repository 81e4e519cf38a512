package source

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier/espalier/internal/parallel"
	"github.com/espalier/espalier/internal/sitedir"
)

// contents is one folder as the file system gives it, without what is hidden or is part of a published site.
type contents struct {
	location string // with no links in it
	entries  []listed
	isIndex  bool
	err      error
}

// A listed is an entry, or what it links to.
type listed struct {
	entry
	mode   fs.FileMode
	linked bool
	err    error
}

func list(ctx context.Context, location string, only *Scope) contents {
	names, err := os.ReadDir(location)
	if err != nil {
		return contents{location: location, err: err}
	}
	c := contents{location: location}
	c.isIndex = slices.ContainsFunc(names, func(e fs.DirEntry) bool { return e.Name() == "espalier.json" })
	above := strings.Split(filepath.ToSlash(location), "/")
	names = slices.DeleteFunc(names, func(e fs.DirEntry) bool { return hidden(e.Name()) || isDerived(above, e.Name()) })
	hasData := slices.ContainsFunc(names, func(e fs.DirEntry) bool { return e.Name() == sitedir.Data })
	if hasData && sitedir.Is(location) { // its pictures are copies of ours
		names = slices.DeleteFunc(names, func(e fs.DirEntry) bool { return sitedir.Owns(e.Name()) })
	}
	if !only.Has(location) {
		names = slices.DeleteFunc(names, func(e fs.DirEntry) bool { return !only.lists(filepath.Join(location, e.Name())) })
	}
	// Names are looked up in the open folder, which spares a walk of its path for each.
	root, err := os.OpenRoot(location)
	if err != nil {
		return contents{location: location, err: err}
	}
	defer root.Close()
	c.entries = make([]listed, len(names))
	// On a network share each stat is a round trip, so several are made at once.
	c.err = parallel.Ranges(ctx, 4, len(names), 32, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			c.entries[i] = look(root, names[i])
		}
		return nil
	})
	return c
}

func look(root *os.Root, name fs.DirEntry) listed {
	e := listed{entry: entry{name: name.Name()}, mode: name.Type(), linked: name.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0}
	var info fs.FileInfo
	switch {
	case e.mode.IsDir():
		return e
	case e.mode.IsRegular():
		info, e.err = root.Lstat(e.name)
	default:
		info, e.err = os.Stat(filepath.Join(root.Name(), e.name))
	}
	if e.err == nil {
		e.entry, e.mode = entryOf(e.name, info), info.Mode()
	}
	return e
}
