package fleet

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// buckets has a client for each bucket's own region. A client that is given a region
// never looks for another, and AWS_REGION is mostly just where the machine is.
type buckets struct {
	host    string
	options minio.Options
	// first has the region that was configured, which is the one to ask: an S3 in a
	// private network or in another partition cannot be found from the default.
	first *minio.Client
	found sync.Map // from a bucket's name to its *minio.Client
}

func newBuckets(settings S3) (*buckets, error) {
	endpoint, err := url.Parse(cmp.Or(settings.Endpoint, "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("the S3 endpoint must be a URL, such as https://storage.example:9000")
	}
	b := &buckets{host: endpoint.Host}
	b.options.Creds = credentials.NewChainCredentials(providers(settings))
	b.options.Secure = endpoint.Scheme == "https"
	b.first, err = b.clientIn(settings.Region)
	return b, err
}

func (b *buckets) clientIn(region string) (*minio.Client, error) {
	options := b.options
	options.Region = region
	return minio.New(b.host, &options)
}

// client returns the client for a bucket. S3 names a bucket's region in its answer
// to HEAD even when that is a refusal, so asking needs no permission.
func (b *buckets) client(ctx context.Context, bucket string) (*minio.Client, error) {
	if known, found := b.found.Load(bucket); found {
		return known.(*minio.Client), nil
	}
	_, err := b.first.BucketExists(ctx, bucket)
	answer := minio.ToErrorResponse(err)
	isUnanswered := err != nil && answer.StatusCode == 0
	if isUnanswered || answer.StatusCode >= http.StatusInternalServerError && answer.StatusCode != http.StatusNotImplemented {
		return nil, err
	}
	client := b.first
	if answer.Region != "" {
		if client, err = b.clientIn(answer.Region); err != nil {
			return nil, err
		}
	}
	b.found.Store(bucket, client)
	return client, nil
}

func isDenied(err error) bool { return minio.ToErrorResponse(err).StatusCode == http.StatusForbidden }

// providers lists where credentials are looked for, in order. A role serves at any
// endpoint, as Amazon's own private, regional and FIPS ones must be named.
func providers(settings S3) []credentials.Provider {
	chain := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	if !settings.NoRole {
		chain = append(chain, &role{Provider: &credentials.IAM{}})
	}
	return chain
}

// rolePause is how long a machine that seems to have no role is not asked again.
const rolePause = time.Minute

// A role is the machine's credentials. With none, the chain is tried anew for every
// request, and each read of a public bucket would wait for a service that is not there.
// The chain's owner makes one call at a time.
type role struct {
	credentials.Provider
	hasWorked bool
	nextTry   time.Time
}

// RetrieveWithCredContext is credentials.Provider's.
func (r *role) RetrieveWithCredContext(cc *credentials.CredContext) (credentials.Value, error) {
	if !r.hasWorked && time.Now().Before(r.nextTry) {
		return credentials.Value{}, errors.New("this machine has no role")
	}
	value, err := r.Provider.RetrieveWithCredContext(cc)
	r.hasWorked = r.hasWorked || err == nil
	r.nextTry = time.Now().Add(rolePause)
	return value, err
}
