// Package s3 keeps files in a bucket. It uses only the calls that every S3 service has, so it suits MinIO, OSS and COS.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/hongyan-sms/hongyan/internal/infra/address"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
)

const (
	maxTries = 3
	// Neither a part nor a block takes this long, unless the server has stalled.
	transferTimeout = 2 * time.Minute
)

var addressings = map[string]minio.BucketLookupType{"": minio.BucketLookupAuto, "path": minio.BucketLookupPath, "host": minio.BucketLookupDNS}

// Bucket is the files below one prefix of a bucket.
type Bucket struct {
	api          minio.Core
	transport    *http.Transport
	name, prefix string
	region       string
}

// Open is like Connect, but also creates the bucket if it is missing.
func Open(ctx context.Context, raw string) (*Bucket, error) {
	b, err := Connect(raw)
	if err != nil {
		return nil, err
	}
	if err := b.makeIfMissing(ctx); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Connect reads https://key:secret@host/bucket?region=&prefix=hongyan&addressing=, and asks the server nothing yet.
func Connect(raw string) (*Bucket, error) {
	urls, err := address.Split(raw, "https", "http")
	if err != nil {
		return nil, err
	}
	at := urls[0]
	options, err := address.Options(at, "region", "prefix", "addressing")
	if err != nil {
		return nil, err
	}
	secret, _ := at.User.Password()
	b := &Bucket{name: strings.Trim(at.Path, "/"), prefix: cmp.Or(strings.Trim(options.Get("prefix"), "/"), "hongyan"), region: options.Get("region")}
	lookup, known := addressings[options.Get("addressing")]
	switch {
	case len(urls) > 1 || at.User.Username() == "" || secret == "" || b.name == "":
		return nil, errors.New("the URL must look like https://key:secret@host/bucket, with one host")
	case !known:
		return nil, errors.New("addressing must be path or host")
	case blob.CheckKey(b.prefix) != nil:
		return nil, errors.New("the prefix must be a plain path, such as hongyan/staging")
	}
	b.transport, err = minio.DefaultTransport(at.Scheme == "https")
	if err != nil {
		return nil, err
	}
	if options.Has(address.CA) {
		b.transport.TLSClientConfig, err = address.TLS(options, at.Scheme == "https")
		if err != nil {
			return nil, err
		}
	}
	b.api.Client, err = minio.New(at.Host, &minio.Options{
		Creds: credentials.NewStaticV4(at.User.Username(), secret, ""), Secure: at.Scheme == "https", Transport: b.transport,
		Region: b.region, BucketLookup: lookup, MaxRetries: maxTries,
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Bucket) makeIfMissing(ctx context.Context) error {
	if exists, err := b.api.BucketExists(ctx, b.name); exists || err != nil {
		return err
	}
	if err := b.api.MakeBucket(ctx, b.name, minio.MakeBucketOptions{Region: b.region}); err != nil && b.Ping(ctx) != nil { // Another node may have made it.
		return fmt.Errorf("make the bucket: %w", err)
	}
	return nil
}

// Ping reports whether the bucket is there.
func (b *Bucket) Ping(ctx context.Context) error {
	exists, err := b.api.BucketExists(ctx, b.name)
	if err == nil && !exists {
		return errors.New("the bucket does not exist")
	}
	return err
}

// Close releases the connections.
func (b *Bucket) Close() error {
	b.transport.CloseIdleConnections()
	return nil
}

// String names the bucket and prefix, without the secret.
func (b *Bucket) String() string { return path.Join(b.api.EndpointURL().Host, b.name, b.prefix) }

func (b *Bucket) object(key string) string { return path.Join(b.prefix, key) }

// Delete implements blob.Store.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	if err := blob.CheckKey(key); err != nil {
		return err
	}
	return b.api.RemoveObject(ctx, b.name, b.object(key), minio.RemoveObjectOptions{})
}

// List implements blob.Store.
func (b *Bucket) List(ctx context.Context, prefix string) (found []blob.Info, _ error) {
	for object := range b.api.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.object(prefix) + "/", Recursive: true}) {
		if object.Err != nil {
			return nil, object.Err
		}
		if !strings.HasSuffix(object.Key, "/") { // The vendors' consoles store a folder as an empty object.
			found = append(found, blob.Info{Key: strings.TrimPrefix(object.Key, b.prefix+"/"), Size: object.Size, Modified: object.LastModified})
		}
	}
	return found, ctx.Err() // A list that is interrupted just ends.
}
