package source

import (
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/features"
)

// gather makes the files of one folder: each picture with its sidecars, and with
// the RAW file or Live Photo clip of the same name folded into it.
func gather(dir string, entries []entry, isPicture func(entry) bool) []File {
	sidecars, stills := map[string]entry{}, map[string]int{}
	var pictures, doubles []entry
	for _, e := range entries {
		if isSidecar(e.name) {
			sidecars[plainName(e.name)] = e
		} else if !isPicture(e) {
			continue
		} else if kind := features.KindOfName(e.name); kind == features.Raw || kind == features.Video {
			doubles = append(doubles, e)
		} else {
			pictures = append(pictures, e)
		}
	}
	for i, e := range pictures {
		if len(doubles) > 0 && features.KindOfName(e.name) == features.Photo {
			stills[plainName(stemOf(e.name))] = i
		}
	}
	companions := map[int][]string{}
	for _, e := range doubles {
		// A Live Photo lasts three seconds. A long film with a poster is two things.
		live := e.size < 12<<20 && slices.Contains([]string{".mov", ".mp4"}, strings.ToLower(path.Ext(e.name)))
		if i, found := stills[plainName(stemOf(e.name))]; found && (live || features.KindOfName(e.name) == features.Raw) {
			companions[i] = append(companions[i], e.name)
		} else {
			pictures = append(pictures, e)
		}
	}
	files := make([]File, len(pictures))
	for i, e := range pictures {
		f := &files[i]
		*f = File{Form: formOf(e.name), Path: path.Join(dir, e.name), Size: e.size, Stamp: e.stamp}
		for _, name := range companions[i] {
			f.extra().Companions = append(f.extra().Companions, name)
			f.TextStamp = xxh3.HashStringSeed(name, f.TextStamp)
		}
		if len(sidecars) == 0 || f.Form != Plain {
			continue
		}
		for _, name := range sidecarNames(e.name, companions[i]) {
			if sidecar, found := sidecars[name]; found && !slices.Contains(f.extra().Sidecars, path.Join(dir, sidecar.name)) {
				f.Sidecars = append(f.Sidecars, path.Join(dir, sidecar.name))
				f.TextStamp = Mix(f.TextStamp, sidecar.stamp)
			}
		}
	}
	return files
}
