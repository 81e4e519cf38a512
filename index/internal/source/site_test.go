package source

import (
	"path"
	"slices"
	"strings"
	"testing"
)

func TestASiteInABucketIsNotListed(t *testing.T) {
	site := strings.Fields("web/icon.svg web/js/static.js web/data/info.json web/data/nodes/root.json web/data/thumbs/p1.jpg")
	others := strings.Fields("a.jpg data/thumbs/p1.jpg data/info.json web/banner.jpg web/database/b.jpg webs/data/c.jpg")
	folders := map[string][]entry{}
	for _, key := range slices.Concat(site, others) {
		dir, name := path.Split(key)
		folders[dir] = append(folders[dir], entry{name: name})
	}
	dropSites(folders)
	var left []string
	for dir, entries := range folders {
		for _, e := range entries {
			left = append(left, dir+e.name)
		}
	}
	slices.Sort(left)
	slices.Sort(others)
	if !slices.Equal(left, others) {
		t.Errorf("got %v", left)
	}
}
