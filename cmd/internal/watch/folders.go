package watch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// maxOpenFiles bounds the watches where each file in a watched folder takes a descriptor,
// as on macOS. The server needs its own.
const maxOpenFiles = 4000

const opensEachFile = runtime.GOOS != "linux" && runtime.GOOS != "windows"

// follow watches a folder and all below it. As in a build, links come last, so that real paths win.
func (w *Watcher) follow(ctx context.Context, top string) {
	for links := []string{top}; len(links) > 0; {
		links = append(links[1:], w.followTree(ctx, links[0])...)
	}
}

// followTree returns the links that it meets.
func (w *Watcher) followTree(ctx context.Context, dir string) (links []string) {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() || os.SameFile(info, w.leave) || w.system == nil || ctx.Err() != nil {
		return nil
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil || w.taken[resolved] || !w.add(dir) {
		return nil
	}
	w.folders[dir] = resolved
	w.taken[resolved] = true
	w.partial = w.partial || isShared(dir)
	entries, _ := os.ReadDir(dir) // after the watch is set, so that no new folder slips between
	for _, e := range entries {
		switch location := filepath.Join(dir, e.Name()); {
		case isHidden(e.Name()):
		case e.IsDir():
			links = append(links, w.followTree(ctx, location)...)
		case !e.Type().IsRegular():
			links = append(links, location)
		}
	}
	return links
}

// add watches one folder. At the system's limit it gives all its watches up, as other programs need some too.
func (w *Watcher) add(dir string) bool {
	if opensEachFile {
		entries, _ := os.ReadDir(dir)
		w.cost += 1 + len(entries)
	}
	if w.cost > maxOpenFiles {
		w.Close()
	}
	if w.system == nil {
		return false
	}
	err := w.system.Add(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		w.Close()
	}
	return err == nil
}

// forget stops watching a folder and all below it.
func (w *Watcher) forget(top string) {
	if _, watched := w.folders[top]; !watched || w.system == nil {
		return
	}
	for dir, resolved := range w.folders {
		if dir == top || strings.HasPrefix(dir, top+string(filepath.Separator)) {
			_ = w.system.Remove(dir) // the system may have done so itself
			delete(w.folders, dir)
			delete(w.taken, resolved)
		}
	}
}
