package directory

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const wipeInterval = 10 * time.Second

// DeleteAttribute deletes an attribute and returns it. Its values are hidden at once. Wipe later clears them from the
// rows, and their slot is not reused until then.
func (d *Directory) DeleteAttribute(ctx context.Context, merchant ident.Merchant, id ident.ID) (deleted Attribute, err error) {
	if _, deleted, err = findAttribute(ctx, d.db, merchant, id); err != nil {
		return deleted, err
	}
	if err := d.refuseIfUsed(ctx, merchant, deleted.Name, usesAttribute); err != nil {
		return deleted, err
	}
	err = d.edit(ctx, merchant, func(e *editor) error {
		if _, deleted, err = findAttribute(ctx, e.tx, merchant, id); err != nil {
			return err
		}
		if err := e.refuseDuringImport(ctx); err != nil {
			return err
		}
		return store.DeleteAttribute(ctx, e.tx, merchant, deleted)
	})
	d.deletions.Notify()
	return deleted, err
}

// Run wipes the values of deleted attributes until ctx ends.
func (d *Directory) Run(ctx context.Context, log *slog.Logger) {
	loop.Run(ctx, log, "wipe attributes", wipeInterval, d.deletions, d.Wipe)
}

// Wipe empties a deleted attribute's slot in one page of customers, and reports whether there may be more to do.
func (d *Directory) Wipe(ctx context.Context) (bool, error) {
	merchant, err := store.MerchantWithWipe(ctx, d.db)
	if errors.Is(err, db.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return true, fmt.Errorf("find a wipe: %w", err)
	}
	err = d.edit(ctx, merchant, func(e *editor) error { return e.wipe(ctx) })
	if errors.Is(err, db.ErrNoRows) { // Another node finished the wipe.
		return false, nil
	}
	return true, err
}

// wipe clears one page. It logs no change, because the cleared values are already hidden.
func (e *editor) wipe(ctx context.Context) error {
	w, err := store.LastWipe(ctx, e.tx, e.merchant) // Read under the lock: another node may have ended it.
	if err != nil {
		return err
	}
	live, liveEnd, err := e.wipePage(ctx, w, store.CustomersAfter)
	if err != nil {
		return fmt.Errorf("wipe customers: %w", err)
	}
	archived, archivedEnd, err := e.wipePage(ctx, w, store.ArchivedAfter)
	if err != nil {
		return fmt.Errorf("wipe archived customers: %w", err)
	}
	e.rows = live
	if err := store.PutArchived(ctx, e.tx, e.merchant, archived); err != nil {
		return err
	}
	// One cursor covers both tables, so a customer who moves between them is not missed.
	w.UpTo = min(liveEnd, archivedEnd)
	if w.UpTo == afterEveryPhone {
		return store.EndWipe(ctx, e.tx, e.merchant, w)
	}
	return store.AdvanceWipe(ctx, e.tx, e.merchant, w)
}

const afterEveryPhone phone.Number = "~"

type pageReader func(context.Context, db.Querier, ident.Merchant, phone.Number, int, store.Parts, func(*store.Customer)) error

// wipePage returns the customers of one page that had a value, now without it, and where the page ends.
func (e *editor) wipePage(ctx context.Context, w store.Wipe, readPage pageReader) (wiped []store.Customer, end phone.Number, err error) {
	read := 0
	err = readPage(ctx, e.tx, e.merchant, w.UpTo, pageSize, store.AllParts, func(c *store.Customer) {
		read++
		end = c.Phone
		if c.Attributes.At(w.Slot) != "" {
			values := c.Attributes.Items(0)
			values[w.Slot] = ""
			c.Attributes = store.ListOf(values)
			wiped = append(wiped, *c)
		}
	})
	if read < pageSize {
		end = afterEveryPhone
	}
	return wiped, end, err
}
