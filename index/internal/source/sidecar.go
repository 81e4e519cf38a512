package source

import (
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/features"
)

const maxSidecarBytes = 4 << 20

// sidecarRank orders the kinds of sidecar: the first has the last word.
var sidecarRank = []string{".xmp", ".txt", ".caption", ".text", ".json", ".cls", ".xml"}

func isSidecar(name string) bool {
	return slices.Contains(sidecarRank, strings.ToLower(path.Ext(name)))
}

func stemOf(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// sidecarNames lists the names that a picture's sidecars may have, best first.
func sidecarNames(name string, companions []string) []string {
	name = plainName(name)
	stem := stemOf(name)
	names := []string{name + ".xmp", stem + ".xmp"}
	for _, companion := range companions {
		names = append(names, plainName(companion)+".xmp")
	}
	names = append(names, name+".txt", stem+".txt", stem+".caption", stem+".text", name+".json", stem+".json", stem+".cls", stem+".xml")
	return slices.Concat(names, takeoutNames(name), albumFiles)
}

// readSidecars merges sidecars. One that cannot be read costs only its own text.
func (o *Options) readSidecars(paths, companions []string, read func(path string) ([]byte, error)) (row Row, warning string) {
	for _, name := range paths {
		data, err := read(name)
		var one Row
		if err == nil {
			one, err = parseSidecar(name, data, o)
			if isUnwritten(name, data, err == nil) {
				err = errUnwritten
			}
		}
		if err != nil {
			warning = notFullyRead(name, err)
		}
		if belongsToRaw(name, companions) { // the photo may be an export, and upright already
			one.Meta.Orientation = 0
		}
		row = row.over(one)
	}
	return row, warning
}

// belongsToRaw reports a photo's sidecar that was written for the RAW file beside it.
func belongsToRaw(sidecar string, companions []string) bool {
	stem := plainName(stemOf(path.Base(sidecar)))
	return slices.ContainsFunc(companions, func(companion string) bool {
		name := plainName(path.Base(companion))
		return features.KindOfName(name) == features.Raw && (stem == name || stem == stemOf(name))
	})
}

// stampEncoding makes a change of --encoding count as a change of every sidecar.
func (s *Scanner) stampEncoding() {
	if s.Encoding == "" {
		return
	}
	for i := range s.Files {
		if f := &s.Files[i]; f.Extra != nil && len(f.Sidecars)+len(f.Annotations) > 0 {
			f.TextStamp = xxh3.HashStringSeed(s.Encoding, f.TextStamp)
		}
	}
}
