//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/internal/fixture"
)

// process returns espalier as a process of its own, which a shell starts after
// running setup. If it hangs it is killed, and its exit code is then -1.
func process(t *testing.T, setup string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	self, err := os.Executable()
	fixture.Must(t, err)
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", setup + `; exec "$0" "$@"`, self}, args...)...)
	cmd.Env = append(os.Environ(), "RUN_AS_ESPALIER=1")
	return cmd
}

// A limit on the size of files fails writes as a full disk does, and needs no root.
// This one has room for the update's own words, but not for their merge with the old ones.
func TestNoRoomForAMergeIsAnError(t *testing.T) {
	pictures := t.TempDir()
	t.Setenv("ESPALIER_INDEX", t.TempDir())
	for picture := range 10 {
		var caption strings.Builder
		for word := range 1000 {
			fmt.Fprintf(&caption, "w%x ", uint32(1000*picture+word)*2654435761)
		}
		fixture.Write(t, pictures, map[string]string{
			fmt.Sprint(picture, ".jpg"): string(fixture.JPEG(picture)), fmt.Sprint(picture, ".txt"): caption.String(),
		})
	}
	runJSON[index.Report](t, "build", pictures)
	fixture.Pictures(t, pictures, 10, 12)

	build := process(t, "ulimit -f 300", "build")
	said, _ := build.CombinedOutput()
	if build.ProcessState.ExitCode() != 1 || !strings.Contains(string(said), "merging") {
		t.Fatalf("%v: %s", build.ProcessState, said)
	}
	if got := run(t, "", "verify"); got.code != 0 {
		t.Errorf("got %+v", got)
	}
	if r := runJSON[index.Report](t, "build"); r.Items != 12 || r.Decoded != 0 {
		t.Errorf("with room again, got %+v", r)
	}
}

func TestCtrlCEndsAReadThatNeverReturns(t *testing.T) {
	fixture.Heavy(t)
	path := filepath.Join(t.TempDir(), "results.jsonl")
	fixture.Must(t, syscall.Mkfifo(path, 0o600))
	var stderr strings.Builder
	group := process(t, "true", "group", path, "--query", "jaguar")
	group.Stderr = &stderr
	fixture.Must(t, group.Start())
	pipe, err := os.OpenFile(path, os.O_WRONLY, 0) // returns once the command has opened it too
	fixture.Must(t, err)
	defer pipe.Close()

	fixture.Must(t, group.Process.Signal(os.Interrupt))
	_ = group.Wait()
	if group.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), "stopped") {
		t.Errorf("%v: %s", group.ProcessState, stderr.String())
	}
}
