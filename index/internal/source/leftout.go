package source

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
)

// isOfExcluded reports a row without a picture that is about an excluded one.
// As a skip it would keep that picture's name in the index.
func (j *joiner) isOfExcluded(t *table, name string, why match) bool {
	if why == excluded || j.Exclusions.Reaches(t.src, name) {
		return true
	}
	return why == missing && j.excludedNames()[plainName(path.Base(name))]
}

// namesBelow returns the plain names and stems of the pictures at or below some locations. It opens none.
func namesBelow(ctx context.Context, locations []string) map[string]bool {
	names := map[string]bool{}
	for _, location := range locations {
		_ = filepath.WalkDir(location, func(found string, _ fs.DirEntry, _ error) error { // what cannot be listed adds no names
			if name := plainName(filepath.Base(found)); isMedia(name) {
				names[name] = true
				names[stemOf(name)] = true
			}
			return ctx.Err()
		})
	}
	return names
}
