package directory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// ArchiveFilter narrows the archived customers.
type ArchiveFilter = store.ArchiveFilter

// Archive moves the customers of the sorted numbers to the archive, which takes them out of every list, tag and
// segment. Customers updated at or after unchangedSince are skipped.
func (d *Directory) Archive(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, unchangedSince time.Time) error {
	return d.edit(ctx, merchant, func(e *editor) error {
		return store.CustomersInChunks(ctx, e.tx, merchant, numbers, func(_ int, chunk []store.Customer) error {
			found := slices.DeleteFunc(existingOnly(chunk), func(c store.Customer) bool { return !c.UpdatedAt.Before(unchangedSince) })
			for _, c := range found {
				if err := e.deleteRow(ctx, c); err != nil {
					return err
				}
			}
			return store.PutArchived(ctx, e.tx, merchant, found)
		})
	})
}

// Archived returns a page of archived customers, by phone.
func (d *Directory) Archived(ctx context.Context, merchant ident.Merchant, filter ArchiveFilter, request page.Request) (page.Of[Customer], error) {
	return page.Read(request, "", func(c Customer) phone.Number { return c.Phone }, func(after phone.Number, limit int) ([]Customer, error) {
		stored, err := store.FindArchived(ctx, d.db, merchant, filter, after, limit)
		if err != nil {
			return nil, err
		}
		return presentAll(ctx, d.db, merchant, stored)
	})
}

// Restore brings a customer back from the archive. A customer who is not archived is returned unchanged.
func (d *Directory) Restore(ctx context.Context, merchant ident.Merchant, id ident.ID) (Customer, error) {
	if err := d.edit(ctx, merchant, func(e *editor) error { return e.unarchiveByID(ctx, id) }); err != nil {
		return Customer{}, err
	}
	return d.Get(ctx, merchant, id)
}

func (e *editor) unarchiveByID(ctx context.Context, id ident.ID) error {
	number, err := store.ArchivedPhone(ctx, e.tx, e.merchant, id)
	if err != nil {
		return db.OrElse(err, nil)
	}
	_, err = e.unarchive(ctx, []phone.Number{number})
	return err
}

// unarchive restores the archived customers among the sorted numbers, and returns their count. It writes them
// immediately, so that the rest of the transaction finds them like any other customer.
func (e *editor) unarchive(ctx context.Context, numbers []phone.Number) (restored int, err error) {
	err = store.ArchivedInChunks(ctx, e.tx, e.merchant, numbers, func(_ int, chunk []store.Customer) (err error) {
		found := existingOnly(chunk)
		restored += len(found)
		if len(found) == 0 {
			return nil
		}
		for _, c := range found {
			if c.Tags, err = e.survivingTags(ctx, c.Tags); err != nil {
				return err
			}
			if err := e.retag(ctx, c.Phone, "", c.Tags); err != nil {
				return err
			}
			c.UpdatedAt = e.now // Otherwise the next run would archive the customer again.
			e.rows = append(e.rows, c)
			e.touched = append(e.touched, c.ID)
		}
		if err := store.DeleteArchived(ctx, e.tx, e.merchant, xslices.Map(found, func(c store.Customer) phone.Number { return c.Phone })); err != nil {
			return fmt.Errorf("delete archived customers: %w", err)
		}
		return e.flush(ctx)
	})
	return restored, err
}

// survivingTags drops the tags that were deleted while a customer was archived.
func (e *editor) survivingTags(ctx context.Context, tags store.List) (store.List, error) {
	var kept []string
	for _, name := range tags.Items(0) {
		if e.tags[field.Key(name)] == nil {
			tag, err := store.TagByName(ctx, e.tx, e.merchant, name)
			if errors.Is(err, db.ErrNoRows) {
				continue
			}
			if err != nil {
				return "", err
			}
			e.tags[field.Key(name)] = &tagChanges{Tag: tag}
		}
		kept = append(kept, name)
	}
	return e.withTags(ctx, "", kept)
}
