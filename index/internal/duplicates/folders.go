package duplicates

import (
	"cmp"
	"regexp"
	"strings"
)

// Folders decides between copies that are equally good. It orders all paths in one
// way, so that a folder wins or loses whole and the loser can be deleted whole.
// The zero value is empty.
type Folders struct {
	pictures int
	inside   map[string]*Folders
}

// Add counts pictures in a folder, and so in those above it.
func (f *Folders) Add(folder []string, pictures int) {
	for _, name := range folder {
		if f.inside == nil {
			f.inside = map[string]*Folders{}
		}
		if f.inside[name] == nil {
			f.inside[name] = new(Folders)
		}
		f = f.inside[name]
		f.pictures += pictures
	}
}

// at returns a folder inside this one, which is empty if it was never added.
func (f *Folders) at(name string) *Folders { return cmp.Or(f.inside[name], new(Folders)) }

// copyName matches the names that people and file managers give to copies.
var copyName = regexp.MustCompile(`(?i)(^|[^\pL])(cop(y|ies|ie|ia)|kopie|back-?ups?|bak|duplicates?|trash|te?mp)([^\pL]|$)|\(\d{1,2}\)`)

// compare puts the better of two paths first. Where they part, that is the name which
// is not a copy's, then a file before a folder, then the folder with more pictures.
func (f *Folders) compare(a, b []string) int {
	for len(a) > 1 && len(b) > 1 && a[0] == b[0] {
		f = f.at(a[0])
		a = a[1:]
		b = b[1:]
	}
	return cmp.Or(
		cmp.Compare(count(copyName.MatchString(a[0])), count(copyName.MatchString(b[0]))),
		cmp.Compare(count(len(a) > 1), count(len(b) > 1)),
		cmp.Compare(f.at(b[0]).pictures, f.at(a[0]).pictures),
		cmp.Compare(len(a[0]), len(b[0])),
		strings.Compare(a[0], b[0]),
	)
}
