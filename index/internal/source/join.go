package source

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"

	"github.com/espalier/espalier/internal/parallel"
)

// A target is a picture that a row may be about.
type target struct {
	file   int32
	member string
}

// ambiguous stands for a name that several pictures have.
const ambiguous = -1

// A directory finds targets by one form of their names. It holds only hashes.
type directory map[uint64]int32

func (d directory) add(key uint64, target int) {
	if _, taken := d[key]; taken {
		target = ambiguous
	}
	d[key] = int32(target)
}

type joiner struct {
	*Scanner
	targets []target
	// The forms of a name, from the strictest. Each is indexed when first needed.
	directories [len(nameForms)]directory
}

// nameForms reduce a path: to itself, to any spelling of it, to its last two
// names, to its name and to its stem.
var nameForms = [...]func(location string) string{
	func(location string) string { return location },
	plainName,
	func(location string) string {
		return plainName(path.Join(path.Base(path.Dir(location)), path.Base(location)))
	},
	func(location string) string { return plainName(path.Base(location)) },
	func(location string) string {
		if name := path.Base(location); !isMedia(name) {
			return plainName(name)
		}
		return plainName(stemOf(path.Base(location)))
	},
}

func (s *Scanner) source(id uint32) Source {
	return s.sources[slices.IndexFunc(s.sources, func(src Source) bool { return src.ID == id })]
}

// join gives each row of the tables to its picture. A row that names a file
// outside every other source adds it; any other row left over is a skip.
func (s *Scanner) join(ctx context.Context) error {
	if len(s.tables) == 0 {
		return nil
	}
	j := &joiner{Scanner: s}
	for i := range s.Files {
		f := &s.Files[i]
		if f.Form == Plain {
			j.targets = append(j.targets, target{int32(i), ""})
		} else if f.Form <= TarGzip && !IsRemote(s.source(f.Source).Root) {
			members, _, _ := listArchive(ctx, s.source(f.Source).Locate(f.Path), f.Form) // Expand reports a broken one
			for _, m := range members {
				if isMedia(m.name) {
					j.targets = append(j.targets, target{int32(i), m.name})
				}
			}
		}
	}
	for _, t := range s.tables {
		if err := j.joinTable(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// directory indexes a form of the targets' names when it is first needed.
func (j *joiner) directory(form int) directory {
	if j.directories[form] == nil {
		keys := make([]uint64, len(j.targets))
		inParallel(len(keys), func(i int) { keys[i] = j.key(form, i) })
		j.directories[form] = make(directory, len(keys))
		for i, key := range keys {
			j.directories[form].add(key, i)
		}
	}
	return j.directories[form]
}

func inParallel(n int, job func(i int)) {
	_ = parallel.Ranges(context.Background(), 0, n, 4096, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			job(i)
		}
		return nil
	})
}

func (j *joiner) lookup(form int, name string) (int, bool) {
	found, ok := j.directory(form)[xxh3.HashString(nameForms[form](name))]
	return int(found), ok
}

func (j *joiner) key(form, i int) uint64 {
	f := &j.Files[j.targets[i].file]
	location := filepath.ToSlash(j.source(f.Source).Locate(f.Path))
	if member := j.targets[i].member; member != "" {
		location += "/" + member
	}
	return xxh3.HashString(nameForms[form](location))
}

// exactly finds, on every core, the targets of the rows that give their very paths,
// as nearly all do. The other rows get a negative number.
func (j *joiner) exactly(t *table) []int32 {
	targets := slices.Repeat([]int32{ambiguous}, len(t.rows))
	if j.Key != "name" && j.Key != "stem" {
		paths := j.directory(0)
		inParallel(len(targets), func(i int) {
			if found, ok := paths[xxh3.HashString(filepath.ToSlash(t.src.Locate(t.name(i))))]; ok {
				targets[i] = found
			}
		})
	}
	return targets
}

// find returns the target of a row's name, or why there is none.
func (j *joiner) find(t *table, name string) (found int, problem string) {
	first, last := 0, len(nameForms)-1
	switch j.Key {
	case "path":
		last = 1
	case "name":
		first, last = 3, 3
	case "stem":
		first = last
	}
	location := t.src.Locate(name)
	for form := first; form <= last; form++ {
		candidates := []string{location}
		for _, src := range j.sources {
			if form < 2 && src.Root == src.Location {
				candidates = append(candidates, src.Locate(name))
			}
		}
		if form == 2 && !strings.Contains(name, "/") {
			continue
		}
		for _, candidate := range candidates {
			if found, ok := j.lookup(form, filepath.ToSlash(candidate)); ok && found == ambiguous {
				return 0, fmt.Sprintf("several pictures are called %q; give its path", name)
			} else if ok && (form < 2 || j.Files[j.targets[found].file].Source != t.src.ID || t.onlyVectors) {
				return found, ""
			}
		}
		if (form == 0 || form == first) && !t.onlyVectors && j.adopt(t, location) {
			return len(j.targets) - 1, ""
		}
	}
	if strings.Contains(name, "://") {
		return 0, "it is an address, and nothing is fetched: download the pictures, and name their folder too"
	}
	return 0, "the file is missing"
}

// adopt adds a file that only a table names, in whichever normal form it is on disk.
func (j *joiner) adopt(t *table, location string) bool {
	for _, spelling := range []string{location, norm.NFC.String(location), norm.NFD.String(location)} {
		info, err := os.Stat(spelling)
		if err != nil || !info.Mode().IsRegular() || !j.wants(relative(t.src.Root, spelling)) {
			continue
		}
		if len(j.folders)+len(j.apart) > 0 && j.seen(realPath(spelling)) { // listed under another name, or folded into its JPEG
			return false
		}
		if _, listed := j.lookup(0, filepath.ToSlash(spelling)); listed {
			return false
		}
		j.targets = append(j.targets, target{int32(len(j.Files)), ""})
		j.Files = append(j.Files, File{
			Source: t.src.ID, Path: relative(t.src.Root, spelling), Size: info.Size(), Stamp: entryOf("", info).stamp,
		})
		for form, d := range j.directories {
			if d != nil {
				d.add(j.key(form, len(j.targets)-1), len(j.targets)-1)
			}
		}
		return true
	}
	return false
}

func relative(root, location string) string {
	if within, err := filepath.Rel(root, location); err == nil {
		return filepath.ToSlash(within)
	}
	return location
}

func (j *joiner) joinTable(ctx context.Context, t *table) (err error) {
	if t.order, err = t.dateOrder(&j.Options); err != nil {
		return err
	}
	seed := xxh3.HashStringSeed(fmt.Sprint(t.header, t.roles, t.order), t.vectorStamp)
	joined, unmatched := 0, map[string]bool{}
	exact, stamps := j.exactly(t), make([]uint64, len(t.rows))
	inParallel(len(stamps), func(i int) { stamps[i] = t.rows[i].stamp(seed) })
	j.claims = slices.Grow(j.claims, len(t.rows))
	for i, r := range t.rows {
		found, name, problem := int(exact[i]), t.name(i), ""
		if name == "" {
			name, problem = fmt.Sprintf("%s#%d", filepath.Base(t.src.Location), r.line), "it names no picture"
		} else if found < 0 {
			found, problem = j.find(t, name)
		}
		if i%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if problem == "" {
			j.claim(j.targets[found], t, i, stamps[i])
			joined++
		} else if !unmatched[name] && j.wants(name) {
			unmatched[name] = true
			reason := fmt.Sprintf("%s, line %d: %s", filepath.Base(t.src.Location), r.line, problem)
			j.Files = append(j.Files, File{Source: t.src.ID, Path: name, Stamp: xxh3.HashString(reason), Extra: &Extra{Skip: reason}})
		}
	}
	if joined == 0 && len(unmatched) > 0 {
		j.Gaps = append(j.Gaps, Gap{t.src.ID, "", "none of the files that it names is there; is --root or --key needed?"})
	} else if len(unmatched) > 0 {
		j.warnf("%s: %d of its rows match no picture, or several; `espalier skipped` lists them", t.src.Location, len(unmatched))
	}
	return nil
}
