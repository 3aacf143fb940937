package imports

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// One transaction takes about this much, so that other writers wait only milliseconds.
const (
	batchRows  = 2000
	batchBytes = 1 << 20
)

// batch is all the rows of a range of phones.
type batch struct {
	first, last          phone.Number
	customers            []customer
	duplicates, rejected int
	rows, bytes          int
	// hasOptOut is set if any row is against marketing, and unstored has the wishes of those that are rejected.
	hasOptOut                  bool
	rejectedWishes             map[phone.Number]roster.Wishes
	storedEvent, rejectedEvent ident.ID
}

type refusals = map[phone.Number]*problem.Problem

// storeRows goes through the rows that an earlier worker stored too, because their rejects were lost with it.
func (r *run) storeRows(ctx context.Context) error {
	var b batch
	storedUpTo := r.progress.StoredUpTo
	err := r.rows.Each(func(packed []byte) error {
		found := unpack(packed)
		full, resumesHere := b.rows >= batchRows || b.bytes >= batchBytes, b.last <= storedUpTo && found.phone > storedUpTo
		if found.phone != b.last && (full || resumesHere) {
			if err := r.flush(ctx, &b); err != nil {
				return err
			}
		}
		if b.rows == 0 {
			b.first = found.phone
		}
		b.last, b.rows, b.bytes = found.phone, b.rows+1, b.bytes+len(packed)
		next, fault := r.parseCustomer(found)
		b.hasOptOut = b.hasOptOut || next.Wishes.Against()
		switch last := len(b.customers) - 1; {
		case fault != nil:
			b.rejected++
			b.keepOptOut(next)
			return r.rejects.Add(found.Row, fault)
		case last >= 0 && b.customers[last].Phone == next.Phone:
			b.duplicates++
			b.customers[last].overlay(next)
		default:
			b.customers = append(b.customers, next)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.flush(ctx, &b)
}

// flush stores a batch unless that has been done, and empties it.
func (r *run) flush(ctx context.Context, b *batch) (err error) {
	var refused refusals
	switch {
	case b.rows == 0:
	case b.last <= r.progress.StoredUpTo:
		refused, err = r.claim.Refusals(ctx, r.db, b.first, b.last)
	default:
		err = r.commit(ctx, func(tx *db.Tx, progress *store.ImportProgress) (err error) {
			write := r.upsert
			if r.job.Options.DryRun {
				write = r.countNew
			}
			var created int
			created, refused, err = write(ctx, tx, b)
			progress.Created += created
			progress.Updated += len(b.customers) - created - len(refused)
			progress.Duplicates += b.duplicates
			progress.Rejected += b.rejected + len(refused)
			progress.StoredUpTo = b.last
			return err
		})
		if err == nil {
			err = r.syncConsent(ctx, b)
		}
	}
	for _, c := range b.customers {
		if reason := refused[c.Phone]; reason != nil && err == nil {
			err = r.rejects.Add(c.source, reason)
		}
	}
	*b = batch{customers: b.customers[:0]}
	return err
}

func (r *run) upsert(ctx context.Context, tx *db.Tx, b *batch) (created int, refused refusals, err error) {
	options := r.job.Options
	rows := make([]directory.Row, len(b.customers))
	for i, c := range b.customers {
		rows[i] = c.Row
	}
	outcome, err := r.directory.Upsert(ctx, tx, r.job.Merchant,
		directory.Batch{Attributes: r.attributes, Rows: rows, FillBlanks: options.FillBlanks, Consent: options.Consent})
	if err != nil {
		return 0, nil, err
	}
	refused, b.storedEvent = refusals{}, outcome.Event
	for i, reason := range outcome.Refused {
		refused[b.customers[i].Phone] = reason
		b.keepOptOut(b.customers[i])
	}
	if b.rejectedEvent, err = r.directory.Refuse(ctx, tx, r.job.Merchant, b.rejectedWishes); err != nil {
		return 0, nil, err
	}
	return outcome.Created, refused, r.claim.AddRefusals(ctx, tx, refused)
}

// countNew counts the customers that upsert would create.
func (r *run) countNew(ctx context.Context, tx *db.Tx, b *batch) (created int, _ refusals, err error) {
	numbers := make([]phone.Number, len(b.customers))
	for i, c := range b.customers {
		numbers[i] = c.Phone
	}
	created = len(numbers)
	known := func(int, *store.Customer) { created-- }
	if err = store.CustomersByPhone(ctx, tx, r.job.Merchant, numbers, store.WithID, known); err == nil {
		err = store.ArchivedByPhone(ctx, tx, r.job.Merchant, numbers, store.WithID, known)
	}
	return created, nil, err
}
