package concept

import (
	"net/url"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/espalier/espalier/features/concept/internal/junk"
	"github.com/espalier/espalier/internal/names"
)

// NameText returns the meaningful words of a path or URL: without its domain
// and extension, split at separators and changes of case, and without generated
// strings and serial numbers. A comma follows the words of each folder.
func NameText(location string) string {
	if strings.Contains(location, "://") {
		if u, err := url.Parse(location); err == nil {
			location = u.Path
		}
	}
	if extension := path.Ext(location); len(extension) <= 6 {
		location = strings.TrimSuffix(location, extension)
	}
	var folders []string
	for folder := range strings.FieldsFuncSeq(location, func(r rune) bool { return r == '/' || r == '\\' }) {
		var words []string
		for run := range names.Runs(folder) {
			if isJunk(run) {
				continue
			}
			for piece := range names.Pieces(run) {
				if !unicode.IsDigit(rune(piece[0])) || len(piece) == 4 && piece >= "1500" && piece < "2100" {
					words = append(words, piece)
				}
			}
		}
		if len(words) > 0 {
			folders = append(folders, strings.Join(words, " "))
		}
	}
	return strings.Join(folders, ", ")
}

// isJunk asks more of the classifier before it drops letters in an ordinary
// case, which may be a name in a language that it has not met.
func isJunk(run string) bool {
	if strings.ContainsFunc(run, func(r rune) bool { return r >= utf8.RuneSelf }) || !strings.ContainsFunc(run, unicode.IsLetter) {
		return false
	}
	if rest := run[1:]; !strings.ContainsFunc(run, unicode.IsDigit) && (rest == strings.ToLower(rest) ||
		rest == strings.ToUpper(rest)) {
		return len(run) > 4 && junk.Score(run) > 1
	}
	return junk.Score(run) > 0
}
