package imports

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// invoices has the numbers from one up to another, such as N0007.
func invoices(from, to int) string {
	var file strings.Builder
	file.WriteString(plain)
	for n := from; n < to; n++ {
		fmt.Fprintf(&file, "N%04d,Acme,10,2024-05-01\n", n)
	}
	return file.String()
}

func TestWhatASnapshotLacksIsClosedUntilItComesBack(t *testing.T) {
	s := newFixture(t)
	s.load(invoices(0, 10))
	s.load(invoices(0, 10), "book=other")
	s.load("number,customer,amount,invoice_date,due_date\nLATER,Acme,1,2024-05-20,2024-06-20\n")
	require.Equal(t, "8 updated, 2 closed", s.load(invoices(2, 10), "mode=snapshot", "as_of=2024-05-14"))
	require.Equal(t, []string{"10.00 10.00", "0.00 10.00"}, []string{s.open("2024-05-13", "N0001", "N0002"), s.open("2024-05-14", "N0001", "N0002")})
	require.True(t, s.stored("N0001")[0].Vanished)
	require.Equal(t, "8 updated", s.load(invoices(2, 10), "mode=snapshot", "as_of=2024-05-15"))

	require.Equal(t, "9 updated, 1 closed", s.load(invoices(1, 10), "mode=snapshot"))
	require.Equal(t, "0.00 0.00 10.00", s.open("2024-06-01", "LATER", "N0000", "N0001"))
	require.False(t, s.stored("N0001")[0].Vanished)
	require.Equal(t, "10 updated", s.load(invoices(0, 10), "mode=snapshot", "book=other"))
}

func TestAnUnsafeSnapshotChangesNothingUnlessConfirmed(t *testing.T) {
	s := newFixture(t)
	s.load(invoices(0, 10), "mode=snapshot", "as_of=2024-05-14")
	numbers := []string{"N0000", "N0001", "N0009", "NEW"}
	before := s.stored(numbers...)
	const fresh, bad = "NEW,Bolt,1,2024-05-01\n", "N0000,Acme,ten,2024-05-01\n"
	require.Contains(t, s.refusal("snapshot_closes_many", invoices(3, 10)+fresh, "mode=snapshot"), "3 of the book's 10")
	require.Contains(t, s.refusal("snapshot_closes_many", plain, "mode=snapshot"), "10 of the book's 10")
	require.Contains(t, s.refusal("snapshot_outdated", invoices(0, 10)+fresh, "mode=snapshot", "as_of=2024-05-13"), "2024-05-14")
	refused := s.try(invoices(1, 10)+fresh+bad, "mode=snapshot")
	require.ErrorIs(t, refused.Failure, errHasRejects)
	require.Equal(t, []string{"12 invalid_amount amount"}, s.rejected(refused))

	rehearsed := s.try(invoices(4, 10)+fresh+bad, "mode=snapshot", "dry_run").Progress
	require.Equal(t, []string{"N0001", "N0002", "N0003"}, rehearsed.ClosedNumbers)
	require.ErrorIs(t, rehearsed.Unsafe, errHasRejects)
	require.Equal(t, before, s.stored(numbers...))

	require.Equal(t, counted(rehearsed), s.load(invoices(4, 10)+fresh+bad, "mode=snapshot", "confirm"))
	require.Equal(t, "10.00 0.00 10.00 1.00", s.open("2024-06-01", numbers...), "a rejected row is not a missing one")
}

// fullDisk cannot store the rejects, which come after the rows and before the closing.
type fullDisk struct{ blob.Store }

var errDisk = errors.New("the disk is full")

func (fullDisk) Put(context.Context, string, io.Reader) (int64, error) { return 0, errDisk }

func TestASnapshotThatIsTakenOverEndsAsIfNothingHadHappened(t *testing.T) {
	s, ctx := newFixture(t), t.Context()
	importingNow := func() bool {
		writing, err := store.Importing(ctx, s.db, s.shop.ID)
		require.NoError(t, err)
		return writing
	}
	s.load(invoices(0, 100))
	const rows = batchRows + 500
	s.start(invoices(5, rows)+"A,Acme,ten,2024-05-01\nZ,Acme,1,\n", "mode=snapshot", "confirm")
	stalled := s.take(0)
	require.False(t, importingNow())

	// It gets as far as its first transaction.
	content, err := stalled.claim.OpenUpload(ctx)
	require.NoError(t, err)
	defer content.Close()
	f, err := stalled.read(ctx, content, importing.NewSorter())
	require.NoError(t, err)
	all, left := f.rows, 50
	f.rows, stalled.rejects, stalled.progress.Newest = importing.NewSorter(), importing.NewRejects(), s.stored("N0099")[0].ID
	require.NoError(t, all.Each(func(packed []byte) error {
		if left--; left < 0 {
			return nil
		}
		return f.rows.Add("", packed)
	}))
	_, err = stalled.store(ctx, f)
	require.NoError(t, err)
	require.True(t, importingNow())

	_, err = s.books.Add(ctx, s.shop, books.NewReceivable{Number: "MEANWHILE", Customer: "Acme", Amount: "1", DueDate: "2024-05-01"})
	require.NoError(t, err)
	waiting := s.start(invoices(0, 1))
	_, err = s.pipeline.Claim(ctx, sheet.MaxFileBytes, stalled.job.CreatedAt)
	require.ErrorIs(t, err, db.ErrNoRows, "the lease holds, and so does the merchant's turn")
	require.ErrorIs(t, s.db.Write(ctx, func(tx *db.Tx) error {
		_, err := store.Imports.Acquire(ctx, tx, waiting.Merchant, waiting.ID, time.Now(), 0)
		return err
	}), lease.ErrUnavailable)

	second := s.take(importing.LeaseTTL)
	require.ErrorIs(t, stalled.Run(ctx), lease.ErrLost)
	sound := s.pipeline.Files.Store
	s.pipeline.Files.Store = fullDisk{sound}
	require.ErrorIs(t, s.pipeline.Work(ctx, second.claim), errDisk)
	require.Equal(t, "10.00", s.open("2024-06-01", "N0000"), "closing comes last")

	s.pipeline.Files.Store = sound
	job := s.finish(s.take(time.Hour))
	require.Equal(t, fmt.Sprint(rows-100, " created, 95 updated, 2 rejected, 5 closed"), counted(job.Progress))
	require.Equal(t, []string{fmt.Sprint(rows-3, " invalid_amount amount"), fmt.Sprint(rows-2, " due_date_missing due_date")}, s.rejected(job))
	require.Equal(t, "1.00 0.00 10.00", s.open("2024-06-01", "MEANWHILE", "N0004", "N0005"))
	require.False(t, importingNow())
	require.Equal(t, waiting.ID, s.take(0).job.ID)
}

func TestWhatAnUnfinishedImportStoredIsFoundByNumber(t *testing.T) {
	s := newFixture(t)
	s.start(invoices(0, 1) + "A,Acme,ten,2024-05-01\n")
	s.pipeline.Files.Store = fullDisk{s.pipeline.Files.Store}
	require.ErrorIs(t, s.pipeline.Work(t.Context(), s.take(0).claim), errDisk)
	found, err := s.books.List(t.Context(), s.shop, books.Filter{Number: "N0000"}, page.Request{Limit: 10})
	require.NoError(t, err)
	require.Len(t, found.Items, 1)
}

func TestACancelledImportStoresNoMoreAndGivesUpItsTurn(t *testing.T) {
	s := newFixture(t)
	first, next := s.start(invoices(0, 1)), s.start(invoices(1, 2))
	working := s.take(0)
	cancelled, err := s.Importer(Receivables).Cancel(t.Context(), s.shop.ID, first.ID)
	require.NoError(t, err)
	require.Equal(t, importing.Cancelled, cancelled.State)
	require.ErrorIs(t, s.pipeline.Work(t.Context(), working.claim), lease.ErrLost)
	require.Equal(t, next.ID, s.finish(s.take(0)).ID)
	require.Len(t, s.stored("N0000", "N0001"), 1)
	files, err := s.pipeline.Files.List(t.Context(), "")
	require.NoError(t, err)
	require.Empty(t, files)
}
