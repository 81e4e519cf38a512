package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/internal/fixture"
)

const madeUpSecret = "made-up-secret"

// whileServing runs serve for the length of use, and returns its standard error.
func whileServing(t *testing.T, use func(address string), args ...string) string {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var stderr strings.Builder
	printed, stdout := io.Pipe()
	root := newRootCommand()
	root.SetOut(stdout)
	root.SetErr(&stderr)
	exit := make(chan int, 1)
	go func() {
		exit <- cli.Run(ctx, root, append([]string{"serve", "--json", "--addr", "127.0.0.1:0"}, args...))
		_ = stdout.Close()
	}()
	var served struct{ URL string }
	fixture.Must(t, json.NewDecoder(printed).Decode(&served))
	go func() { _, _ = io.Copy(io.Discard, printed) }()
	use(served.URL)
	stop()
	<-exit
	return stderr.String()
}

func TestATokenFromTheEnvironmentIsNotPrinted(t *testing.T) {
	pictures := t.TempDir()
	fixture.Pictures(t, pictures, 0, 1)
	t.Setenv("ESPALIER_INDEX", t.TempDir())
	t.Setenv("ESPALIER_TOKEN", madeUpSecret)
	runJSON[index.Report](t, "build", pictures)

	stderr := whileServing(t, func(address string) {
		if strings.Contains(address, "token") {
			t.Errorf("the address is %s", address)
		}
		for query, want := range map[string]int{"": http.StatusUnauthorized, "?token=" + madeUpSecret: http.StatusOK} {
			response, err := http.Get(address + "api/v1/info" + query)
			fixture.Must(t, err)
			fixture.Must(t, response.Body.Close())
			if response.StatusCode != want {
				t.Errorf("%q got %s", query, response.Status)
			}
		}
	})
	if strings.Contains(stderr, madeUpSecret) || !strings.Contains(stderr, "ESPALIER_TOKEN") {
		t.Errorf("it said %q", stderr)
	}

	whileServing(t, func(address string) {
		if !strings.HasSuffix(address, "?token=typed") {
			t.Errorf("with --token the address is %s", address)
		}
	}, "--token", "typed")
}

func TestErrorsQuoteNoCredentials(t *testing.T) {
	// Like the Hub, this one leads to a signed address. There it hangs up.
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/signed" {
			panic(http.ErrAbortHandler)
		}
		http.Redirect(w, r, "/signed?signature="+madeUpSecret, http.StatusFound)
	}))
	defer hub.Close()
	withUser := strings.Replace(hub.URL, "://", "://"+madeUpSecret+"@", 1)
	t.Setenv("ESPALIER_CACHE", t.TempDir())
	t.Setenv("ESPALIER_INDEX", t.TempDir())
	t.Setenv("HF_TOKEN", madeUpSecret)
	for _, c := range []struct{ endpoint, line, says string }{
		{hub.URL, "model pull some/model", "cannot download"},
		{withUser, "model pull some/model", "cannot download"},
		{withUser + "/%zz", "model pull some/model", "not a URL"},
		{hub.URL, "build s3://key:" + madeUpSecret + "@bucket/pictures", "s3://"},
	} {
		t.Setenv("HF_ENDPOINT", c.endpoint)
		got := run(t, "", strings.Fields(c.line)...)
		if got.code == 0 || !strings.Contains(got.stderr, c.says) || strings.Contains(got.stdout+got.stderr, madeUpSecret) {
			t.Errorf("%s from %s: got %+v", c.line, c.endpoint, got)
		}
	}
}

func TestARebuildErasesAPictureThoughAnIdleServerHasTheIndexOpen(t *testing.T) {
	pictures := t.TempDir()
	fixture.Pictures(t, pictures, 0, 8)
	t.Setenv("ESPALIER_INDEX", t.TempDir())
	runJSON[index.Report](t, "build", pictures)
	whileServing(t, func(string) {
		if r := runJSON[index.Report](t, "build", "--exclude", "0.jpg", "--rebuild"); r.Items != 7 || len(r.Warnings) > 0 {
			t.Errorf("got %+v", r)
		}
	})
}

func TestExcludeKnowsTheHomeFolderAndInfoListsIt(t *testing.T) {
	home := t.TempDir()
	fixture.Pictures(t, home+"/Pictures", 0, 4)
	t.Setenv("HOME", home)
	t.Setenv("ESPALIER_INDEX", t.TempDir())
	if r := runJSON[index.Report](t, "build", home+"/Pictures", "--exclude=~/Pictures/red"); r.Items != 3 {
		t.Errorf("got %+v", r)
	}
	if got := run(t, "", "info"); !strings.Contains(got.stdout, home+"/Pictures/red") {
		t.Errorf("got %+v", got)
	}
	if r := runJSON[index.Report](t, "build", "--unexclude=~/Pictures/red/"); r.Items != 4 {
		t.Errorf("got %+v", r)
	}
}
