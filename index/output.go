package index

import (
	"context"
	"os"
	"path/filepath"

	"github.com/espalier/espalier/index/internal/build"
	"github.com/espalier/espalier/index/internal/source"
	"github.com/espalier/espalier/index/internal/store/manifest"
)

// CheckOutput returns an ErrInvalid if writing a file or folder at path would cost
// something that a build reads. It refuses any picture and any part of an index. For
// each index in dirs it also refuses the sources, with their archives, sidecars and
// pages, and the vectors, the knowledge base and the model, and a new file that the next
// build would take for a sidecar. Links are followed.
func CheckOutput(ctx context.Context, path string, dirs ...string) error {
	what, err := inputAt(ctx, path, dirs)
	if err != nil {
		return err
	}
	if what != "" {
		return errorf(ErrInvalid, "%s is %s, and is never overwritten: write to another name", path, what)
	}
	if picture := describedBy(withoutLinks(path), dirs); picture != "" {
		return errorf(ErrInvalid, "the next build would read %s as a sidecar of %s: write to another name or folder", path, picture)
	}
	return nil
}

// describedBy names a picture among the sources whose sidecar a new file would be, or returns "".
func describedBy(location string, dirs []string) string {
	if _, err := os.Stat(location); err == nil {
		return ""
	}
	for _, dir := range dirs {
		m, err := build.ReadManifest(dir)
		if err != nil {
			continue // no build can use it either
		}
		if picture := source.DescribedBy(m.SourceList(), location); picture != "" {
			return picture
		}
	}
	return ""
}

// inputAt says what would be lost by writing at path, or returns "".
func inputAt(ctx context.Context, path string, dirs []string) (what string, err error) {
	location := withoutLinks(path)
	info, err := os.Stat(location)
	if err != nil {
		info = nil // nothing is there, or the write will fail too
	}
	isFile := info != nil && info.Mode().IsRegular()
	if isFile && (source.IsPicture(location) || source.IsPicture(path)) {
		return "a picture", nil
	}
	if isPartOfAnIndex(location, isFile) {
		return "part of an index", nil
	}
	for _, dir := range dirs {
		m, err := build.ReadManifest(dir)
		if err != nil {
			continue // no build can use it either
		}
		settings := &m.Settings
		switch {
		case isSource(m, location):
			return "a source of the index", nil
		case !isFile:
			continue
		case (*source.Options)(&settings.Reading).HoldsVectors(info):
			return "part of the index's vectors", nil
		case source.IsInside(location, string(settings.KB)):
			return "part of the index's knowledge base", nil
		case filepath.IsAbs(string(settings.Model)) && source.IsInside(location, string(settings.Model)):
			return "part of the index's model", nil
		}
		reached, err := source.Reaches(ctx, m.SourceList(), source.Options(settings.Reading), location, info)
		if reached || err != nil {
			return "an archive, sidecar or page among the index's sources", err
		}
	}
	return "", nil
}

// isSource also knows a source that is away just now, whose name is free.
func isSource(m *manifest.Manifest, location string) bool {
	if build.Find(m, location) >= 0 {
		return true
	}
	for _, src := range m.SourceList() {
		if filepath.Base(src.Location) == filepath.Base(location) && withoutLinks(src.Location) == location {
			return true
		}
	}
	return false
}

// isPartOfAnIndex reports any file in an index's folder, and any name in the folders that
// it has made. There even a new file is not safe: builds sweep away what they do not know.
func isPartOfAnIndex(location string, isFile bool) bool {
	for below := location; below != filepath.Dir(below); below = filepath.Dir(below) {
		dir := filepath.Dir(below)
		_, noManifest := os.Stat(filepath.Join(dir, manifest.Name))
		_, noSegments := os.Stat(filepath.Join(dir, manifest.Segments))
		if noManifest != nil || noSegments != nil {
			continue
		}
		name := filepath.Base(below)
		return isFile || name == manifest.Segments || name == manifest.Generations || name == manifest.Scratch
	}
	return false
}

// withoutLinks returns the absolute path that a write would reach. Its end need not exist.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil { // first, as "link/.." is not "."
		path = resolved
	}
	return source.RealPath(build.Absolute(path))
}
