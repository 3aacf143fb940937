package asset

import (
	"context"
	"errors"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

const merchant ident.Merchant = 7

var errDisk = errors.New("the disk fails")

// fixture is the service with a clock that a test sets, in which every holder exists.
type fixture struct {
	*Service
	t      *testing.T
	now    time.Time
	broken bool
}

type failingFiles struct {
	blob.Store
	broken *bool
}

func (f failingFiles) Delete(ctx context.Context, key string) error {
	if *f.broken {
		return errDisk
	}
	return f.Store.Delete(ctx, key)
}

func setUp(t *testing.T) *fixture {
	files, err := blob.OpenFolder(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, files.Close()) })
	f := &fixture{t: t, now: time.Now()}
	f.Service = New(Deps{
		DB: dbtest.Open(t, store.Schema), Files: failingFiles{files, &f.broken}, Clock: func() time.Time { return f.now },
		CheckGrant: func(context.Context, access.Grant) (bool, error) { return true, nil },
		Links:      token.NewSigner([]byte("secret"), "test"), Customers: func(context.Context, ident.Merchant, ident.ID) error { return nil },
	})
	return f
}

func (f *fixture) add(content string) Asset {
	added, err := f.Add(f.t.Context(), merchant, "a", "me", strings.NewReader(content))
	require.NoError(f.t, err)
	return added
}

func (f *fixture) files() int {
	files, err := f.deps.Files.List(f.t.Context(), folder)
	require.NoError(f.t, err)
	return len(files)
}

func (f *fixture) listed(holders ...Holder) []ident.ID {
	found, err := f.List(f.t.Context(), merchant, holders, page.Request{})
	require.NoError(f.t, err)
	return xslices.Map(found.Items, func(a Asset) ident.ID { return a.ID })
}

func TestALinkEndsAndAPreviewsStaysTheSameForAWhile(t *testing.T) {
	f := setUp(t)
	f.now = f.now.Truncate(previewPeriod)
	added := f.add("%PDF-1.7")
	by := access.Grant{Merchant: merchant}
	preview := f.PreviewPath(by, added.ID)
	link, err := f.Link(t.Context(), by, added.ID, time.Minute)
	require.NoError(t, err)
	works := func(link string) bool {
		opened, err := f.Open(t.Context(), path.Base(link))
		if err != nil {
			require.ErrorIs(t, err, errLink)
		}
		return err == nil && opened.Close() == nil
	}
	require.True(t, works(link.Path))
	f.now = f.now.Add(previewPeriod - time.Second)
	require.False(t, works(link.Path))
	require.Equal(t, preview, f.PreviewPath(by, added.ID))
	f.now = f.now.Add(previewPeriod)
	require.True(t, works(preview))
	f.now = f.now.Add(time.Minute)
	require.False(t, works(preview))
}

func TestWhatPassesTheQuotaLeavesNoFile(t *testing.T) {
	f := setUp(t)
	f.quota = store.Usage{Assets: 2, Bytes: 10}
	f.add("12345678")
	_, err := f.Add(t.Context(), merchant, "a", "me", strings.NewReader("123"))
	require.ErrorIs(t, err, errFull)
	f.add("1")
	_, err = f.Add(t.Context(), merchant, "a", "me", strings.NewReader("1"))
	require.ErrorIs(t, err, errFull)
	_, err = f.Add(t.Context(), merchant+1, "a", "me", strings.NewReader(strings.Repeat("a", MaxBytes+1)))
	require.ErrorIs(t, err, ErrTooLarge)
	require.Equal(t, 2, f.files())
}

func TestAnErasureIsConfirmedOnlyOnceTheFilesAreGone(t *testing.T) {
	f, customer := setUp(t), Holder{Customer, ident.New()}
	_, err := f.AddFor(t.Context(), merchant, customer.ID, "a", "me", strings.NewReader("a contract"))
	require.NoError(t, err)
	f.broken = true
	for range 2 {
		require.ErrorIs(t, f.ForgetCustomer(t.Context(), merchant, customer.ID), errDisk)
	}
	f.broken = false
	require.NoError(t, f.ForgetCustomer(t.Context(), merchant, customer.ID))
	_, err = f.AddFor(t.Context(), merchant, customer.ID, "a", "me", strings.NewReader("another, too late"))
	require.ErrorIs(t, err, errOwnerErased)
	require.Zero(t, f.files())

	_, err = f.Attach(t.Context(), merchant, customer, f.add("one that was on its way").ID)
	require.NoError(t, err)
	require.Empty(t, f.listed(customer))
}

func TestFilesAndRowsThatLackTheOtherAreRemoved(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	whole, withoutFile := f.add("whole"), f.add("hollow")
	require.NoError(t, f.deps.Files.Delete(ctx, fileKey(merchant, withoutFile.ID)))
	_, err := f.deps.Files.Put(ctx, fileKey(merchant, ident.New()), strings.NewReader("orphan"))
	require.NoError(t, err)

	require.NoError(t, f.deleteOrphans(ctx))
	require.Equal(t, 2, f.files(), "its row may be about to commit")
	f.now = f.now.Add(2 * orphanedAfter)
	require.NoError(t, f.deleteOrphans(ctx))
	require.NoError(t, f.DeleteWithoutFiles(ctx))
	require.Equal(t, 1, f.files())
	require.Equal(t, []ident.ID{whole.ID}, f.listed())
}
