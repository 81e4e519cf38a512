// Package watch learns from the system which paths within some sources have changed.
// Notifications can be missing or lost, so its caller must still look at everything now and then.
package watch

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// maxPaths bounds what is remembered. Past it, a look at everything is as cheap.
	maxPaths = 20_000
	// maxDelay is how many quiet periods a change waits, at most, for others to stop.
	maxDelay = 20
)

// A Watcher is for one goroutine.
type Watcher struct {
	system *fsnotify.Watcher // nil once it has given up
	leave  os.FileInfo
	// sources has true for each that is a folder.
	sources map[string]bool
	// folders has the real path of each that is watched, and taken those real paths.
	folders map[string]string
	taken   map[string]bool
	cost    int
	partial bool

	heard   chan struct{}
	mu      sync.Mutex
	changed map[string]fsnotify.Op
	lost    bool
}

// Start watches the sources, but not the folder leave, which is the index's own.
func Start(ctx context.Context, sources []string, leave string) *Watcher {
	w := &Watcher{
		sources: map[string]bool{}, folders: map[string]string{}, taken: map[string]bool{},
		heard: make(chan struct{}, 1), changed: map[string]fsnotify.Op{},
	}
	w.leave, _ = os.Stat(leave)
	system, err := fsnotify.NewWatcher()
	if err != nil {
		return w
	}
	w.system = system
	go w.listen(system)
	parents := map[string]bool{}
	for _, location := range sources {
		info, err := os.Stat(location)
		w.partial = w.partial || err != nil // a share is mounted in silence
		w.sources[location] = err == nil && info.IsDir()
		parents[filepath.Dir(location)] = true
	}
	for _, location := range sources {
		w.follow(ctx, location)
	}
	// A source that is a file is saved by a rename, and only its folder hears of that.
	for parent := range parents {
		if _, watched := w.folders[parent]; !watched {
			w.add(parent)
		}
	}
	w.partial = w.partial || len(w.folders) == 0 // a table's pictures may be anywhere
	return w
}

// HearsAll reports whether every change can be expected to be notified.
func (w *Watcher) HearsAll() bool { return w.system != nil && !w.partial }

// Close gives the system's watches back.
func (w *Watcher) Close() {
	if w.system != nil {
		_ = w.system.Close()
		w.system = nil
	}
}

// listen only takes notes: on Windows, a watch cannot be added while an event waits to be received.
func (w *Watcher) listen(system *fsnotify.Watcher) {
	for {
		select {
		case event, open := <-system.Events:
			if !open {
				return
			}
			w.note(event)
		case _, open := <-system.Errors: // such as an overflow
			if !open {
				return
			}
			w.mu.Lock()
			w.lost = true
			w.mu.Unlock()
		}
		select {
		case w.heard <- struct{}{}:
		default:
		}
	}
}

func (w *Watcher) note(event fsnotify.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.changed) < maxPaths {
		w.changed[filepath.Clean(event.Name)] |= event.Op
	} else {
		w.lost = true
	}
}

// Wait returns the paths that have changed, once nothing more has for a quiet period. It returns
// none if the deadline comes first. Lost is set if notifications were lost, and the watcher is then of no more use.
func (w *Watcher) Wait(ctx context.Context, quiet time.Duration, deadline time.Time) (paths []string, lost bool) {
	for len(paths) == 0 && !lost && time.Now().Before(deadline) {
		select {
		case <-ctx.Done():
			return nil, false
		case <-time.After(time.Until(deadline)):
		case <-w.heard:
			w.settle(ctx, quiet)
			paths, lost = w.take(ctx)
		}
	}
	return paths, lost
}

// settle lets a copy finish, and both ends of a move be heard of.
func (w *Watcher) settle(ctx context.Context, quiet time.Duration) {
	for limit := time.Now().Add(maxDelay * quiet); time.Now().Before(limit); {
		select {
		case <-w.heard:
		case <-time.After(quiet):
			return
		case <-ctx.Done():
			return
		}
	}
}

// take returns the changes that matter, and follows the folders that have come or gone.
func (w *Watcher) take(ctx context.Context) (paths []string, lost bool) {
	w.mu.Lock()
	changed := w.changed
	lost = w.lost
	w.changed = map[string]fsnotify.Op{}
	w.mu.Unlock()
	for _, location := range slices.Sorted(maps.Keys(changed)) {
		_, isFolder := w.folders[location]
		// Some systems report a write to the folder beside each change within it.
		if isFolder && changed[location] == fsnotify.Write || !w.matters(location) {
			continue
		}
		paths = append(paths, location)
	}
	// A folder that has moved is still watched under its old name, until that is forgotten.
	for _, location := range paths {
		if changed[location].Has(fsnotify.Remove | fsnotify.Rename | fsnotify.Create) {
			w.forget(location)
		}
	}
	for _, location := range paths {
		w.follow(ctx, location)
	}
	return paths, lost
}

var sidecarExtensions = []string{".xmp", ".txt", ".json", ".cls"}

// matters reports a source, a file that may be the sidecar of one, or anything in view within one.
func (w *Watcher) matters(location string) bool {
	if _, isSource := w.sources[location]; isSource {
		return true
	}
	if isHidden(filepath.Base(location)) {
		return false
	}
	if _, isInside := w.folders[filepath.Dir(location)]; isInside {
		info, err := os.Stat(location)
		return err != nil || !os.SameFile(info, w.leave)
	}
	if !slices.Contains(sidecarExtensions, strings.ToLower(filepath.Ext(location))) {
		return false
	}
	stem := strings.TrimSuffix(location, filepath.Ext(location))
	for source, isFolder := range w.sources {
		if !isFolder && (stem == source || stem == strings.TrimSuffix(source, filepath.Ext(source))) {
			return true
		}
	}
	return false
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }
