package source

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// libraryExtensions end the names of the libraries of Photos, iPhoto and Aperture.
var libraryExtensions = []string{".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary", ".migratedaplibrary"}

// derivedFolders are those of a library that have previews, renderings of edits, crops of
// faces and caches. What was imported is in "originals" or "Masters".
var derivedFolders = []string{
	"resources", "private", "internal", "external", "database", "previews", "thumbnails", "modified",
	"data", "data.noindex", "ipod photo cache", "apple tv photo cache", "attachments", "caches", "projectcache",
}

func isLibrary(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains(libraryExtensions, path.Ext(name)) || name == "iphoto library"
}

// isDerived reports a folder of copies that an Apple library made for itself, given the names of those above it.
func isDerived(above []string, name string) bool {
	// Pictures that others have shared are in small libraries of their own, as "scopes/syndication".
	const scopeDepth = 2
	last := len(above) - 1
	if last >= scopeDepth && above[last-1] == "scopes" && isLibrary(above[last-scopeDepth]) {
		return name == "resources"
	}
	return last >= 0 && isLibrary(above[last]) && slices.Contains(derivedFolders, strings.ToLower(name))
}

// libraryCompanion matches the stem that Photos gives the clip (3) and the RAW file (4) of a photo.
var libraryCompanion = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}_[34]$`)

// photoStem returns the plain stem of the photo that a RAW file or a clip may belong to.
func photoStem(companion string) string {
	stem := plainName(stemOf(companion))
	if libraryCompanion.MatchString(stem) {
		return stem[:strings.LastIndexByte(stem, '_')]
	}
	return stem
}
