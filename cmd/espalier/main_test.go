package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/espalier/espalier/cmd/internal/cli"
)

type outcome struct {
	code           int
	stdout, stderr string
}

// run executes a command line in this process, with stdin as its input.
func run(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	root := newRootCommand()
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	code := cli.Run(t.Context(), root, args)
	return outcome{code, stdout.String(), stderr.String()}
}

// runJSON executes a command that must succeed and decodes what it prints.
func runJSON[T any](t *testing.T, args ...string) T {
	t.Helper()
	got := run(t, "", append(args, "--json")...)
	var value T
	if err := json.Unmarshal([]byte(got.stdout), &value); got.code != 0 || err != nil {
		t.Fatalf("espalier %q: exit %d, %v\n%s%s", args, got.code, err, got.stdout, got.stderr)
	}
	return value
}

func TestWrongUsageExitsWithTwo(t *testing.T) {
	for _, line := range []string{"nonsense", "version extra", "version --nonsense"} {
		if got := run(t, "", strings.Fields(line)...); got.code != 2 || got.stdout != "" || !strings.Contains(got.stderr, "--help") {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}

func TestVersionNamesItself(t *testing.T) {
	if got := runJSON[map[string]string](t, "version"); got["version"] == "" {
		t.Errorf("got %v", got)
	}
}
