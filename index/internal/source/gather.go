package source

import (
	"path"
	"slices"

	"github.com/zeebo/xxh3"
)

// gather makes the files of one folder: each picture with its sidecars, and with
// its RAW file or Live Photo clip folded into it.
func gather(dir string, entries []entry, judge pairJudge, isPicture func(entry) bool) []File {
	sidecars := map[string]entry{}
	var pictures []entry
	for _, e := range entries {
		if isSidecar(e.name) {
			sidecars[plainName(e.name)] = e
		} else if isPicture(e) {
			pictures = append(pictures, e)
		}
	}
	pictures, companions := findCompanions(pictures, judge)
	files := make([]File, len(pictures))
	for i, e := range pictures {
		f := &files[i]
		*f = File{Form: formOf(e.name), Path: path.Join(dir, e.name), Size: e.size, Stamp: e.stamp}
		for _, name := range companions[e.name] {
			f.extra().Companions = append(f.extra().Companions, name)
			f.TextStamp = xxh3.HashStringSeed(name, f.TextStamp)
		}
		if len(sidecars) == 0 || f.Form != Plain {
			continue
		}
		for _, name := range sidecarNames(e.name, companions[e.name]) {
			if sidecar, found := sidecars[name]; found && !slices.Contains(f.extra().Sidecars, path.Join(dir, sidecar.name)) {
				f.Sidecars = append(f.Sidecars, path.Join(dir, sidecar.name))
				f.TextStamp = Mix(f.TextStamp, sidecar.stamp)
			}
		}
	}
	return files
}
