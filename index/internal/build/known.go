package build

import (
	"os"
	"path/filepath"

	"github.com/espalier/espalier/index/internal/source"
	"github.com/espalier/espalier/index/internal/store/manifest"
)

// knownSources looks up the sources of a manifest in constant time, since
// `build *.jpg` makes a source of each of many thousand files.
type knownSources struct {
	// These give a source's place in the manifest.
	byLocation map[string]int
	byFile     map[fileID]int
	// vanished has the sources that may have moved, under their moveKey.
	vanished map[string][]int
	folders  map[string]bool
	ids      map[uint32]bool
}

func knownSourcesOf(m *manifest.Manifest) *knownSources {
	k := &knownSources{
		byLocation: map[string]int{}, byFile: map[fileID]int{}, vanished: map[string][]int{},
		folders: map[string]bool{}, ids: map[uint32]bool{},
	}
	for at, s := range m.Sources {
		k.add(at, s)
		if hasVanished(s) {
			k.vanished[moveKey(s)] = append(k.vanished[moveKey(s)], at)
		}
	}
	return k
}

func (k *knownSources) add(at int, s manifest.Source) {
	location := string(s.Location)
	k.byLocation[location] = at
	k.ids[s.ID] = true
	if id, err := identify(location); err == nil {
		k.byFile[id] = at
	}
	if s.Root == s.Location {
		k.folders[filepath.ToSlash(location)] = true
	}
}

// find returns the place of a source, under any of its names.
func (k *knownSources) find(location string) (at int, found bool) {
	if at, found = k.byLocation[Absolute(location)]; found {
		return at, true
	}
	id, err := identify(location)
	at, found = k.byFile[id]
	return at, found && err == nil
}

// covers reports a location that the scan of some folder reaches anyway.
func (k *knownSources) covers(location string) bool {
	location = filepath.ToSlash(location)
	for cut := range len(location) {
		if location[cut] == '/' && k.folders[location[:cut]] && !source.IsHidden(location[cut+1:]) {
			return true
		}
	}
	return false
}

// moveKey is what a source keeps when it moves: a file its name, and a folder only that it is one.
func moveKey(s manifest.Source) string {
	if s.Root == s.Location {
		return ""
	}
	return filepath.Base(string(s.Location))
}

// hasVanished reports a source that is not there, or is a folder with nothing in view.
func hasVanished(s manifest.Source) bool {
	info, err := os.Stat(string(s.Location))
	if err != nil || !info.IsDir() {
		return err != nil
	}
	folder, err := os.Open(string(s.Location))
	if err != nil {
		return true
	}
	defer folder.Close()
	for {
		names, err := folder.Readdirnames(1)
		if err != nil {
			return true
		}
		if !source.IsHidden(names[0]) {
			return false
		}
	}
}
