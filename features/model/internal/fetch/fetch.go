// Package fetch downloads a file, resuming where an earlier try stopped and
// checking it before it gets its name. Proxies are those of the environment.
package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// ErrAbsent reports a file that the server does not have, or will not give.
var ErrAbsent = errors.New("not available")

// patience is how long a server may stay silent.
const patience = 5 * time.Minute

// A Request is one file.
type Request struct {
	URL, Token string
	// SHA256 is the checksum, if known. The Hugging Face Hub sends that of a large file.
	SHA256   string
	Path     string
	Progress func(done, total int64)
}

// Do downloads the file, unless it is there.
func (r Request) Do(ctx context.Context) error {
	if _, err := os.Stat(r.Path); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(r.Path), 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(filepath.Dir(r.Path), ".lock"))
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(r.Path); err == nil { // another process got it meanwhile
		return nil
	}
	part, err := os.OpenFile(r.Path+".part", os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	keep, err := r.fill(ctx, part)
	if err = errors.Join(err, part.Close()); err == nil {
		return os.Rename(part.Name(), r.Path)
	}
	if !keep {
		_ = os.Remove(part.Name())
	}
	return err
}

// fill completes part, and on failure says whether it is worth keeping.
func (r Request) fill(parent context.Context, part *os.File) (keep bool, err error) {
	sum := sha256.New()
	have, err := io.Copy(sum, part)
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	watchdog := time.AfterFunc(patience, cancel)
	defer watchdog.Stop()
	response, err := r.get(ctx, have)
	if err != nil {
		return have > 0, cmp.Or(parent.Err(),
			fmt.Errorf("cannot download %s (%w): check the network, or set HTTPS_PROXY or HF_ENDPOINT", filepath.Base(r.Path), err))
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusPartialContent:
	case http.StatusOK:
		sum.Reset()
		have = 0
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return false, fmt.Errorf("%w (HTTP %d)", ErrAbsent, response.StatusCode)
	default:
		return response.StatusCode >= 500 && have > 0, fmt.Errorf("the server answered %s for %s: run the command again",
			response.Status, filepath.Base(r.Path))
	}
	if err := part.Truncate(have); err != nil {
		return false, err
	}
	total := have + max(response.ContentLength, -have)
	_, err = io.Copy(io.MultiWriter(io.NewOffsetWriter(part, have), sum, counter(func(n int) {
		watchdog.Reset(patience)
		have += int64(n)
		if r.Progress != nil {
			r.Progress(have, total)
		}
	})), response.Body)
	if err != nil {
		return true, cmp.Or(parent.Err(), fmt.Errorf("the download of %s broke off (%w): run the command again to resume it",
			filepath.Base(r.Path), err))
	}
	if want := cmp.Or(r.SHA256, advertised(response)); want != "" && want != fmt.Sprintf("%x", sum.Sum(nil)) {
		return false, fmt.Errorf("%s arrived with a wrong checksum and was discarded: run the command again", filepath.Base(r.Path))
	}
	return true, part.Sync()
}

func (r Request) get(ctx context.Context, from int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL, nil)
	if err != nil {
		return nil, errors.New("its address is not a URL") // the error would quote it, with any password
	}
	if r.Token != "" { // the client drops it on a redirect to another host
		request.Header.Set("Authorization", "Bearer "+r.Token)
	}
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	response, err := http.DefaultClient.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		// The address may hold a user's token or, after a redirect, a signature.
		return nil, fmt.Errorf("%s: %w", request.URL.Host, failed.Err)
	}
	return response, err
}

// advertised returns the SHA-256 that the first response gave, before any redirect.
func advertised(response *http.Response) string {
	for response.Request.Response != nil {
		response = response.Request.Response
	}
	if tag := strings.Trim(cmp.Or(response.Header.Get("X-Linked-Etag"), response.Header.Get("Etag")),
		`"`); len(tag) == 2*sha256.Size {
		return tag
	}
	return ""
}

type counter func(n int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}
