package imports

import (
	"context"
	"fmt"
	"io"

	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// One transaction takes about this much, so that other writers hardly wait.
const (
	batchRows  = 2000
	batchBytes = 1 << 20
)

func (r *run) importReceivables(ctx context.Context, content io.ReaderAt) error {
	rows := importing.NewSorter()
	defer rows.Close()
	f, err := r.read(ctx, content, rows)
	if err != nil {
		return err
	}
	o := r.job.Options
	if !r.job.Writing {
		r.progress = f.counts
		if o.Snapshot {
			if r.progress.Newest, err = store.NewestReceivable(ctx, r.db, r.job.Merchant); err != nil {
				return fmt.Errorf("find newest receivable: %w", err)
			}
		}
		if r.needsSimulation(f) {
			if err := r.simulate(ctx, f); err != nil {
				return err
			}
			if o.DryRun {
				return nil
			}
		}
	}
	present, err := r.store(ctx, f)
	if err != nil {
		return err
	}
	if err := r.claim.SaveRejects(ctx, r.rejects, r.progress.Rejected); err != nil {
		return fmt.Errorf("save rejects: %w", err)
	}
	if o.Snapshot {
		if err := r.closeAbsent(ctx, present); err != nil {
			return fmt.Errorf("close absent receivables: %w", err)
		}
	}
	return r.write(ctx, func(t writeTx) error {
		if p := t.progress; p.Created+p.Updated+p.NotOwed+p.Closed == 0 && (p.Rejected > 0 || !o.Snapshot) {
			return nil // Nothing was imported, so the book is no fresher.
		}
		return store.AdvanceBookDate(ctx, t.tx, r.job.Merchant, r.job.Book, o.Date())
	})
}

// outcome is what a pass over a file has found, beside the counts.
type outcome struct {
	rejects *importing.Rejects
	// first is the rejected row with the lowest line.
	first sheet.Row
	// present lists the receivables that a snapshot names.
	present []ident.ID
}

func (o *outcome) add(p *plan) error {
	if p.job.Options.Snapshot {
		o.present = append(o.present, p.present...)
	}
	for _, e := range p.rejected {
		for _, row := range e.rows {
			row.Fault = e.fault
			if o.first.Fault == nil || row.Line < o.first.Line {
				o.first = row
			}
			if err := o.rejects.Add(row, row.Fault); err != nil {
				return err
			}
		}
	}
	return nil
}

// store saves the rows in batches, and returns the receivables that a snapshot names. After a crash it also plans,
// without saving, the rows that are already stored, to recover their rejects and IDs.
func (r *run) store(ctx context.Context, f *file) (present []ident.ID, err error) {
	found, resumeAt := outcome{rejects: r.rejects}, r.progress.RowsStored
	err = r.eachBatch(f, resumeAt, func(b batch, end int) (err error) {
		var p *plan
		if end <= resumeAt {
			p, err = r.plan(ctx, r.db, f, b)
		} else {
			err = r.write(ctx, func(t writeTx) (err error) {
				if p, err = r.plan(ctx, t.tx, f, b); err != nil {
					return err
				}
				p.addTo(t.progress)
				t.progress.RowsStored = end
				return p.save(ctx, t)
			})
		}
		if err != nil {
			return err
		}
		r.toSave.rejects.record(p)
		return found.add(p)
	})
	return found.present, err
}

// eachBatch visits the rows in batches that never split a number, each with the count of rows so far. A batch also ends
// after breakAt rows, which is where a resumed job continues.
func (r *run) eachBatch(f *file, breakAt int, visit func(b batch, end int) error) error {
	var b batch
	var seen, rows, size int
	flush := func() error {
		if rows == 0 {
			return nil
		}
		for i := range b {
			b[i] = combineEntries(b[i], f.countInvoiceOnce(b[i], r.job.Options.SumLines))
		}
		full := b
		b, rows, size = nil, 0, 0
		return visit(full, seen)
	}
	err := f.rows.Each(func(packed []byte) error {
		e := f.entryOf(packed)
		if len(b) == 0 || b[len(b)-1][0].number != e.number || checkNumber(e.number) != nil {
			if rows >= batchRows || size >= batchBytes || seen == breakAt {
				if err := flush(); err != nil {
					return err
				}
			}
			b = append(b, nil)
		}
		b[len(b)-1] = append(b[len(b)-1], e)
		seen++
		rows++
		size += len(packed)
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}
