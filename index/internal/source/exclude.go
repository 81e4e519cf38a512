package source

import (
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// Exclusions decides what Options.Exclude leaves out, and notes which of its
// entries have matched. It is safe for concurrent use, and nil excludes nothing.
//
// An entry is a pattern, in which a backslash escapes. An absolute one is about
// locations, by whichever links they are reached. Any other is about paths within
// a source or, if it has no slash, about each name in such a path. What is
// below a match matches too.
type Exclusions struct {
	absolute, relative rules
	// folders has the sources that are folders, by their names and by their real paths.
	folders map[string]bool
	matched map[string]*atomic.Bool // for each entry
}

// rules keeps plain names apart from wildcards, so that a long list costs no more than a short one.
type rules struct {
	names map[string][]*atomic.Bool
	globs []glob
}

type glob struct {
	pattern string
	matched *atomic.Bool
}

// A verdict says how a path is excluded. The higher is the more specific.
type verdict int

const (
	notExcluded verdict = iota
	byWildcard
	byName
)

// NewExclusions prepares entries for use on the given sources.
func NewExclusions(entries []string, sources []Source) *Exclusions {
	if len(entries) == 0 {
		return nil
	}
	x := &Exclusions{folders: map[string]bool{}, matched: map[string]*atomic.Bool{}}
	for _, src := range sources {
		if src.Root == src.Location {
			x.folders[filepath.ToSlash(src.Root)] = true
			x.folders[filepath.ToSlash(RealPath(src.Root))] = true
		}
	}
	for _, entry := range entries {
		matched := new(atomic.Bool)
		x.matched[entry] = matched
		if IsAbsolute(entry) {
			x.addAbsolute(entry, matched)
		} else {
			x.addRelative(entry, matched)
		}
	}
	return x
}

func (x *Exclusions) addAbsolute(entry string, matched *atomic.Bool) {
	place, wildcards := SplitEntry(entry)
	for _, spelling := range []string{place, RealPath(place)} {
		if wildcards == "" {
			x.absolute.addName(exactPath(filepath.ToSlash(spelling)), matched)
		} else {
			// "Été [2019]" may be the very name, though the system found none with its accents typed so.
			x.absolute.addName(exactPath(filepath.ToSlash(filepath.Join(spelling, wildcards))), matched)
			x.absolute.globs = append(x.absolute.globs, glob{anyCase(JoinEntry(spelling, wildcards)), matched})
		}
	}
}

func (x *Exclusions) addRelative(entry string, matched *atomic.Bool) {
	entry = strings.TrimSuffix(strings.TrimPrefix(entry, "./"), "/")
	place, wildcards := SplitEntry(entry)
	if wildcards == "" {
		x.relative.addName(anyCase(place), matched)
		return
	}
	x.relative.addName(anyCase(entry), matched) // "Trip [2019]" may be the very name
	x.relative.globs = append(x.relative.globs, glob{anyCase(entry), matched})
}

func (r *rules) addName(name string, matched *atomic.Bool) {
	if r.names == nil {
		r.names = map[string][]*atomic.Bool{}
	}
	r.names[name] = append(r.names[name], matched)
}

// try notes every rule that matches, given the forms of a path that names and wildcards are compared with.
func (r *rules) try(forNames, forGlobs string) (v verdict) {
	for _, g := range r.globs {
		if doublestar.MatchUnvalidated(g.pattern, forGlobs) {
			g.matched.Store(true)
			v = byWildcard
		}
	}
	for _, matched := range r.names[forNames] {
		matched.Store(true)
		v = byName
	}
	return v
}

// composed gives a name one spelling. Bytes that are not UTF-8 become U+FFFD, as
// they do in an entry once the manifest has stored it.
func composed(name string) string { return norm.NFC.String(string([]rune(name))) }

func anyCase(name string) string { return strings.ToLower(composed(name)) }

// exactPath is the form in which two locations are the same to the system.
func exactPath(location string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return anyCase(location)
	}
	return composed(location)
}

// above returns the folder that a slashed path is in, or "". Unlike path.Dir, it leaves "s3://" whole.
func above(location string) string { return location[:max(0, strings.LastIndexByte(location, '/'))] }

// tryWithin tries the relative entries on a path within a source or a container.
func (x *Exclusions) tryWithin(within string) (v verdict) {
	for p := anyCase(within); p != ""; p = above(p) {
		v = max(v, x.relative.try(p, p))
		if name := path.Base(p); name != p {
			v = max(v, x.relative.try(name, name))
		}
	}
	return v
}

func (x *Exclusions) tryAbsolute(location string) (v verdict) {
	for p := exactPath(filepath.ToSlash(location)); p != ""; p = above(p) {
		v = max(v, x.absolute.try(p, strings.ToLower(p)))
	}
	return v
}

// tryLocation tries every entry on a location, and reports whether a folder among the sources holds it.
func (x *Exclusions) tryLocation(location string) (v verdict, inFolder bool) {
	v = x.tryAbsolute(location)
	location = filepath.ToSlash(location)
	for folder := above(location); folder != ""; folder = above(folder) {
		if x.folders[folder] {
			v = max(v, x.tryWithin(location[len(folder)+1:]))
			inFolder = true
		}
	}
	return v, inFolder
}

// judge decides on a path within a source. Resolved is where its links lead, or "".
func (x *Exclusions) judge(src Source, within, resolved string) verdict {
	location := src.Locate(within)
	v, inFolder := x.tryLocation(location)
	if !inFolder {
		v = max(v, x.tryWithin(within))
	}
	if resolved != "" && resolved != location {
		throughLinks, _ := x.tryLocation(resolved)
		v = max(v, throughLinks)
	}
	return v
}

// Has reports an excluded path within a source, without looking at the disk.
func (x *Exclusions) Has(src Source, within string) bool {
	return x != nil && x.judge(src, within, "") != notExcluded
}

// Reaches is Has, but also for a path whose links lead to what is excluded.
func (x *Exclusions) Reaches(src Source, within string) bool {
	return x != nil && x.judge(src, within, RealPath(src.Locate(within))) != notExcluded
}

// hasSource reports a source that an absolute entry leaves out whole. Patterns are only about what is in sources.
func (x *Exclusions) hasSource(src Source) bool {
	return x != nil && max(x.tryAbsolute(src.Location), x.tryAbsolute(RealPath(src.Location))) != notExcluded
}

// Members returns the test of the members of a container.
func (x *Exclusions) Members(src Source, container string) func(member string) bool {
	if x == nil {
		return func(string) bool { return false }
	}
	resolved := RealPath(src.Locate(container))
	return func(member string) bool {
		return max(x.tryWithin(member), x.judge(src, container+"/"+member, resolved+"/"+member)) != notExcluded
	}
}

// Matched reports whether an entry has excluded anything so far.
func (x *Exclusions) Matched(entry string) bool {
	return x != nil && x.matched[entry] != nil && x.matched[entry].Load()
}

// IsAbsolute reports a location, as against a path within a source.
func IsAbsolute(entry string) bool { return filepath.IsAbs(entry) || IsRemote(entry) }

// SplitEntry cuts an entry before the first name with a wildcard, and unescapes the first part.
func SplitEntry(entry string) (place, wildcards string) {
	var plain []byte
	plainEnd, nameStart := 0, 0 // where the current name's folder ends in plain, and where the name starts in entry
	for i := 0; i < len(entry); i++ {
		switch c := entry[i]; {
		case c == '\\' && i+1 < len(entry):
			i++
		case strings.IndexByte("*?[{", c) >= 0:
			return string(plain[:plainEnd]), entry[nameStart:]
		case c == '/':
			plainEnd = max(1, len(plain)) // the root keeps its slash
			nameStart = i + 1
		}
		plain = append(plain, entry[i])
	}
	return string(plain), ""
}

var escaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// JoinEntry undoes SplitEntry.
func JoinEntry(place, wildcards string) string {
	entry := escaper.Replace(filepath.ToSlash(place))
	if entry == "" || wildcards == "" {
		return entry + wildcards
	}
	return strings.TrimSuffix(entry, "/") + "/" + wildcards
}

// RealPath resolves the links in as much of a location as exists: the rest may be inside an archive.
func RealPath(location string) string {
	if IsRemote(location) {
		return location
	}
	if resolved, err := filepath.EvalSymlinks(location); err == nil {
		return resolved
	}
	folder := filepath.Dir(location)
	if folder == location {
		return location
	}
	return filepath.Join(RealPath(folder), filepath.Base(location))
}
