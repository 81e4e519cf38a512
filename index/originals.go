package index

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"github.com/espalier/espalier/features"
)

var deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// safeName makes text one name that any file system takes.
func safeName(text string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || strings.ContainsRune(`/\:*?"<>|`+"\uFFFD", r) {
			return '_'
		}
		return r
	}, text)
	if len(name) > 120 {
		name = strings.ToValidUTF8(name[:100]+name[len(name)-20:], "")
	}
	name = strings.Trim(name, ". ")
	if name == "" || deviceName.MatchString(name) {
		name = "_" + name
	}
	return name
}

// A namer gives each picture and node a path of its own, in folders named by labels.
type namer struct {
	*view
	top     int // the node whose folder is the export's
	folders map[int]string
	taken   map[string]bool
}

func (n *namer) unique(dir, stem, extension string) string {
	name := path.Join(dir, stem+extension)
	for number := 2; n.taken[strings.ToLower(name)]; number++ {
		name = path.Join(dir, fmt.Sprintf("%s (%d)%s", stem, number, extension))
	}
	n.taken[strings.ToLower(name)] = true
	return name
}

func (n *namer) folder(node int) string {
	if _, named := n.folders[node]; !named && node != n.top && node != 0 {
		n.folders[node] = n.unique(n.folder(int(n.Nodes.At(node).Parent)), safeName(n.label(node)), "")
	}
	return n.folders[node]
}

// eachOriginal opens the files of some pictures, once each even if they have
// several frames. It returns a line for each that cannot be read.
func (v *view) eachOriginal(
	ctx context.Context, positions []uint32, top int, use func(name string, o Original) error,
) (missing []string, err error) {
	n := &namer{v, top, map[int]string{}, map[string]bool{}}
	done := map[string]bool{}
	err = each(ctx, positions, func(position int) error {
		it := v.item(position)
		if done[it.Source] {
			return nil
		} else if it.Kind == string(features.Page) || it.Kind == string(features.Video) {
			done[it.Source] = true
		}
		o, err := v.original(ctx, position)
		if err != nil {
			missing = append(missing, fmt.Sprintf("%s: %v", it.Source, err))
			return nil
		}
		defer o.Close()
		name := safeName(o.Name)
		branch := v.shape().Path(position)
		if features.KindOfName(name) == "" {
			name += "." + o.Format
		}
		return use(n.unique(n.folder(branch[len(branch)-1]), strings.TrimSuffix(name, path.Ext(name)), path.Ext(name)), o)
	})
	return missing, err
}

func (v *view) writeZip(ctx context.Context, w io.Writer, positions []uint32) error {
	archive := zip.NewWriter(w)
	add := func(header zip.FileHeader, content io.Reader) error {
		member, err := archive.CreateHeader(&header) // stored: pictures do not pack
		if err == nil {
			_, err = io.Copy(member, content)
		}
		return err
	}
	missing, err := v.eachOriginal(ctx, positions, v.commonNode(positions), func(name string, o Original) error {
		return add(zip.FileHeader{Name: name, Modified: o.ModTime}, o)
	})
	if err == nil && missing != nil {
		err = add(zip.FileHeader{Name: "missing.txt"}, strings.NewReader(strings.Join(missing, "\n")+"\n"))
	}
	if err != nil {
		return err // with no directory, the archive shows that it is cut short
	}
	return archive.Close()
}

// commonNode returns the deepest node that holds all of some sorted positions.
func (v *view) commonNode(positions []uint32) (top int) {
	if len(positions) > 0 {
		for _, node := range v.shape().Path(int(positions[0])) {
			if positions[len(positions)-1] < v.Nodes.At(node).End {
				top = node
			}
		}
	}
	return top
}

// ExportFiles copies a selection's originals into dir, which must be new or
// empty, in folders named by the tree's labels. With links it makes symbolic
// links, except to pictures inside archives. It returns the number of files.
func (x *Index) ExportFiles(ctx context.Context, dir string, s Selection, links bool) (int, error) {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return 0, fmt.Errorf("%s is not empty: name a new folder", dir)
	}
	return answer(x, func(v *view) (files int, err error) {
		positions, err := v.selected(ctx, s)
		if err != nil {
			return 0, err
		}
		top, _ := v.findNode(s.Query.In)
		missing, err := v.eachOriginal(ctx, positions, top, func(name string, o Original) error {
			to := filepath.Join(dir, filepath.FromSlash(name))
			if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
				return err
			}
			files++
			if file, plain := o.ReadSeekCloser.(*os.File); plain && links {
				return os.Symlink(file.Name(), to)
			}
			out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
			if err != nil {
				return err
			}
			_, err = io.Copy(out, o.ReadSeekCloser)
			return errors.Join(err, out.Close(), os.Chtimes(to, o.ModTime, o.ModTime))
		})
		if missing != nil {
			err = cmp.Or(err, errorf(ErrUnreachable, "%d files were exported, but %d could not be, such as %s",
				files, len(missing), missing[0]))
		}
		return files, err
	})
}
