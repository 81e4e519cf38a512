package index

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/espalier/espalier/internal/fixture"
)

// A history is a collection that changes at random, and a simple model of it.
type history struct {
	*bed
	r *rapid.T
	// pictures has those that are there, by their paths, which may lead into an archive.
	pictures map[string]*modelPicture
	deleted  []*modelPicture
	owners   map[string]*modelPicture // of each id that was ever given
	busy     map[string]bool          // the paths that have changed since the last build
	frozen   string                   // a folder or file that is away, and so cannot change
	serial   int
	// unsettled is set if something has been away since the last full build with all in place.
	unsettled bool
}

type modelPicture struct {
	seed              int
	id, caption, left string // left is the path that it was deleted from
}

var (
	historyFolders  = []string{".", "nas", "nas/deep", "b.zip", "c.tar"}
	historyColumns  = []string{"title", "tags", "box", "shelf", "owner"}
	historyWords    = []string{"heron", "otter", "badger", "kestrel"}
	historyFailures = []string{"", "", "nas", "nas/deep", "b.zip", "c.tar", "t.csv", "still.jpg"}
)

func newHistory(b *bed, r *rapid.T) *history {
	h := &history{
		bed: b, r: r, pictures: map[string]*modelPicture{}, owners: map[string]*modelPicture{}, busy: map[string]bool{},
	}
	// A folder that is emptied is taken to be offline, so each has a picture that stays.
	for _, folder := range historyFolders {
		h.put(path.Join(folder, "still.jpg"), h.newPicture())
	}
	for i := range 12 {
		h.put(fmt.Sprint("more/", i, ".jpg"), h.newPicture())
	}
	h.editTable()
	h.build(BuildOptions{LeafSize: 4, Fanout: 3}, "", "t.csv")
	h.checkIDs()
	return h
}

func (h *history) newPicture() *modelPicture {
	h.serial++
	return &modelPicture{seed: h.serial}
}

func isArchive(name string) bool { return path.Ext(name) == ".zip" || path.Ext(name) == ".tar" }

func sidecarOf(name string) string { return strings.TrimSuffix(name, ".jpg") + ".txt" }

// touch gives a file a time of its own, which a coarse clock would not.
func (h *history) touch(name string) {
	h.serial++
	when := time.Unix(int64(1e9+h.serial), 0)
	fixture.Must(h, os.Chtimes(h.at(name), when, when))
}

// put saves a picture with its sidecar, or with nil deletes one.
func (h *history) put(name string, p *modelPicture) {
	h.busy[name] = true
	h.pictures[name] = p
	if p == nil {
		delete(h.pictures, name)
	}
	if isArchive(path.Dir(name)) {
		h.rewrite(path.Dir(name))
		return
	}
	h.remove(name, sidecarOf(name))
	for file, content := range p.files(name) {
		fixture.Write(h, h.dir, map[string][]byte{file: content})
		h.touch(file)
	}
}

func (p *modelPicture) files(name string) map[string][]byte {
	files := map[string][]byte{}
	if p != nil {
		files[name] = fixture.JPEG(p.seed)
	}
	if p != nil && p.caption != "" {
		files[sidecarOf(name)] = []byte(p.caption)
	}
	return files
}

func (h *history) rewrite(archive string) {
	members := map[string][]byte{}
	for name, p := range h.pictures {
		if path.Dir(name) == archive {
			maps.Copy(members, p.files(path.Base(name)))
		}
	}
	defer h.touch(archive)
	if path.Ext(archive) == ".tar" {
		fixture.Tar(h, h.at(archive), members)
		return
	}
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, err := w.Create(name)
		fixture.Must(h, err)
		_, _ = member.Write(members[name]) // Close reports it
	}
	fixture.Must(h, w.Close())
	h.write(map[string]string{archive: data.String()})
}

// editTable writes a table of some columns, in some order, about some pictures.
func (h *history) editTable() {
	columns := rapid.Permutation(historyColumns).Draw(h.r, "columns")[:rapid.IntRange(1, len(historyColumns)).Draw(h.r, "width")]
	table := "path," + strings.Join(columns, ",") + "\n"
	for _, name := range slices.Sorted(maps.Keys(h.pictures)) {
		if name != "still.jpg" && (strings.HasPrefix(name, "more/") || rapid.Bool().Draw(h.r, "left out")) {
			continue
		}
		table += name
		for range columns {
			table += "," + rapid.SampledFrom(append([]string{""}, historyWords...)).Draw(h.r, "cell")
		}
		table += "\n"
	}
	h.write(map[string]string{"t.csv": table})
	h.busy["t.csv"] = true
}

func (h *history) drawName() string {
	return path.Join(rapid.SampledFrom(historyFolders).Draw(h.r, "folder"), fmt.Sprint("p", rapid.IntRange(0, 1).Draw(h.r, "name"), ".jpg"))
}

// isFree allows one change to a path between builds, as two may look like another one.
func (h *history) isFree(name string) bool {
	return !h.busy[name] && !strings.HasPrefix(name, h.frozen+"/")
}

func (h *history) change() {
	kind := rapid.SampledFrom([]string{"add", "edit", "caption", "move", "delete", "delete", "return", "table"}).Draw(h.r, "change")
	name := h.drawName()
	if there := slices.DeleteFunc(slices.Sorted(maps.Keys(h.pictures)), func(name string) bool {
		return !strings.HasPrefix(path.Base(name), "p")
	}); len(there) > 0 && kind != "add" && kind != "return" {
		name = rapid.SampledFrom(there).Draw(h.r, "picture")
	}
	if kind == "return" && len(h.deleted) > 0 && rapid.Bool().Draw(h.r, "to its place") {
		name = h.deleted[0].left
	}
	p := h.pictures[name]
	switch {
	case kind == "table":
		if h.frozen != "t.csv" {
			h.editTable()
		}
	case !h.isFree(name):
	case p == nil && kind == "return" && len(h.deleted) > 0:
		h.put(name, h.deleted[0])
		h.deleted = h.deleted[1:]
	case p == nil:
		h.put(name, h.newPicture())
	case kind == "edit":
		p.seed = h.newPicture().seed
		h.put(name, p)
	case kind == "caption":
		p.caption = rapid.SampledFrom(historyWords).Draw(h.r, "caption")
		h.put(name, p)
	case kind == "move": // or swap, if there is a picture there
		if to := h.drawName(); to != name && h.isFree(to) {
			h.put(name, h.pictures[to])
			h.put(to, p)
		}
	case kind == "delete":
		p.left = name
		h.deleted = append(h.deleted, p)
		h.put(name, nil)
	}
}

// spoil takes a folder or the table offline, or leaves a file half written.
func (h *history) spoil(name string) (restore func()) {
	switch path.Ext(name) {
	case "":
		return h.unmount(name)
	case ".csv":
		h.move(name, "../away")
	default:
		whole, err := os.ReadFile(h.at(name))
		fixture.Must(h, err)
		h.move(name, "../away")
		fixture.Write(h, h.dir, map[string][]byte{name: whole[:rapid.IntRange(0, len(whole)-3).Draw(h.r, "cut")]})
	}
	return func() { h.move("../away", name) }
}

// round makes some changes and a build, during which something may be away.
func (h *history) round() {
	clear(h.busy)
	h.frozen = rapid.SampledFrom(historyFailures).Draw(h.r, "away")
	for range rapid.IntRange(1, 8).Draw(h.r, "changes") {
		h.change()
	}
	if h.frozen != "" {
		defer h.spoil(h.frozen)()
	}
	opts := BuildOptions{Rebuild: rapid.IntRange(0, 7).Draw(h.r, "rebuild") == 7}
	if rapid.Bool().Draw(h.r, "only") {
		opts.Only = h.drawOnly()
		// What is outside goes unnoticed, so the model stands although these are not as it says.
		h.write(map[string]string{"more/unseen.jpg": "#0"}).move("more/0.jpg", "../unseen")
		defer h.remove("more/unseen.jpg")
		defer h.move("../unseen", "more/0.jpg")
	}
	h.build(opts)
	h.sound()
	h.checkIDs()
	h.unsettled = h.unsettled || h.frozen != ""
}

// drawOnly names all that has changed, each picture by itself or by its folder, and perhaps what is away.
func (h *history) drawOnly() []string {
	names := []string{"more/1.jpg"}
	for _, name := range slices.Sorted(maps.Keys(h.busy)) {
		if path.Dir(name) != "." && rapid.Bool().Draw(h.r, "by its folder") {
			name = path.Dir(name)
		}
		names = append(names, name)
	}
	if h.frozen != "" && rapid.Bool().Draw(h.r, "what is away") {
		names = append(names, h.frozen)
	}
	return h.only(names...).Only
}

// checkIDs holds that each picture is there, with its own caption and the id that it always had.
func (h *history) checkIDs() {
	items := h.items()
	if got, want := slices.Sorted(maps.Keys(items)), slices.Sorted(maps.Keys(h.pictures)); !slices.Equal(got, want) {
		h.r.Fatalf("the index has %q, want %q", got, want)
	}
	for name, p := range h.pictures {
		d := items[name]
		if p.id == "" && h.owners[d.ID] == nil {
			p.id = d.ID
			h.owners[d.ID] = p
		}
		if d.ID != p.id || d.Caption != p.caption {
			h.r.Fatalf("%s is %+v, want %+v", name, d.Item, p)
		}
	}
}

// checkAgainstFreshBuild holds that an update says all that one build of the same files does.
func (h *history) checkAgainstFreshBuild() {
	generation := h.generation()
	updated := h.build(BuildOptions{})
	if !h.unsettled && h.generation() != generation {
		h.r.Fatalf("the builds before left something undone: %+v", updated)
	}
	h.unsettled = false
	h.checkIDs()
	fresh := &bed{h.TB, h.dir, h.TempDir()}
	built := fresh.build(BuildOptions{LeafSize: 4, Fanout: 3}, "", "t.csv")
	if diff := cmp.Diff([]any{built.Warnings, fresh.contents()}, []any{updated.Warnings, h.contents()}); diff != "" {
		h.r.Fatalf("(-fresh +updated):\n%s", diff)
	}
}

// contents returns all that an index says, but for its ids and its tree.
func (b *bed) contents() map[string]any {
	x := b.open()
	defer x.Close()
	contents := map[string]any{}
	for name, d := range b.items() {
		d.ID = ""
		d.Node = ""
		d.Label = ""
		d.Branch = nil
		d.Trail = nil
		d.Position = 0
		contents[name] = d
	}
	info, err := x.Info()
	fixture.Must(b, err)
	contents["counts"] = []int{info.Items, info.Skipped, info.Stacks}
	contents["fields"] = info.Fields
	var table strings.Builder
	_, err = x.Export(b.Context(), &table, "csv", Selection{})
	fixture.Must(b, err)
	contents["columns"], _, _ = strings.Cut(table.String(), "\n")
	skips, err := x.Skipped(0, 0)
	fixture.Must(b, err)
	slices.SortFunc(skips, func(a, b Skip) int { return strings.Compare(a.Source, b.Source) })
	contents["skips"] = skips
	contents["facets"], err = x.Facets(b.Context(), Query{}, 100)
	fixture.Must(b, err)
	for _, text := range append([]string{"nas", "p0", "box:otter"}, historyWords...) {
		r, err := x.Search(b.Context(), Query{Text: text, Limit: 100})
		fixture.Must(b, err)
		hits := []string{fmt.Sprint(r.Total)}
		for _, hit := range r.Hits {
			hits = append(hits, hit.Source)
		}
		slices.Sort(hits)
		contents["hits for "+text] = hits
	}
	return contents
}
