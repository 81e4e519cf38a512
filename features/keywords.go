package features

import (
	"slices"
	"strings"
)

// internalRoots start the hierarchies in which photo managers keep notes for themselves.
var internalRoots = []string{"darktable", "_Digikam_Internal_Tags_"}

// readKeywords takes as tags the flat keywords and the leaves of hierarchies.
func (r *reading) readKeywords(x *property) {
	paths := x.values("lr:hierarchicalSubject", "mediapro:CatalogSets")
	listed := setOf(paths)
	var flat []string
	for _, keyword := range x.values("dc:subject") {
		// Bridge and darktable can write whole paths here too.
		if listed[keyword] && strings.Contains(keyword, "|") || strings.HasPrefix(keyword, "darktable|") {
			paths = append(paths, keyword)
			r.notKeywords = append(r.notKeywords, keyword)
		} else {
			flat = append(flat, keyword)
		}
	}
	var hierarchies [][]string
	spelled := map[string]bool{} // as those who part levels with slashes would write them
	for _, path := range paths {
		hierarchies = append(hierarchies, strings.Split(path, "|"))
		spelled[strings.ReplaceAll(path, "|", "/")] = true
	}
	whole := setOf(flat)
	for _, path := range x.values("digiKam:TagsList", "MicrosoftPhoto:LastKeywordXMP") {
		if !spelled[path] {
			hierarchies = append(hierarchies, splitAtSlashes(path, whole))
		}
	}

	r.Tags = flat
	var internal, users []string
	for _, levels := range hierarchies {
		levels = slices.DeleteFunc(levels, func(level string) bool { return strings.TrimSpace(level) == "" })
		if len(levels) > 1 && slices.Contains(internalRoots, levels[0]) {
			internal = append(internal, levels...)
		} else if leaf := len(levels) - 1; leaf >= 0 {
			users = append(users, levels...)
			r.Tags = append(r.Tags, levels[leaf])
			r.parents = append(r.parents, levels[:leaf]...)
		}
	}
	r.Tags = cleanTags(r.Tags)
	r.notKeywords = append(r.notKeywords, without(internal, users)...)
}

// splitAtSlashes parts the levels of a path, but not a leaf such as AC/DC that is also a flat keyword.
func splitAtSlashes(path string, flat map[string]bool) []string {
	const maxLevels = 32
	levels := strings.SplitN(path, "/", maxLevels)
	for i := range levels {
		if leaf := strings.Join(levels[i:], "/"); flat[leaf] {
			return append(levels[:i], leaf)
		}
	}
	return levels
}

func setOf(values []string) map[string]bool {
	set := make(map[string]bool, len(values))
	for _, value := range values {
		set[value] = true
	}
	return set
}
