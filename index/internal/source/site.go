package source

import (
	"path"
	"slices"
	"strings"

	"github.com/espalier/espalier/internal/sitedir"
)

// dropSites takes published sites out of a bucket's listing, as list does out of a
// folder's. The keys are folders, each with its last slash, and "" for the top.
func dropSites(folders map[string][]entry) {
	lacks := func(top, mark string) bool {
		dir, name := path.Split(top + mark)
		return !slices.ContainsFunc(folders[dir], func(e entry) bool { return e.name == name })
	}
	var tops []string
	for dir := range folders {
		top := strings.TrimSuffix(dir, sitedir.Data+"/")
		if top != dir && !slices.ContainsFunc(sitedir.Marks, func(mark string) bool { return lacks(top, mark) }) {
			tops = append(tops, top)
		}
	}
	for _, top := range tops {
		for dir, entries := range folders {
			if within, inside := strings.CutPrefix(dir, top); inside {
				folders[dir] = slices.DeleteFunc(entries, func(e entry) bool { return sitedir.Owns(within + e.name) })
			}
		}
	}
}
