package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/espalier/espalier/index/internal/source"
)

// objects is the store, by key, and the sources in object storage, by URL.
type objects struct {
	root    string
	buckets *buckets
}

func newObjects(root string, settings S3) (*objects, error) {
	if strings.Contains(root, "://") && (!source.IsRemote(root) || strings.Contains(root, "@")) {
		return nil, errors.New("the store must be a folder or s3://bucket/prefix, with no credentials in it")
	}
	buckets, err := newBuckets(settings)
	return &objects{root: strings.TrimSuffix(root, "/"), buckets: buckets}, err
}

// An object is a key, or a prefix of keys, with the client that reaches it.
type object struct {
	s3          *minio.Client
	bucket, key string
}

func (o *objects) find(ctx context.Context, location string) (object, error) {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(location, "s3://"), "/")
	client, err := o.buckets.client(ctx, bucket)
	return object{s3: client, bucket: bucket, key: key}, err
}

func (o object) stat(ctx context.Context) (minio.ObjectInfo, error) {
	return o.s3.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{})
}

// List is source.Store's.
func (o *objects) List(ctx context.Context, location string, visit func(within string, size int64, version string)) error {
	top, err := o.find(ctx, location)
	if err != nil {
		return err
	}
	for info := range top.s3.ListObjectsIter(ctx, top.bucket, minio.ListObjectsOptions{Prefix: top.key, Recursive: true}) {
		if isDenied(info.Err) {
			only, err := top.stat(ctx) // one object can be read without the right to list
			if err != nil {
				return fmt.Errorf("%w: check the credentials, and that they allow s3:ListBucket on %s", info.Err, top.bucket)
			}
			visit("", only.Size, only.ETag)
			return nil
		}
		if info.Err != nil {
			return info.Err
		}
		within := strings.TrimPrefix(info.Key, top.key)
		isBelow := top.key == "" || within == "" || within[0] == '/'
		if isBelow && !strings.HasSuffix(info.Key, "/") {
			visit(strings.TrimPrefix(within, "/"), info.Size, info.ETag)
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
	wanted, err := o.find(ctx, location)
	if err != nil {
		return nil, err
	}
	return wanted.s3.GetObject(ctx, wanted.bucket, wanted.key, minio.GetObjectOptions{})
}

func (o *objects) at(key string) string { return o.root + "/" + key }

// has reports a key that can be read. To one who may not list a bucket, S3 says
// "denied" of a key that is not there, so as not to give away which are.
func (o *objects) has(ctx context.Context, key string) (bool, error) {
	if !source.IsRemote(o.root) {
		_, err := os.Stat(o.at(key))
		if errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		return err == nil, err
	}
	wanted, err := o.find(ctx, o.at(key))
	if err != nil {
		return false, err
	}
	_, err = wanted.stat(ctx)
	if isDenied(err) || minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return false, nil
	}
	return err == nil, err
}

// hasSegment tells a segment that was not made from one that may not be read, by
// whether its plan, which is known to be there, may be.
func (o *objects) hasSegment(ctx context.Context, segment, plan string) (bool, error) {
	made, err := o.has(ctx, segment)
	if made || err != nil {
		return made, err
	}
	readable, err := o.has(ctx, plan)
	if err == nil && !readable && source.IsRemote(o.root) {
		err = fmt.Errorf("cannot read %s: check the credentials, and that they allow s3:GetObject on the store", o.at(plan))
	}
	return false, err
}

// put stores an object whole or not at all, even if two workers write it at once.
func (o *objects) put(ctx context.Context, key string, in io.Reader, size int64) error {
	if source.IsRemote(o.root) {
		to, err := o.find(ctx, o.at(key))
		if err != nil {
			return err
		}
		_, err = to.s3.PutObject(ctx, to.bucket, to.key, in, size, minio.PutObjectOptions{})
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
	if !source.IsRemote(o.root) {
		_ = os.Remove(o.at(key))
		return
	}
	if old, err := o.find(ctx, o.at(key)); err == nil {
		_ = old.s3.RemoveObject(ctx, old.bucket, old.key, minio.RemoveObjectOptions{})
	}
}
