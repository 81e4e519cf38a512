package source

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/features"
)

// splitFolder matches the name of a part of a data set. COCO adds a year.
var splitFolder = regexp.MustCompile(`(?i)^(?:(train|val|test)20\d\d|(train|training|val|valid|validation|test|testing))$`)

// splitOf returns the split that a folder's name gives, if any.
func splitOf(folder string) string {
	parts := splitFolder.FindStringSubmatch(folder)
	if parts == nil {
		return ""
	}
	return strings.ToLower(parts[1] + parts[2])
}

// FolderFields returns the split and the class that folders such as train/heron/ give an item.
func (r *Reader) FolderFields(it *Item) []features.Field {
	folders := append([]string{topFolder(r.sources[it.File.Source])}, foldersOf(it.File.Path)...)
	if it.File.Form != Parquet && it.File.Form != WARC {
		folders = append(folders, foldersOf(it.Member)...)
	}
	at := splitAt(folders)
	if at < 0 {
		return nil
	}
	fields := []features.Field{{Name: "split", Value: splitOf(folders[at])}}
	if class := classAmong(folders[at+1:]); class != "" {
		fields = append(fields, features.Field{Name: "class", Value: strings.ToValidUTF8(class, "\uFFFD")})
	}
	return fields
}

// topFolder returns the name of a source that is a folder, which may be train itself.
func topFolder(src Source) string {
	if src.Root != src.Location {
		return ""
	}
	return filepath.Base(src.Root)
}

func foldersOf(name string) []string {
	return slices.DeleteFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool { return folder == "." })
}

// splitAt returns the place of the last split, or -1. In test/train/a.jpg, a train is what the picture shows.
func splitAt(folders []string) int {
	last := len(folders) - 1
	if last > 0 && strings.EqualFold(folders[last], "train") && splitOf(folders[last-1]) != "" {
		return last - 1
	}
	for at, folder := range slices.Backward(folders) {
		if splitOf(folder) != "" {
			return at
		}
	}
	return -1
}

// classAmong returns the first of the folders below a split that names more than a kind of file.
func classAmong(folders []string) string {
	for _, folder := range folders {
		if isLabelFolder(folder) || strings.EqualFold(folder, "masks") {
			break
		}
		if !slices.Contains(pictureFolders, strings.ToLower(folder)) {
			return folder
		}
	}
	return ""
}

// stampSplits makes a change of a source's own split count as a change of its text. A source keeps its files' paths when it is renamed.
func (s *Scanner) stampSplits() {
	splits := map[uint32]string{}
	for _, src := range s.sources {
		if split := splitOf(topFolder(src)); split != "" {
			splits[src.ID] = split
		}
	}
	for i := range s.Files {
		if split := splits[s.Files[i].Source]; split != "" {
			s.Files[i].TextStamp = xxh3.HashStringSeed(split, s.Files[i].TextStamp)
		}
	}
}
