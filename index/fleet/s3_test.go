package fleet

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/espalier/espalier/internal/fixture"
)

// strictS3 answers as Amazon documents for one who may not list. A bucket's name is its region.
type strictS3 struct {
	mu        sync.Mutex
	keys      map[string]bool
	writeOnly bool
}

func (s *strictS3) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = io.Copy(io.Discard, r.Body)
	region, key, _ := strings.Cut(r.URL.Path[1:], "/")
	isHeadBucket := key == "" && r.Method == http.MethodHead
	if isHeadBucket {
		w.Header().Set("x-amz-bucket-region", region)
	}
	switch {
	case !strings.Contains(r.Header.Get("Authorization"), "/"+region+"/s3/") && !r.URL.Query().Has("location"):
		w.WriteHeader(http.StatusMovedPermanently)
	case r.Method == http.MethodPut:
		s.keys[r.URL.Path] = true
	case !s.keys[r.URL.Path] || s.writeOnly:
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, "<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>")
	default:
		w.Header().Set("Last-Modified", time.Unix(0, 0).UTC().Format(http.TimeFormat))
		w.Header().Set("ETag", `"tag"`)
		w.Header().Set("Content-Length", "4")
		_, _ = io.WriteString(w, "data")
	}
}

// storeAt reaches a server on loopback, with keys of its own and no role.
func storeAt(t *testing.T, s3 *strictS3, region string) *objects {
	t.Setenv("AWS_ACCESS_KEY_ID", "tester")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "not a secret")
	server := httptest.NewServer(s3)
	t.Cleanup(server.Close)
	store, err := newObjects("s3://eu-west-1/builds", S3{Endpoint: server.URL, Region: region, NoRole: true})
	fixture.Must(t, err)
	return store
}

func TestBucketsWorkInAnyRegionWithoutTheRightToList(t *testing.T) {
	for _, region := range []string{"eu-west-1", "us-west-2", ""} {
		store := storeAt(t, &strictS3{keys: map[string]bool{"/ap-south-1/a.tar": true}}, region)
		fixture.Must(t, store.put(t.Context(), "plan", strings.NewReader("data"), 4))
		for key, want := range map[string]bool{"plan": true, "segment": false} {
			if got, err := store.hasSegment(t.Context(), key, "plan"); got != want || err != nil {
				t.Errorf("from %q, %s: got %v, %v", region, key, got, err)
			}
		}
		listed := ""
		note := func(within string, size int64, version string) {
			listed += fmt.Sprintf("%q %d %s", within, size, version)
		}
		fixture.Must(t, store.List(t.Context(), "s3://ap-south-1/a.tar", note))
		err := store.List(t.Context(), "s3://ap-south-1/folder", note)
		if listed != `"" 4 tag` || err == nil || !strings.Contains(err.Error(), "s3:ListBucket") {
			t.Errorf("from %q: listed %s, and then %v", region, listed, err)
		}
		_, release, err := store.Fetch(t.Context(), "s3://ap-south-1/a.tar")
		fixture.Must(t, err)
		release()
	}
}

func TestASegmentThatMayNotBeReadIsNotTakenForMissing(t *testing.T) {
	store := storeAt(t, &strictS3{keys: map[string]bool{}, writeOnly: true}, "eu-west-1")
	fixture.Must(t, store.put(t.Context(), "plan", strings.NewReader("data"), 4))
	if _, err := store.hasSegment(t.Context(), "segment", "plan"); err == nil || !strings.Contains(err.Error(), "s3:GetObject") {
		t.Errorf("got %v", err)
	}
}

// The chain is only looked at: calling it would ask the machine's metadata service.
func TestARoleComesLastAtAnyEndpointUnlessTurnedOff(t *testing.T) {
	for _, settings := range []S3{{}, {Endpoint: "https://storage.example"}, {NoRole: true}} {
		chain := providers(settings)
		if _, hasRole := chain[len(chain)-1].(*role); hasRole == settings.NoRole {
			t.Errorf("%+v: got %T", settings, chain[len(chain)-1])
		}
	}
}

// countedProvider stands in for a role, and reaches nothing.
type countedProvider struct {
	credentials.Static
	calls int
	err   error
}

func (c *countedProvider) RetrieveWithCredContext(*credentials.CredContext) (credentials.Value, error) {
	c.calls++
	return credentials.Value{}, c.err
}

func TestOnlyARoleThatNeverWorkedIsLeftAlone(t *testing.T) {
	down := errors.New("no answer")
	for first, want := range map[error]int{down: 1, nil: 3} {
		inner := &countedProvider{err: first}
		r := &role{Provider: inner}
		for range 3 {
			_, _ = r.RetrieveWithCredContext(nil)
			inner.err = down
		}
		if inner.calls != want {
			t.Errorf("after %v: asked %d times, want %d", first, inner.calls, want)
		}
	}
}
