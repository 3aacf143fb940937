package imports

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// These limit one transaction, so that other writers wait only milliseconds.
const (
	batchRows  = 2000
	batchBytes = 1 << 20
)

// batch holds all the rows of a range of phones.
type batch struct {
	first, last          phone.Number
	customers            []customer
	duplicates, rejected int
	rows, bytes          int
	// hasOptOut is set if any row refuses marketing. rejectedWishes has those refusals that are in rejected rows.
	hasOptOut           bool
	rejectedPreferences map[phone.Number]roster.Preferences
	// These outbox events carry the consents of the stored rows and of the rejected ones to the delivery service.
	storedEvent, rejectedEvent ident.ID
}

// storeRows stores the sorted rows in batches. It also parses the rows that an earlier worker stored, because that worker's
// rejects were lost with it.
func (r *run) storeRows(ctx context.Context) error {
	var b batch
	storedUpTo := r.progress.StoredUpTo
	err := r.rows.Each(func(packed []byte) error {
		found := unpack(packed)
		full := b.rows >= batchRows || b.bytes >= batchBytes
		resumesHere := b.last <= storedUpTo && found.phone > storedUpTo
		if found.phone != b.last && (full || resumesHere) {
			if err := r.flush(ctx, &b); err != nil {
				return err
			}
		}
		if b.rows == 0 {
			b.first = found.phone
		}
		b.last = found.phone
		b.rows++
		b.bytes += len(packed)
		next, fault := r.parseCustomer(found)
		b.hasOptOut = b.hasOptOut || next.Preferences.Against()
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

// flush stores a batch, adds the customers that could not be stored to the rejects, and empties the batch.
func (r *run) flush(ctx context.Context, b *batch) error {
	if b.rows == 0 {
		return nil
	}
	refused, err := r.storeBatch(ctx, b)
	if err != nil {
		return err
	}
	for _, c := range b.customers {
		if reason := refused[c.Phone]; reason != nil {
			if err := r.rejects.Add(c.source, reason); err != nil {
				return err
			}
		}
	}
	*b = batch{customers: b.customers[:0]}
	return nil
}

// storeBatch commits a batch, unless an earlier worker has. Either way it returns the customers that could not be stored.
func (r *run) storeBatch(ctx context.Context, b *batch) (store.ImportRefusals, error) {
	if b.last <= r.progress.StoredUpTo {
		return store.ImportRefusalsBetween(ctx, r.db, r.job.Merchant, r.job.ID, b.first, b.last)
	}
	var refused store.ImportRefusals
	err := importing.Commit(ctx, r.claim, &r.progress, func(tx *db.Tx, progress *store.ImportProgress) (err error) {
		var created int
		if r.job.Options.DryRun {
			created, err = r.countNew(ctx, tx, b)
		} else {
			created, refused, err = r.upsert(ctx, tx, b)
		}
		if err != nil {
			return err
		}
		progress.Created += created
		progress.Updated += len(b.customers) - created - len(refused)
		progress.Duplicates += b.duplicates
		progress.Rejected += b.rejected + len(refused)
		progress.StoredUpTo = b.last
		return nil
	})
	if err != nil {
		return nil, err
	}
	return refused, r.syncConsent(ctx, b)
}

func (r *run) upsert(ctx context.Context, tx *db.Tx, b *batch) (created int, refused store.ImportRefusals, err error) {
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
	b.storedEvent = outcome.Event
	refused = store.ImportRefusals{}
	for i, reason := range outcome.Refused {
		refused[b.customers[i].Phone] = reason
		b.keepOptOut(b.customers[i])
	}
	b.rejectedEvent, err = r.directory.RecordRefusals(ctx, tx, r.job.Merchant, b.rejectedPreferences)
	if err != nil {
		return 0, nil, err
	}
	return outcome.Created, refused, store.AddImportRefusals(ctx, tx, r.job.Merchant, r.job.ID, refused)
}

// countNew counts the customers that upsert would create.
func (r *run) countNew(ctx context.Context, tx *db.Tx, b *batch) (int, error) {
	numbers := make([]phone.Number, len(b.customers))
	for i, c := range b.customers {
		numbers[i] = c.Phone
	}
	created := len(numbers)
	known := func(int, *store.Customer) { created-- }
	if err := store.CustomersByPhone(ctx, tx, r.job.Merchant, numbers, store.WithID, known); err != nil {
		return 0, err
	}
	if err := store.ArchivedByPhone(ctx, tx, r.job.Merchant, numbers, store.WithID, known); err != nil {
		return 0, err
	}
	return created, nil
}
