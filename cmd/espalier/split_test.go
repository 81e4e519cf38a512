package main

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/internal/blockfile"
	"github.com/espalier/espalier/internal/fixture"
	"github.com/espalier/espalier/internal/npy"
)

func TestClusterIsEvenUnlessAskedForSubjects(t *testing.T) {
	const large, small = 90, 10
	var line []float32
	for i := range large + small {
		line = append(line, float32(i+1000*(i/large)))
	}
	var array bytes.Buffer
	w := npy.NewWriter[float32](&array, len(line), 1)
	fixture.Must(t, w.Write(line))
	fixture.Must(t, w.Close())
	dir := t.TempDir()
	fixture.Write(t, dir, map[string]string{"x.npy": array.String()})
	largest := func(flags ...string) int {
		got := run(t, "", append([]string{"cluster", filepath.Join(dir, "x.npy"), "--fanout", "2", "--out", "-"}, flags...)...)
		if got.code != 0 {
			t.Fatalf("%v: got %+v", flags, got)
		}
		sizes := make([]int, 2)
		for _, child := range blockfile.Cast[int32]([]byte(got.stdout[len(got.stdout)-4*len(line):])) {
			sizes[child]++
		}
		return slices.Max(sizes)
	}
	if got := largest(); got > 75 {
		t.Errorf("by default the larger cluster has %d rows", got)
	}
	if got := largest("--split", "subjects"); got != large {
		t.Errorf("by subject the larger cluster has %d rows", got)
	}
	if got := largest("--split", "subjects", "--balance", "1"); got != 50 {
		t.Errorf("at a balance of 1 the larger cluster has %d rows", got)
	}
}

func TestBuildRemembersItsSplit(t *testing.T) {
	pictures := t.TempDir()
	fixture.Pictures(t, pictures, 0, 3)
	dir := filepath.Join(t.TempDir(), "index")
	for _, step := range []struct{ flags, want string }{{"", "subjects"}, {"--split even", "even"}, {"--rebuild", "even"}} {
		runJSON[index.Report](t, append([]string{"build", pictures, "--index", dir}, strings.Fields(step.flags)...)...)
		if got := runJSON[index.Info](t, "info", "--index", dir).Split; got != step.want {
			t.Errorf("after %q the split is %q", step.flags, got)
		}
	}
	for _, command := range []string{"build --index " + dir, "cluster x.npy --out -"} {
		if got := run(t, "", strings.Fields(command+" --split odd")...); got.code != 2 || !strings.Contains(got.stderr, "subjects") {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}
