package build

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/index/internal/manifest"
	"github.com/espalier/espalier/index/internal/segment"
	"github.com/espalier/espalier/index/internal/source"
)

// Absolute returns the form in which an index knows a source.
func Absolute(location string) string {
	if source.IsRemote(location) {
		return strings.TrimSuffix(location, "/")
	}
	if absolute, err := filepath.Abs(location); err == nil {
		return absolute
	}
	return location
}

// Find returns the place of a source in a manifest, under any of its names, or -1.
func Find(m *manifest.Manifest, location string) int {
	info, err := os.Stat(location)
	return slices.IndexFunc(m.Sources, func(s manifest.Source) bool {
		if string(s.Location) == Absolute(location) {
			return true
		}
		known, missing := os.Stat(string(s.Location))
		return err == nil && missing == nil && os.SameFile(info, known)
	})
}

// checkNamed refuses a new source that is not there, before anything is written.
func checkNamed(m *manifest.Manifest, o *Options) error {
	for _, location := range o.Sources {
		if _, err := os.Stat(location); err != nil && !source.IsRemote(location) && Find(m, location) < 0 {
			return fmt.Errorf("cannot read %s: %w", location, errors.Unwrap(err))
		} else if source.IsRemote(location) && o.Fleet == nil {
			return fmt.Errorf("%s is in object storage: build it with espalier-fleet, or mount it as a folder", location)
		}
		if Absolute(location) == Absolute(o.Dir) {
			return fmt.Errorf("%s cannot be both a source and the index: name another folder for --index", location)
		}
	}
	if len(o.Sources) == 0 && len(m.Sources) == 0 {
		return errors.New("the index has no sources yet: name a folder of pictures")
	}
	return nil
}

// nameSources adds and forgets sources. A new one that holds the files of one
// that has vanished is that one, moved.
func (b *builder) nameSources() error {
	m := b.next
	for _, location := range b.Forget {
		at := Find(m, location)
		if at < 0 {
			return fmt.Errorf("%s is not a source of this index: `espalier info` lists them", location)
		}
		m.Sources = slices.Delete(m.Sources, at, at+1)
	}
	for _, location := range b.Sources {
		named := manifest.Source{Location: manifest.Path(Absolute(location))}
		named.Root = manifest.Path(b.rootOf(string(named.Location)))
		at := Find(m, location)
		if at < 0 && !source.IsTable(location) &&
			slices.ContainsFunc(m.Sources, func(s manifest.Source) bool { return covers(s, string(named.Location)) }) {
			continue
		} else if at < 0 {
			at = slices.IndexFunc(m.Sources, func(s manifest.Source) bool { return b.movedTo(s, named) })
		} else if b.Root == "" {
			continue
		}
		if at >= 0 {
			m.Sources[at].Location, m.Sources[at].Root = named.Location, named.Root
			continue
		}
		// From the location, so that a build which is run again knows its own rows.
		named.ID = uint32(xxh3.HashString(string(named.Location)))
		for slices.ContainsFunc(m.Sources, func(s manifest.Source) bool { return s.ID == named.ID }) {
			named.ID++
		}
		m.Sources = append(m.Sources, named)
	}
	return nil
}

// covers reports a location that the scan of a folder reaches anyway.
func covers(folder manifest.Source, location string) bool {
	within, inside := strings.CutPrefix(filepath.ToSlash(location), filepath.ToSlash(string(folder.Location))+"/")
	return inside && folder.Root == folder.Location && !source.IsHidden(within)
}

func (b *builder) rootOf(location string) string {
	if source.IsRemote(location) {
		if cut := strings.LastIndex(location, "/"); source.IsFile(location) && cut > len("s3://") {
			return location[:cut]
		}
		return location
	}
	if info, err := os.Stat(location); err == nil && info.IsDir() {
		return location
	}
	if b.Root != "" && source.IsTable(location) {
		return Absolute(b.Root)
	}
	return filepath.Dir(location)
}

func (b *builder) movedTo(old, named manifest.Source) bool {
	entries, _ := os.ReadDir(string(old.Location))
	if info, err := os.Stat(string(old.Location)); err == nil && (!info.IsDir() || len(entries) > 0) ||
		source.IsRemote(string(old.Location)) {
		return false
	}
	if old.Root != old.Location || named.Root != named.Location {
		return old.Root != old.Location && named.Root != named.Location &&
			filepath.Base(string(old.Location)) == filepath.Base(string(named.Location))
	}
	var own []segment.Ref
	for _, ref := range b.stock.rows {
		if b.shelf.Key(ref).Source == old.ID {
			own = append(own, ref)
		}
	}
	found, tries := 0, min(len(own), 32)
	for i := range tries {
		record := b.shelf.Record(own[i*len(own)/tries])
		info, err := os.Stat(source.Source{Root: string(named.Root)}.Locate(record.Path))
		if err == nil && (record.Member != "" || info.Size() == record.Size) {
			found++
		}
	}
	return 2*found > tries
}
