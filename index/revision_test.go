package index

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/espalier/espalier/index/internal/store/segment"
	"github.com/espalier/espalier/internal/fixture"
)

func TestASnapshotFollowsNoBuild(t *testing.T) {
	b := newBed(t)
	fixture.Pictures(t, b.dir, 0, 8)
	b.build(BuildOptions{}, "")
	x := b.open()
	snapshot, first, err := x.Snapshot()
	fixture.Must(t, err)
	b.remove("red/0.jpg")
	b.build(BuildOptions{})
	for of, want := range map[*Index]int{snapshot: 2, x: 1} {
		r, err := of.Search(t.Context(), Query{Text: "red"})
		fixture.Must(t, err)
		same(t, r.Total, want)
	}
	fixture.Must(t, snapshot.Close())

	// An index that is made anew counts its generations from 1 again.
	fixture.Must(t, errors.Join(x.Close(), os.RemoveAll(b.index)))
	b.build(BuildOptions{}, "")
	snapshot, second, err := b.open().Snapshot()
	fixture.Must(t, errors.Join(err, snapshot.Close()))
	if first == second {
		t.Errorf("both are revision %s", first)
	}
}

func TestAnOpenIndexKeepsWhatAnUpdateLeavesAlone(t *testing.T) {
	b := newBed(t)
	fixture.Pictures(t, b.dir, 0, 40)
	b.build(BuildOptions{}, "")
	x := b.open()
	firstSegment := func() *segment.Segment {
		s, err := answer(x, func(v *view) (*segment.Segment, error) { return v.Segments.Open(1) })
		fixture.Must(t, err)
		return s
	}
	r, err := x.Search(t.Context(), Query{Text: "red"})
	fixture.Must(t, err)
	before := firstSegment()

	b.write(map[string]string{"more.jpg": "#40"}).build(BuildOptions{})
	if firstSegment() != before {
		t.Error("a segment was opened again")
	}
	_, err = x.Thumb(t.Context(), r.Hits[0].ID, 0)
	fixture.Must(t, err)

	// A wrong byte, with the same size and time, shows whether a file is hashed again.
	// The last is part of a checksum of Bleve's own, which it does not check.
	files, _ := filepath.Glob(filepath.Join(b.index, "generations/000001/search/store/*.zap"))
	shared := filepath.Join(b.index, "generations/000002/search/store", filepath.Base(files[0]))
	info, err := os.Stat(shared)
	if err != nil {
		t.Skip("Bleve has merged its files")
	}
	data, _ := os.ReadFile(shared)
	data[len(data)-1] ^= 1
	fixture.Must(t, errors.Join(os.WriteFile(shared, data, 0o600), os.Chtimes(shared, info.ModTime(), info.ModTime())))
	_, err = x.Search(t.Context(), Query{Text: "more"})
	fixture.Must(t, err)
	if _, err := b.open().Search(t.Context(), Query{Text: "more"}); !errors.Is(err, ErrDamaged) {
		t.Errorf("a reader that had checked nothing got %v", err)
	}
}
