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

	"github.com/espalier/espalier/internal/blockfile"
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

func (d directory) add(name string, target int) {
	key := xxh3.HashString(name)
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

func (j *joiner) lookup(form int, name string) (int, bool) {
	if j.directories[form] == nil {
		j.directories[form] = make(directory, len(j.targets))
		for i := range j.targets {
			j.index(form, i)
		}
	}
	found, ok := j.directories[form][xxh3.HashString(nameForms[form](name))]
	return int(found), ok
}

func (j *joiner) index(form, i int) {
	f := &j.Files[j.targets[i].file]
	location := filepath.ToSlash(j.source(f.Source).Locate(f.Path))
	if member := j.targets[i].member; member != "" {
		location += "/" + member
	}
	j.directories[form].add(nameForms[form](location), i)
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
	if first == 0 { // as nearly every row is
		if found, ok := j.lookup(0, filepath.ToSlash(location)); ok && found != ambiguous {
			return found, ""
		}
	}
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
	return 0, "the file is missing"
}

// adopt adds a file that only a table names, in whichever normal form it is on disk.
func (j *joiner) adopt(t *table, location string) bool {
	for _, spelling := range []string{location, norm.NFC.String(location), norm.NFD.String(location)} {
		info, err := os.Stat(spelling)
		if err != nil || !info.Mode().IsRegular() || !j.wants(relative(t.src.Root, spelling)) {
			continue
		}
		if len(j.seen) > 0 && j.seen[xxh3.HashString(realPath(spelling))] { // listed under another name, or folded into its JPEG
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
				j.index(form, len(j.targets)-1)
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
	for i, r := range t.rows {
		name := strings.ReplaceAll(t.cell(r.cells, rolePath), `\`, "/")
		found, problem := 0, "it names no picture"
		if name != "" {
			found, problem = j.find(t, name)
		} else {
			name = fmt.Sprintf("%s#%d", filepath.Base(t.src.Location), r.line)
		}
		if i%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if problem == "" {
			j.claim(j.targets[found], t, i, seed)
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

// A claim is a row that is about a file. It is only read if the file is to be
// extracted, which in an update hardly any is.
type claim struct {
	table  *table
	row    int32
	before int32 // the file's claim before this one, counting from 1
	member string
}

func (j *joiner) claim(to target, t *table, row int, stamp uint64) {
	f, r := &j.Files[to.file], t.rows[row]
	for _, cell := range r.cells {
		stamp = xxh3.HashStringSeed(cell, stamp)
	}
	if r.vector != nil {
		stamp = xxh3.HashSeed(blockfile.AsBytes(r.vector.Vector), stamp+uint64(r.vector.VectorRow))
	}
	j.claims = append(j.claims, claim{t, int32(row), f.claim, to.member})
	f.claim = int32(len(j.claims))
	f.TextStamp = Mix(f.TextStamp, stamp)
}

// WithRows returns a copy of a listed file that has what the tables say of it.
func (l *Listing) WithRows(f File) *File {
	var apply func(number int32)
	apply = func(number int32) {
		if number > 0 {
			c := l.claims[number-1]
			apply(c.before)
			f.give(c.member, c.table.row(c.table.rows[c.row]))
		}
	}
	apply(f.claim)
	return &f
}

// give merges a row into what is said of a picture. A later row has the last
// word, but tags and captions add up.
func (f *File) give(member string, row *Row) {
	old := f.extra().Row
	if member != "" {
		if f.Members == nil {
			f.Members = map[string]*Row{}
		}
		old, f.Members[member] = f.Members[member], row
	} else {
		f.Row = row
	}
	if old == nil {
		return
	}
	if row.Vector == nil && row.VectorFile == "" {
		row.Vector, row.VectorFile, row.VectorRow = old.Vector, old.VectorFile, old.VectorRow
	}
	if row.Meta.Caption != "" && !strings.Contains(old.Meta.Caption, row.Meta.Caption) {
		row.Meta.Caption = clip(old.Meta.Caption + "\n" + row.Meta.Caption)
	} else {
		row.Meta.Caption = old.Meta.Caption
	}
	row.Meta.Tags = splitTags(strings.Join(slices.Concat(old.Meta.Tags, row.Meta.Tags), several) + several)
	row.Meta = row.Meta.Over(old.Meta)
}
