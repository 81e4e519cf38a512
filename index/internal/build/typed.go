package build

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier/espalier/index/internal/source"
	"github.com/espalier/espalier/index/internal/store/manifest"
)

// A root is a folder that the paths of some source start from.
type root struct {
	named, real string
	isSource    bool // and not only the folder of a file or table
}

// roots reads what is typed after --exclude. That may be a pattern of paths within
// the sources, or a path as a shell completes it. If it could be either, it is
// both: better a picture too few than a private one too many.
type roots []root

func rootsOf(m *manifest.Manifest) (all roots) {
	added := map[root]bool{}
	for _, s := range m.Sources {
		r := root{named: string(s.Root), isSource: s.Root == s.Location}
		if !added[r] {
			added[r] = true
			r.real = source.RealPath(r.named)
			all = append(all, r)
		}
	}
	return all
}

// entries returns what the remembered list needs for something typed.
func (all roots) entries(typed string) []string {
	if source.IsRemote(typed) {
		return []string{strings.TrimSuffix(typed, "/")}
	}
	place, wildcards := all.split(typed)
	location := all.anchor(Absolute(place))
	absolute := source.JoinEntry(location, wildcards)
	if filepath.IsAbs(place) {
		return []string{absolute}
	}
	pattern := source.JoinEntry(strings.TrimPrefix(path.Clean(filepath.ToSlash(place)), "./"), wildcards)
	if place == "" {
		return []string{wildcards}
	}
	if !isThere(Absolute(place)) {
		return []string{pattern}
	}
	first, _, _ := strings.Cut(filepath.ToSlash(place), "/")
	isDotted := first == "." || first == ".."
	isName := !isDotted && !strings.Contains(pattern, "/")
	held := all.within(location)
	switch {
	case isDotted && len(held) > 0:
		return []string{absolute}
	case isName && len(held) == 0: // it only shares its name with something in the working folder
		return []string{pattern}
	case !isName && !all.have(place):
		return []string{absolute}
	}
	if all.patternCovers(place, location, isName) {
		return []string{pattern}
	}
	return []string{pattern, absolute}
}

// patternCovers reports whether place, as a pattern, matches a location anyway.
func (all roots) patternCovers(place, location string, isName bool) bool {
	place = path.Clean(filepath.ToSlash(place))
	return slices.ContainsFunc(all, func(r root) bool {
		within, inside := below(r.named, location)
		return r.isSource && inside && (within == place || isName && path.Base(within) == place)
	})
}

// spellings returns every entry that something typed may have become, even if its file has since gone.
func (all roots) spellings(typed string) []string {
	spellings := append(all.entries(typed), typed)
	place, wildcards := source.SplitEntry(typed)
	for _, reading := range [][2]string{{place, wildcards}, {typed, ""}} {
		location := all.anchor(Absolute(reading[0]))
		for _, form := range append(all.within(location), location, path.Clean(reading[0])) {
			spellings = append(spellings, source.JoinEntry(form, reading[1]))
		}
	}
	return spellings
}

// split parts what is typed into a path and wildcards. The name of a real file has
// none, whatever its characters, and nor has "archive#member" as an item's source gives it.
func (all roots) split(typed string) (place, wildcards string) {
	if all.isReal(typed) {
		return typed, ""
	}
	if container, member, found := strings.Cut(typed, "#"); found && source.IsFile(container) && all.isReal(container) {
		typed = container + "/" + member
	}
	// A real folder such as "Trip [2019]" may come before the wildcards.
	for cut := strings.LastIndexByte(typed, '/'); cut > 0; cut = strings.LastIndexByte(typed[:cut], '/') {
		if all.isReal(typed[:cut]) {
			return source.SplitEntry(source.JoinEntry(typed[:cut], typed[cut+1:]))
		}
	}
	return source.SplitEntry(strings.TrimSuffix(typed, "/"))
}

func (all roots) isReal(place string) bool {
	_, err := os.Lstat(place)
	return err == nil || all.have(place)
}

// have reports a path that exists within some source.
func (all roots) have(within string) bool {
	return filepath.IsLocal(within) && slices.ContainsFunc(all, func(r root) bool {
		_, err := os.Lstat(filepath.Join(r.named, within))
		return err == nil
	})
}

// anchor spells a location as the source that holds it does, so that it can follow that source in a move.
func (all roots) anchor(location string) string {
	resolved := source.RealPath(location)
	for _, r := range all {
		if within, inside := below(r.real, resolved); inside {
			return filepath.Join(r.named, within)
		}
	}
	return location
}

// within returns the paths that a location has in the sources.
func (all roots) within(location string) (paths []string) {
	for _, r := range all {
		if within, inside := below(r.named, location); inside {
			paths = append(paths, within)
		}
	}
	return paths
}
