package imports

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// maxClosedOneIn limits an unconfirmed snapshot to closing one in this many of a book's open receivables.
const maxClosedOneIn = 5

var (
	errClosesMany = problem.Define(problem.Conflict, "snapshot_closes_many",
		"this snapshot would close %d of the book's %d open receivables, which is over a fifth; go ahead only if the file is whole",
		"此快照将关闭 %d 笔应收款（账套共有 %d 笔未结），超过五分之一；请确认文件完整后再导入")
	errHasRejects = problem.Define(problem.Conflict, "snapshot_has_rejects",
		"%d of this snapshot's rows are rejected, first line %d (%s), so it is not the whole list; mend them, or import it all the same",
		"此快照有 %d 行被拒绝，首先是第 %d 行（%s），因此并不完整；请修正后重试，或选择仍然导入")
	errOutdated = problem.Define(problem.Conflict, "snapshot_outdated",
		"this snapshot is of %s, and the book has had a file of %s; go ahead only to go back to that day",
		"此快照的日期为 %s，而账套已导入过 %s 的文件；仅在确需回退时导入")
)

// checkSnapshot counts what a snapshot would close, and returns every reason why it needs confirming.
func (r *run) checkSnapshot(ctx context.Context, counts *store.ImportProgress, found outcome) (unsafe []*problem.Problem, err error) {
	open, err := r.eachAbsent(ctx, found.present, func(absent []store.BookCursor) error {
		for _, listed := range absent {
			countClosed(counts, listed.Number)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if counts.Rejected > 0 {
		unsafe = append(unsafe, errHasRejects.New(counts.Rejected, found.first.Line, found.first.Fault.Located()))
	}
	if counts.Closed*maxClosedOneIn > open {
		unsafe = append(unsafe, errClosesMany.New(counts.Closed, open))
	}
	latest, err := store.LatestImportDate(ctx, r.db, r.job.Merchant, r.job.Book)
	if date := r.job.Options.Date(); date < latest {
		unsafe = append(unsafe, errOutdated.New(date, latest))
	}
	return unsafe, err
}

func countClosed(counts *store.ImportProgress, number string) {
	counts.Closed++
	if len(counts.ClosedNumbers) < maxExamples {
		counts.ClosedNumbers = append(slices.Clip(counts.ClosedNumbers), number)
	}
}

// eachAbsent visits, some at a time, what is open in the book and not present, and returns how many are open. What was
// invoiced after the snapshot's date, or added while it was being stored, cannot be missing from it.
func (r *run) eachAbsent(ctx context.Context, present []ident.ID, visit func([]store.BookCursor) error) (open int, err error) {
	slices.Sort(present)
	for last := (store.BookCursor{}); ; {
		listed, err := store.UnsettledAfter(ctx, r.db, r.job.Merchant, r.job.Book, r.job.Options.Date(), last, batchRows)
		if err != nil || len(listed) == 0 {
			return open, err
		}
		open += len(listed)
		last = listed[len(listed)-1]
		absent := slices.DeleteFunc(listed, func(l store.BookCursor) bool {
			_, found := slices.BinarySearch(present, l.ID)
			return found || l.ID > r.progress.Newest
		})
		if len(absent) > 0 {
			if err := visit(absent); err != nil {
				return open, err
			}
		}
	}
}

func (r *run) closeAbsent(ctx context.Context, present []ident.ID) error {
	_, err := r.eachAbsent(ctx, present, func(absent []store.BookCursor) error {
		return r.write(ctx, func(t writeTx) error {
			gone, err := store.UnsettledAmong(ctx, t.tx, r.job.Merchant, xslices.Map(absent, func(l store.BookCursor) ident.ID { return l.ID }))
			if err != nil {
				return err
			}
			payments, err := paymentsOf(ctx, t.tx, r.job.Merchant, gone)
			if err != nil {
				return err
			}
			for i := range gone {
				gone[i].ClosedOn, gone[i].Vanished = r.job.Options.Date(), true
				gone[i].Revision = t.revision
				gone[i].Settle(payments[gone[i].ID])
				countClosed(t.progress, gone[i].Number)
			}
			return store.SaveReceivables(ctx, t.tx, r.job.Merchant, gone...)
		})
	})
	return err
}
