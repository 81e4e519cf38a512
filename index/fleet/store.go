package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/espalier/espalier/index/internal/source"
)

// objects is the store, by key, and the sources in object storage, by URL.
type objects struct {
	root string
	s3   *minio.Client
}

func newObjects(root string, settings S3) (*objects, error) {
	if strings.Contains(root, "://") && (!source.IsRemote(root) || strings.Contains(root, "@")) {
		return nil, errors.New("the store must be a folder or s3://bucket/prefix, with no credentials in it")
	}
	endpoint, err := url.Parse(cmp.Or(settings.Endpoint, "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("the S3 endpoint must be a URL, such as https://storage.example:9000")
	}
	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	if !settings.NoRole && settings.Endpoint == "" { // a role is only Amazon's
		providers = append(providers, &credentials.IAM{})
	}
	s3, err := minio.New(endpoint.Host, &minio.Options{
		Creds: credentials.NewChainCredentials(providers), Secure: endpoint.Scheme == "https", Region: settings.Region,
	})
	return &objects{strings.TrimSuffix(root, "/"), s3}, err
}

func split(location string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(location, "s3://"), "/")
	return bucket, key
}

// List is source.Store's.
func (o *objects) List(ctx context.Context, location string, visit func(within string, size int64, version string)) error {
	bucket, prefix := split(location)
	for object := range o.s3.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if object.Err != nil {
			return object.Err
		}
		within := strings.TrimPrefix(object.Key, prefix)
		if (prefix == "" || within == "" || within[0] == '/') && !strings.HasSuffix(object.Key, "/") {
			visit(strings.TrimPrefix(within, "/"), object.Size, object.ETag)
		}
	}
	return ctx.Err()
}

// Fetch is source.Store's.
func (o *objects) Fetch(ctx context.Context, location string) (string, func(), error) {
	in, err := o.open(ctx, location)
	if err != nil {
		return "", nil, err
	}
	defer in.Close()
	out, err := os.CreateTemp("", "espalier-fetch-*"+path.Ext(location))
	if err != nil {
		return "", nil, err
	}
	remove := func() { _ = os.Remove(out.Name()) }
	if _, err = io.Copy(out, in); errors.Join(err, out.Close()) != nil {
		remove()
		return "", nil, fmt.Errorf("fetching %s: %w", location, cmp.Or(err, io.ErrShortWrite))
	}
	return out.Name(), remove, nil
}

func (o *objects) open(ctx context.Context, location string) (io.ReadCloser, error) {
	if !source.IsRemote(location) {
		return os.Open(location)
	}
	bucket, key := split(location)
	return o.s3.GetObject(ctx, bucket, key, minio.GetObjectOptions{})
}

func (o *objects) at(key string) string { return o.root + "/" + key }

func (o *objects) has(ctx context.Context, key string) (_ bool, err error) {
	if bucket, name := split(o.at(key)); source.IsRemote(o.root) {
		_, err = o.s3.StatObject(ctx, bucket, name, minio.StatObjectOptions{})
	} else {
		_, err = os.Stat(o.at(key))
	}
	if errors.Is(err, fs.ErrNotExist) || minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return false, nil
	}
	return err == nil, err
}

// put stores an object whole or not at all, even if two workers write it at once.
func (o *objects) put(ctx context.Context, key string, in io.Reader, size int64) error {
	if bucket, name := split(o.at(key)); source.IsRemote(o.root) {
		_, err := o.s3.PutObject(ctx, bucket, name, in, size, minio.PutObjectOptions{})
		return err
	}
	dir := filepath.Dir(o.at(key))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	out, err := os.CreateTemp(dir, ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(out.Name())
	_, err = io.Copy(out, in)
	if err := errors.Join(err, out.Chmod(0o644), out.Sync(), out.Close()); err != nil {
		return err
	}
	return os.Rename(out.Name(), o.at(key))
}

// remove may fail, which only leaves an object behind.
func (o *objects) remove(ctx context.Context, key string) {
	if bucket, name := split(o.at(key)); source.IsRemote(o.root) {
		_ = o.s3.RemoveObject(ctx, bucket, name, minio.RemoveObjectOptions{})
	} else {
		_ = os.Remove(o.at(key))
	}
}
