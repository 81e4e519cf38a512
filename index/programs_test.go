package index

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

func TestProgramsAreAskedTheirVersionsOnlyForWhatIsLeftOut(t *testing.T) {
	fixture.Program(t, "sh")
	dir := onlyPrograms(t)
	calls := filepath.Join(dir, "calls")
	// Each install is a file of another size, whose calls each leave one letter: v for its version, d to decode.
	install := func(version string) {
		script := "#!/bin/sh\n[ $1 = -version ] && printf v >>'" + calls + "' && echo ffmpeg " + version + " && exit\n" +
			"printf d >>'" + calls + "'\nexit 1\n"
		for _, name := range []string{"ffmpeg", "ffprobe"} {
			fixture.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(script), 0o700))
		}
		fixture.Must(t, os.WriteFile(calls, nil, 0o600))
	}
	called := func() string {
		letters, err := os.ReadFile(calls)
		fixture.Must(t, err)
		return string(letters)
	}
	b := newBed(t)
	install("1")
	b.write(map[string]string{"a.jpg": "#1"}).build(BuildOptions{}, "")

	install("2.0")
	b.build(BuildOptions{})
	b.write(map[string]string{"b.jpg": "#2"}).build(BuildOptions{})
	same(t, called(), "")

	// The refusal is put down to the program that refused, and not to the one that the index last met.
	fixture.Must(t, os.CopyFS(b.dir, os.DirFS(filepath.Join("testdata", "pixels", "skip-not-retried"))))
	r := b.write(map[string]string{"0.jpg": "#3"}).build(BuildOptions{})
	same(t, []int{r.Items, r.Skipped}, []int{3, 1})
	refused := called()
	b.build(BuildOptions{})
	same(t, called(), refused)

	install("1")
	b.build(BuildOptions{})
	same(t, len(called()), len(refused))
}
