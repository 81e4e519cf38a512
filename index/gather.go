package index

import (
	"bytes"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/index/internal/source"
)

// A wantedFile is an original that an export needs, with the pictures that it holds.
type wantedFile struct {
	*pictureFile
	frames []frame // one, or several pages or keyframes
}

// A frame is one picture of a file.
type frame struct {
	position    int
	id, kind    string
	number      int
	time        float64
	orientation int // a sidecar's
}

// filesOf lists the originals of some pictures, once each, in the order of their first pictures.
func (v *view) filesOf(ctx context.Context, positions []uint32) (files []*wantedFile, err error) {
	type place struct{ holder, member string }
	withFrames := map[place]*wantedFile{}
	err = each(ctx, positions, func(position int) error {
		r := v.record(position)
		key := v.Segments.Key(v.Entries.At(position).Ref)
		f := &wantedFile{pictureFile: v.fileOf(position)}
		at := place{f.holder, f.Member}
		if earlier := withFrames[at]; earlier != nil {
			f = earlier
		} else {
			files = append(files, f)
		}
		if r.Kind == features.Page || r.Kind == features.Video {
			withFrames[at] = f
		}
		f.frames = append(f.frames, frame{position, v.id(position), string(r.Kind), int(key.Frame), r.Time, r.Orientation})
		return nil
	})
	return files, err
}

// A gathering reads many originals, and notes those that it cannot. Plain files
// come in the order given. The members of a container come together, in its own
// order, so that it is not unpacked again for each.
type gathering struct {
	opts *source.Options
	// picture is given file number i, and companion, if set, the jth companion of that file.
	picture   func(i int, o Original) error
	companion func(i, j int, o Original) error

	files   []*wantedFile
	got     []bool // for each file
	missing []Skip
}

// run returns an IncompleteError if it came to the end without some of the files.
func (g *gathering) run(ctx context.Context, files []*wantedFile) error {
	g.files = files
	g.got = make([]bool, len(files))
	members := map[string][]int{}
	wanted := len(files)
	for i, f := range files {
		if f.Member != "" {
			members[f.holder] = append(members[f.holder], i)
		}
		wanted += len(g.companionsOf(f))
	}
	for i, f := range files {
		err := ctx.Err()
		switch {
		case err != nil:
		case f.Member == "":
			err = g.plain(ctx, i)
		case members[f.holder][0] == i:
			err = g.container(ctx, f.holder, members[f.holder])
		}
		if err != nil {
			return err
		}
	}
	return incomplete(g.missing, wanted)
}

func (g *gathering) companionsOf(f *wantedFile) []string {
	if g.companion == nil {
		return nil
	}
	return f.companions
}

// lose leaves a picture's companions out with it: if it has changed, they may be another picture's.
func (g *gathering) lose(f *wantedFile, problem error) {
	g.missing = append(g.missing, Skip{f.source, problem.Error()})
	for j := range g.companionsOf(f) {
		g.missing = append(g.missing, Skip{f.companionSource(j), "its picture could not be exported"})
	}
}

// companionName mends a name that is not UTF-8, which a record cannot hold, from the picture's own.
func (f *pictureFile) companionName(j int) string {
	name := f.companions[j]
	if !utf8.ValidString(f.name) && strings.ContainsRune(name, utf8.RuneError) {
		return strings.TrimSuffix(f.name, path.Ext(f.name)) + path.Ext(name)
	}
	return name
}

func (f *pictureFile) companionSource(j int) string {
	return strings.TrimSuffix(f.source, f.name) + f.companionName(j)
}

func (g *gathering) plain(ctx context.Context, i int) error {
	f := g.files[i]
	o, err := f.open(ctx, g.opts)
	if err != nil {
		g.lose(f, err)
		return ctx.Err()
	}
	defer o.Close()
	if err := g.picture(i, o); err != nil {
		return err
	}
	g.got[i] = true
	for j := range g.companionsOf(f) {
		if err := g.plainCompanion(i, j); err != nil {
			return err
		}
	}
	return nil
}

func (g *gathering) plainCompanion(i, j int) error {
	f := g.files[i]
	o, err := openCompanion(filepath.Join(filepath.Dir(f.holder), f.companionName(j)))
	if err != nil {
		g.missing = append(g.missing, Skip{f.companionSource(j), err.Error()})
		return nil
	}
	defer o.Close()
	return g.companion(i, j, o)
}

// openCompanion takes a file as it is: an index knows only a companion's name.
func openCompanion(location string) (Original, error) {
	info, err := statFile(location)
	if err != nil {
		return Original{}, err
	}
	file, err := os.Open(location)
	if err != nil {
		return Original{}, unreadable(err)
	}
	return Original{ReadSeekCloser: file, Name: info.Name(), Size: info.Size(), ModTime: info.ModTime()}, nil
}

// container reads the files with the given numbers, all members of holder.
func (g *gathering) container(ctx context.Context, holder string, numbers []int) error {
	info, err := statFile(holder)
	if err != nil {
		for _, i := range numbers {
			g.lose(g.files[i], err)
		}
		return nil
	}
	wanted := make([]source.Indexed, len(numbers))
	for n, i := range numbers {
		wanted[n] = g.files[i].Indexed
	}
	err = source.ReadPictures(ctx, holder, wanted, g.opts, func(n int, data []byte, problem error) error {
		i := numbers[n]
		if problem != nil {
			g.lose(g.files[i], unreadable(problem))
			return nil
		}
		if err := g.picture(i, inMemory(g.files[i].name, data, info.ModTime())); err != nil {
			return err
		}
		g.got[i] = true
		return nil
	})
	if err != nil {
		return err
	}
	return g.memberCompanions(ctx, holder, numbers, info.ModTime())
}

func (g *gathering) memberCompanions(ctx context.Context, holder string, numbers []int, modified time.Time) error {
	type owner struct{ file, companion int }
	var owners []owner
	var names []string
	for _, i := range numbers {
		f := g.files[i]
		for j := range g.companionsOf(f) {
			if g.got[i] {
				owners = append(owners, owner{i, j})
				names = append(names, path.Join(path.Dir(f.Member), f.companionName(j)))
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return source.ReadMembers(ctx, holder, names, g.opts, func(n int, data []byte, problem error) error {
		at := owners[n]
		if problem != nil {
			g.missing = append(g.missing, Skip{g.files[at.file].companionSource(at.companion), unreadable(problem).Error()})
			return nil
		}
		return g.companion(at.file, at.companion, inMemory(path.Base(names[n]), data, modified))
	})
}

func inMemory(name string, data []byte, modified time.Time) Original {
	content := struct {
		*bytes.Reader
		io.Closer
	}{bytes.NewReader(data), io.NopCloser(nil)}
	return Original{ReadSeekCloser: content, Name: name, Size: int64(len(data)), ModTime: modified}
}

// pictures counts the pictures in the files that were got.
func (g *gathering) pictures() (count int) {
	for i, f := range g.files {
		if g.got[i] {
			count += len(f.frames)
		}
	}
	return count
}
