package build

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier/espalier/index/internal/source"
	"github.com/espalier/espalier/index/internal/store/manifest"
	"github.com/espalier/espalier/index/internal/store/segment"
)

// An exclusion is what the user typed, and the entries of the remembered list that it stands for.
type exclusion struct {
	typed   string
	entries []string
	isNew   bool // the list lacked one of them
}

// updateExclusions changes the remembered list as this run asks, and prepares it for use.
func (b *builder) updateExclusions(current *manifest.Manifest) error {
	list := followSources(b.next.Settings.Reading.Exclude, current, b.next)
	if b.Exclude != nil && (len(b.Exclude) == 0 || slices.Contains(b.Exclude, "")) {
		list = nil
	}
	roots := rootsOf(b.next)
	listed := map[string]bool{}
	for _, entry := range list {
		listed[entry] = true
	}
	for _, typed := range b.Unexclude {
		entries := roots.spellings(typed)
		if !slices.ContainsFunc(entries, func(entry string) bool { return listed[entry] }) {
			return fmt.Errorf("%s is not excluded: `espalier info` lists what is", typed)
		}
		list = slices.DeleteFunc(list, func(entry string) bool { return slices.Contains(entries, entry) })
	}
	clear(listed)
	for _, entry := range list {
		listed[entry] = true
	}
	for _, typed := range b.Exclude {
		if typed == "" {
			continue
		}
		given := exclusion{typed: typed, entries: roots.entries(typed)}
		for _, entry := range given.entries {
			if !listed[entry] {
				listed[entry] = true
				list = append(list, entry)
				given.isNew = true
			}
		}
		b.given = append(b.given, given)
	}
	b.next.Settings.Reading.Exclude = append([]string(nil), list...) // nil if empty, as the manifest reads it
	b.exclusions = source.NewExclusions(list, b.next.SourceList())
	return nil
}

// followSources returns a copy of the list in which the locations inside a source have moved with it.
func followSources(list []string, before, after *manifest.Manifest) []string {
	list = slices.Clone(list)
	was := map[uint32]manifest.Path{}
	for _, s := range before.Sources {
		was[s.ID] = s.Root
	}
	for _, s := range after.Sources {
		oldRoot, known := was[s.ID]
		if !known || oldRoot == s.Root {
			continue
		}
		for i, entry := range list {
			place, wildcards := source.SplitEntry(entry)
			within, inside := below(string(oldRoot), place)
			moved := source.JoinEntry(filepath.Join(string(s.Root), within), wildcards)
			if !inside || slices.Contains(list, moved) {
				continue
			}
			if s.Root == s.Location {
				list[i] = moved
			} else { // other sources may still be in the old folder
				list = append(list, moved)
			}
		}
	}
	return list
}

// dropExcluded takes what is excluded out of the pool, so that it is not kept as
// if it were only out of reach, even where its source is.
func (b *builder) dropExcluded() error {
	if b.exclusions == nil {
		return nil
	}
	sources := b.sourcesByID()
	var thinned [][]segment.Ref
	for key, r := range b.pool.files {
		refs := b.pool.at(r)
		s, row := b.segments.At(refs[0])
		path, firstMember := s.Name(row)
		src, known := sources[s.Keys.At(row).Source]
		if !known {
			continue
		}
		if b.exclusions.Has(src, path) {
			delete(b.pool.files, key)
		} else if firstMember != "" {
			if rest := b.withoutMembers(refs, b.exclusions.Members(src, path)); len(rest) < len(refs) {
				thinned = append(thinned, rest)
			}
		}
	}
	slices.SortFunc(thinned, func(x, y []segment.Ref) int { return cmp.Compare(b.segments.Key(x[0]).File, b.segments.Key(y[0]).File) })
	return b.copyToPool(thinned)
}

// withoutLinked drops the held files whose links lead to what this run excludes. Looking
// for links takes the disk, so it is not done for the whole pool.
func (b *builder) withoutLinked(held []heldFile) []heldFile {
	if len(b.given) == 0 {
		return held
	}
	sources := b.sourcesByID()
	return slices.DeleteFunc(held, func(h heldFile) bool {
		s, row := b.segments.At(b.pool.rows[h.rows.start])
		within, _ := s.Name(row)
		return b.exclusions.Reaches(sources[s.Keys.At(row).Source], within)
	})
}

// withoutMembers returns the rest of a container's rows, which has at least its closing marker.
func (b *builder) withoutMembers(refs []segment.Ref, excluded func(member string) bool) []segment.Ref {
	return slices.DeleteFunc(slices.Clone(refs), func(ref segment.Ref) bool {
		s, row := b.segments.At(ref)
		_, member := s.Name(row)
		return member != "" && excluded(member)
	})
}

// copyToPool copies each list of rows, to be its file's run. The copies have no stamp,
// so the file is read again as soon as it can be.
func (b *builder) copyToPool(files [][]segment.Ref) error {
	out := &segmentWriter{builder: b, limit: maxRows}
	defer out.finish() //nolint:errcheck // after a failure; the call below reports
	var all []segment.Ref
	for _, refs := range files {
		copies, err := out.addUnsettled(refs, b.storedRow)
		if err != nil {
			return err
		}
		all = append(all, copies...)
	}
	if err := out.finish(); err != nil {
		return err
	}
	for _, ref := range all {
		b.pool.addChecked(ref, nil)
	}
	return nil
}

// warnOfExclusions names what was given in vain, and the remembered places that are
// gone, as a folder that was renamed is no longer excluded.
func (b *builder) warnOfExclusions() {
	named := map[string]bool{}
	for _, given := range b.given {
		// Members are only seen while their container is read, which a new entry brings about.
		sawAll := !b.seen.containers || given.isNew && b.Fleet == nil
		if sawAll && !slices.ContainsFunc(given.entries, b.exclusions.Matched) {
			b.warnf("--exclude %s matches nothing in the sources: check it, or take it off the list with --unexclude", given.typed)
		}
		for _, entry := range given.entries {
			named[entry] = true
		}
	}
	for _, entry := range b.next.Settings.Reading.Exclude {
		place, _ := source.SplitEntry(entry)
		if filepath.IsAbs(place) && !named[entry] && !b.seen.gaps && !isThere(place) {
			b.warnf("%s is excluded, but is not there: if it has moved, exclude its new place; --unexclude takes it off the list", place)
		}
	}
}

// seen is what the warnings about exclusions need of a listing.
type seen struct{ containers, gaps bool }

func seenIn(listing *source.Listing) seen {
	return seen{
		containers: slices.ContainsFunc(listing.Files, func(f source.File) bool { return f.Form != source.Plain }),
		gaps:       len(listing.Gaps) > 0,
	}
}

// isThere reports a path that exists, or that leads into a container which does.
func isThere(place string) bool {
	if _, err := os.Lstat(place); err == nil {
		return true
	}
	for folder := filepath.Dir(place); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if info, err := os.Stat(folder); err == nil {
			return info.Mode().IsRegular()
		}
	}
	return false
}

// below returns the path of a location within a folder, which is "" for the folder itself.
func below(folder, location string) (within string, inside bool) {
	folder = strings.TrimSuffix(filepath.ToSlash(folder), "/") + "/"
	within, inside = strings.CutPrefix(filepath.ToSlash(location)+"/", folder)
	return strings.TrimSuffix(within, "/"), inside
}
