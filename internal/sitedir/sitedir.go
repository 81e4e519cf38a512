// Package sitedir knows a published site by its files, so that a build can pass over
// one and an export can replace one. Sites of every release have the same marks.
package sitedir

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Page is the site's first page, and Data the folder of its pictures and answers.
const (
	Page = "index.html"
	Data = "data"
)

// Marks are files that every site has, and that are written before its first picture.
var Marks = []string{"js/static.js", Data + "/nodes/root.json"}

// Is reports whether a folder is the top of a site.
func Is(dir string) bool {
	for _, mark := range Marks {
		if _, err := os.Stat(filepath.Join(dir, filepath.FromSlash(mark))); err != nil {
			return false
		}
	}
	return true
}

// Owns reports whether a path from the top of a site is in the site's own part of
// that folder. What lies beside it is the user's.
func Owns(within string) bool {
	top, _, _ := strings.Cut(within, "/")
	return slices.Contains([]string{Page, Data, "css", "js", "icon.svg"}, top)
}
