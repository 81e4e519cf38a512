package outside

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Found lists the programs that are on PATH, in order of preference.
func Found() []string {
	return slices.DeleteFunc([]string{"vips", "sips", "ffmpeg"}, func(name string) bool {
		_, err := exec.LookPath(name)
		return err != nil
	})
}

// Versions describes programs in one line, which changes when any is upgraded.
func Versions(programs []string) string {
	versions := make([]string, len(programs))
	var asking sync.WaitGroup
	for i, program := range programs {
		asking.Go(func() { versions[i] = versionOf(program) })
	}
	asking.Wait()
	return strings.Join(versions, ", ")
}

// A binary is one state of a program's file.
type binary struct {
	path     string
	size     int64
	modified time.Time
}

// banners has what each binary said of its version, as starting one takes a tenth of a second.
var banners sync.Map

func versionOf(program string) string {
	path, _ := exec.LookPath(program)
	info, err := os.Stat(path)
	if err != nil {
		return program
	}
	key := binary{path, info.Size(), info.ModTime()}
	banner, known := banners.Load(key)
	if !known {
		banner = askVersion(program)
		banners.Store(key, banner)
	}
	words := []string{banner.(string)}
	if program == "vips" {
		words = append(words, heifLibraries(path)...)
	}
	return strings.Join(words, " ")
}

func askVersion(program string) string {
	const limit = 10 * time.Second
	flag := "--version"
	if program == "ffmpeg" {
		flag = "-version"
	}
	out, _, err := run(context.Background(), limit, program, flag)
	if err != nil {
		return program
	}
	line, _, _ := bytes.Cut(out, []byte("\n"))
	line, _, _ = bytes.Cut(line, []byte(" Copyright"))
	return string(bytes.TrimSpace(line))
}

// heifLibraries names the files of libheif and its plug-ins that are installed with vips.
// They decide which HEIC files it reads and are upgraded apart from it, but it does not report them.
func heifLibraries(vips string) (names []string) {
	prefix := filepath.Dir(filepath.Dir(vips))
	for _, folder := range []string{"lib", "lib64", "lib/*-linux-*"} {
		for _, pattern := range []string{"libheif.*", "libheif/*", "libheif/plugins/*", "vips-modules-*/*"} {
			paths, _ := filepath.Glob(filepath.Join(prefix, folder, pattern))
			for _, path := range paths {
				if target, err := filepath.EvalSymlinks(path); err == nil && strings.Contains(filepath.Base(target), "heif") {
					names = append(names, filepath.Base(target))
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
