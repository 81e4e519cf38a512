package source

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"
)

// A pathPart is a way to write a target's path. The examples are for the member
// "x/a.jpg" of "2019/trip.zip" in the source "/home/me/Photos".
type pathPart byte

const (
	literalPath    pathPart = iota // /home/me/Photos/2019/trip.zip/x/a.jpg, byte for byte
	fullPath                       // the same, in any letter case, like all that follow
	resolvedPath                   // the same, with no link among its folders
	tailPath                       // the last form.names names of that
	inSource                       // 2019/trip.zip/x/a.jpg
	inNamedSource                  // Photos/2019/trip.zip/x/a.jpg
	inArchive                      // x/a.jpg
	inNamedArchive                 // trip/x/a.jpg
)

// A form is how paths are compared.
type form struct {
	part  pathPart
	names int
	// stem leaves out a picture's extension.
	stem bool
}

// A directory finds targets by one form of their paths. It holds only hashes.
type directory struct {
	form    form
	targets map[uint64]match
	folders map[uint64]bool // those that hold a target, at any depth
}

// pathKeys are the hashes of a path, and of the folders in it. They are zero for no path.
type pathKeys struct {
	file    uint64
	folders []uint64
}

// directory indexes a form of the targets' paths when it is first needed.
func (j *joiner) directory(f form) *directory {
	if d := j.directories[f]; d != nil {
		return d
	}
	d := &directory{form: f, targets: map[uint64]match{}, folders: map[uint64]bool{}}
	keys := make([]pathKeys, len(j.targets))
	inParallel(len(keys), func(i int) { keys[i] = d.keysOf(j.pathOf(f, i)) })
	for i := range keys {
		d.add(keys[i], i)
	}
	j.directories[f] = d
	return d
}

// pathOf writes a target's path in a form. It returns "" if the target has no such path.
func (j *joiner) pathOf(f form, number int) string {
	member := j.targets[number].member
	file := &j.Files[j.targets[number].file]
	src := j.sourceByID[file.Source]
	if file.Form == Parquet {
		_, member, _ = strings.Cut(member, "/") // its row's number is no part of its name
	}
	switch f.part {
	case inSource:
		return path.Join(file.Path, member)
	case inNamedSource:
		return path.Join(filepath.Base(src.Root), file.Path, member)
	case inArchive:
		return member
	case inNamedArchive:
		if member == "" {
			return ""
		}
		return path.Join(strings.TrimSuffix(stemOf(path.Base(file.Path)), ".tar"), member)
	}
	location := src.Locate(file.Path)
	if f.part == resolvedPath {
		location = realPath(location)
	}
	location = filepath.ToSlash(location)
	if member != "" {
		location += "/" + member
	}
	if f.part == tailPath {
		names := strings.Split(location, "/")
		return strings.Join(names[max(0, len(names)-f.names):], "/")
	}
	return location
}

func (d *directory) key(location string) uint64 {
	if d.form.part == literalPath {
		return xxh3.HashString(location)
	}
	if d.form.stem && isMedia(location) {
		location = stemOf(location)
	}
	return xxh3.HashString(plainName(location))
}

func (d *directory) keysOf(location string) (keys pathKeys) {
	if location == "" {
		return keys
	}
	keys.file = d.key(location)
	if d.form.part < inSource { // nobody asks for the folders of these
		return keys
	}
	for folder := path.Dir(location); folder != "." && folder != "/"; folder = path.Dir(folder) {
		keys.folders = append(keys.folders, xxh3.HashString(plainName(folder)))
	}
	return keys
}

func (d *directory) add(keys pathKeys, target int) {
	if keys.file == 0 {
		return
	}
	if _, taken := d.targets[keys.file]; taken {
		d.targets[keys.file] = ambiguous
	} else {
		d.targets[keys.file] = match(target)
	}
	for _, folder := range keys.folders {
		d.folders[folder] = true
	}
}

func (d *directory) find(location string) match {
	if m, ok := d.targets[d.key(location)]; ok {
		return m
	}
	return missing
}

func (d *directory) hasFolder(folder string) bool {
	return d.folders[xxh3.HashString(plainName(folder))]
}
