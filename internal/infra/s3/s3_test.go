//go:build cluster

package s3_test

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/blob/blobtest"
	"github.com/hongyan-sms/hongyan/internal/infra/s3"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

func open(t *testing.T, url string) *s3.Bucket {
	bucket, err := s3.Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, bucket.Close()) })
	return bucket
}

func TestMinIO(t *testing.T) {
	blobtest.Run(t, func(t *testing.T) blob.Store { return open(t, servertest.Shared(t, servertest.MinIO)) })
}

func TestNodesThatStartTogetherMakeTheBucket(t *testing.T) {
	server := servertest.Start(t, servertest.MinIO)
	var nodes errgroup.Group
	for range 4 {
		nodes.Go(func() error {
			_, err := s3.Open(t.Context(), server.URL+"-new?region=us-east-1")
			return err
		})
	}
	require.NoError(t, nodes.Wait())
	bucket := open(t, server.URL+"-new")
	require.NoError(t, bucket.Ping(t.Context()))

	server.Kill()
	require.Error(t, bucket.Ping(t.Context()))
	_, err := bucket.Open(t.Context(), "any")
	require.Error(t, err)
	require.NotErrorIs(t, err, blob.ErrNotFound)
}

func TestAPrefixKeepsInstallationsApart(t *testing.T) {
	ctx, shared := t.Context(), servertest.Shared(t, servertest.MinIO)
	one, other := open(t, shared), open(t, shared+"-other")
	finish := blobtest.StartPut(t, other, "file")
	require.NoError(t, one.DropUnfinished(ctx, time.Now().Add(time.Hour)))
	require.NoError(t, finish())
	listed, err := one.List(ctx, "")
	require.NoError(t, err)
	require.Empty(t, listed)
}

func TestAWrongURLFailsWithoutShowingTheSecret(t *testing.T) {
	shared, err := url.Parse(servertest.Shared(t, servertest.MinIO))
	require.NoError(t, err)
	at := "@" + shared.Host
	for raw, want := range map[string]string{
		"http://" + shared.User.Username() + ":hunter2" + at + "/files": "signature",
		"http://key:hunter2@" + servertest.ReserveAddress(t) + "/files": "refused",
		"s3://key:hunter2" + at + "/files":                              "must start with",
		"http://key:1/hunter2" + at + "/files":                          "percent-encoded",
		"http://key:hunter2" + at:                                       "must look like",
		"http://" + shared.Host + "/files":                              "must look like",
		"http://key:hunter2" + at + "/files?prefix=../up":               "prefix",
		"http://key:hunter2" + at + "/files?addressing=dns":             "path or host",
	} {
		_, err := s3.Open(t.Context(), raw)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestALargeUploadTakesLittleMemory(t *testing.T) {
	const size = 100 << 20
	bucket := open(t, servertest.Shared(t, servertest.MinIO))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	stored, err := bucket.Put(t.Context(), "large", io.LimitReader(rand.Reader, size))
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	require.EqualValues(t, size, stored)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size/4))
	require.NoError(t, bucket.Delete(t.Context(), "large"))
}

func TestAWorkbookIsReadInAFewRequests(t *testing.T) {
	shared, err := url.Parse(servertest.Shared(t, servertest.MinIO))
	require.NoError(t, err)
	var requests atomic.Int64
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: shared.Scheme, Host: shared.Host})
	counter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		forward.ServeHTTP(w, r)
	}))
	defer counter.Close()
	bucket := open(t, strings.Replace(shared.String(), shared.Host, counter.Listener.Addr().String(), 1))

	const rows = 50_000
	var workbook bytes.Buffer
	writer, err := sheet.NewXLSX(&workbook, []string{"name", "note"})
	require.NoError(t, err)
	for range rows {
		require.NoError(t, writer.Write(rand.Text(), rand.Text()))
	}
	require.NoError(t, writer.Close())
	size, err := bucket.Put(t.Context(), "book.xlsx", &workbook)
	require.NoError(t, err)

	requests.Store(0)
	file, err := bucket.Open(t.Context(), "book.xlsx")
	require.NoError(t, err)
	table, err := sheet.Open(file, size, sheet.Options{}, sheet.Landmarks{
		IsHeader: func(cell string) bool { return cell == "name" }, IsKey: func(string) bool { return false },
	})
	require.NoError(t, err)
	for range rows {
		_, err := table.Next()
		require.NoError(t, err)
	}
	t.Logf("%d bytes in %d requests", size, requests.Load())
	require.Less(t, requests.Load(), size/(100<<10))
}

func TestAReadNeverMixesTwoFiles(t *testing.T) {
	ctx, bucket := t.Context(), open(t, servertest.Shared(t, servertest.MinIO))
	_, err := bucket.Put(ctx, "file", strings.NewReader("old"))
	require.NoError(t, err)
	file, err := bucket.Open(ctx, "file")
	require.NoError(t, err)
	_, err = bucket.Put(ctx, "file", strings.NewReader("new"))
	require.NoError(t, err)
	_, err = io.ReadAll(file)
	require.Error(t, err)
}
