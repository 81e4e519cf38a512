package source

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// Data sets keep annotations in a folder that mirrors the pictures': labels/train/a.txt
// for images/train/a.jpg, or Annotations/a.xml for JPEGImages/a.jpg.
var (
	pictureFolders  = []string{"images", "image", "imgs", "img", "jpegimages", "pngimages"}
	labelFolders    = []string{"labels", "label", "annotations", "annotation", "xmls"}
	annotationKinds = []string{".txt", ".xml", ".json"}
)

// classFileReach is how many folders above the labels their list of classes may be.
const classFileReach = 2

// A fileTree is where annotations are looked for. Its paths are clean, with slashes.
type fileTree interface {
	// names lists a folder's files and folders in order, or nothing if it is not there.
	names(dir string) []string
	// file returns the path by which a file is read, or "" if it is not to be.
	file(name string) (within string, stamp uint64)
}

// A diskTree has absolute paths, as the labels of a source such as images/ lie outside it.
type diskTree struct {
	src        Source
	exclusions *Exclusions
}

func (diskTree) names(dir string) (names []string) {
	entries, _ := os.ReadDir(filepath.FromSlash(dir)) // most folders that are tried do not exist
	for _, e := range entries {
		if !hidden(e.Name()) {
			names = append(names, e.Name())
		}
	}
	return names
}

func (t diskTree) file(name string) (within string, stamp uint64) {
	location := filepath.FromSlash(name)
	within = relative(t.src.Root, location)
	info, err := os.Stat(location)
	if err != nil || !info.Mode().IsRegular() || t.exclusions.Reaches(t.src, within) {
		return "", 0
	}
	return within, entryOf(name, info).stamp
}

// A listedTree is an archive, or a source in object storage.
type listedTree struct {
	children map[string][]string
	stamps   map[string]uint64
}

func newListedTree(folders map[string][]entry) listedTree {
	t := listedTree{children: map[string][]string{}, stamps: map[string]uint64{}}
	isListed := map[string]bool{".": true, "/": true}
	for dir, entries := range folders {
		dir = path.Clean(dir)
		for _, e := range entries {
			if isSidecar(e.name) || isClassFile(e.name) {
				t.children[dir] = append(t.children[dir], e.name)
				t.stamps[path.Join(dir, e.name)] = e.stamp
			}
		}
		for ; !isListed[dir]; dir = path.Dir(dir) {
			isListed[dir] = true
			t.children[path.Dir(dir)] = append(t.children[path.Dir(dir)], path.Base(dir))
		}
	}
	for _, names := range t.children {
		slices.Sort(names)
	}
	return t
}

func (t listedTree) names(dir string) []string { return t.children[dir] }

func (t listedTree) file(name string) (within string, stamp uint64) {
	stamp, found := t.stamps[name]
	if !found {
		return "", 0
	}
	return name, stamp
}

// A labelFinder gives pictures the annotations and lists of classes that are not named after them.
type labelFinder struct {
	tree fileTree
	// top is the path in the tree at which pictures' paths start.
	top     string
	folders map[string]*pictureFolder
	// shared has, by folder, the folders of labels and the lists of classes in it.
	shared map[string][]string
}

// A pictureFolder is what the pictures of one folder have in common.
type pictureFolder struct {
	labelDirs   []string
	annotations map[string][]string // by plain stem
	// The lists of classes are only looked for once a picture may need them.
	hasLooked  bool
	classFiles []string
	classStamp uint64
}

func newLabelFinder(tree fileTree, top string) *labelFinder {
	return &labelFinder{tree: tree, top: top, folders: map[string]*pictureFolder{}, shared: map[string][]string{}}
}

// findLabels serves the pictures on disk.
func (s *Scanner) findLabels() {
	finders := map[string]*labelFinder{}
	for i := range s.Files {
		src := s.source(s.Files[i].Source)
		if IsRemote(src.Root) {
			continue
		}
		if finders[src.Root] == nil {
			finders[src.Root] = newLabelFinder(diskTree{src, s.Exclusions}, filepath.ToSlash(src.Root))
		}
		finders[src.Root].attach(&s.Files[i])
	}
}

// findListedLabels serves the files that were gathered from a listing.
func findListedLabels(folders map[string][]entry, files []File) {
	finder := newLabelFinder(newListedTree(folders), ".")
	for i := range files {
		finder.attach(&files[i])
	}
}

func (l *labelFinder) attach(f *File) {
	if f.Form != Plain {
		return
	}
	dir, name := path.Split(f.Path)
	folder := l.folder(dir)
	if len(folder.annotations) > 0 {
		for _, annotation := range folder.annotations[plainName(stemOf(name))] {
			if within, stamp := l.tree.file(annotation); within != "" {
				f.extra().Annotations = append(f.extra().Annotations, within)
				f.TextStamp = Mix(f.TextStamp, stamp)
			}
		}
	}
	mayBeYOLO := f.Extra != nil && (slices.ContainsFunc(f.Sidecars, isText) || slices.ContainsFunc(f.Annotations, isText))
	if !mayBeYOLO {
		return
	}
	if !folder.hasLooked {
		l.findClassFiles(folder, path.Join(l.top, dir))
	}
	if len(folder.classFiles) > 0 {
		f.ClassFiles = folder.classFiles
		f.TextStamp = Mix(f.TextStamp, folder.classStamp)
	}
}

func isText(name string) bool { return strings.EqualFold(path.Ext(name), ".txt") }

func (l *labelFinder) folder(dir string) *pictureFolder {
	if known := l.folders[dir]; known != nil {
		return known
	}
	folder := &pictureFolder{annotations: map[string][]string{}}
	l.folders[dir] = folder
	for _, labelDir := range l.labelDirs(path.Join(l.top, dir)) {
		names := l.tree.names(labelDir)
		if len(names) > 0 {
			folder.labelDirs = append(folder.labelDirs, labelDir)
		}
		for _, name := range names {
			if slices.Contains(annotationKinds, strings.ToLower(path.Ext(name))) {
				stem := plainName(stemOf(name))
				folder.annotations[stem] = append(folder.annotations[stem], path.Join(labelDir, name))
			}
		}
	}
	return folder
}

// labelDirs lists where the annotations of a folder's pictures may be. As in
// Ultralytics, it is the last folder of pictures in the path that is swapped.
func (l *labelFinder) labelDirs(dir string) []string {
	dirs := []string{path.Join(dir, "labels")} // where YOLO writes its predictions
	below := ""
	for ; dir != path.Dir(dir); dir = path.Dir(dir) {
		if !slices.Contains(pictureFolders, strings.ToLower(path.Base(dir))) {
			below = path.Join(path.Base(dir), below)
			continue
		}
		for _, name := range l.sharedIn(path.Dir(dir)) {
			if isLabelFolder(name) {
				dirs = append(dirs, path.Join(path.Dir(dir), name, below))
			}
		}
		break
	}
	return dirs
}

func isLabelFolder(name string) bool { return slices.Contains(labelFolders, strings.ToLower(name)) }

func (l *labelFinder) sharedIn(dir string) []string {
	names, listed := l.shared[dir]
	if listed {
		return names
	}
	for _, name := range l.tree.names(dir) {
		if isLabelFolder(name) || isClassFile(name) {
			names = append(names, name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return classFileRank(a) - classFileRank(b) })
	l.shared[dir] = names
	return names
}

// findClassFiles lists the files that may name a folder's classes, nearest first.
func (l *labelFinder) findClassFiles(folder *pictureFolder, pictureDir string) {
	folder.hasLooked = true
	level := append(slices.Clone(folder.labelDirs), pictureDir)
	var dirs []string
	for range classFileReach + 1 {
		dirs = append(dirs, level...)
		for i := range level {
			level[i] = path.Dir(level[i])
		}
	}
	for _, dir := range distinct(dirs) {
		for _, name := range l.sharedIn(dir) {
			if within, stamp := l.tree.file(path.Join(dir, name)); within != "" && isClassFile(name) {
				folder.classFiles = append(folder.classFiles, within)
				folder.classStamp = xxh3.HashStringSeed(within, Mix(folder.classStamp, stamp))
			}
		}
	}
}
