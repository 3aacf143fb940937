package directory

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const (
	erased outbox.Topic[erasedEvent] = "customer.erased.v1"
	// confirmationTimeout is how long a request waits for the other services and the purge, before it leaves them to
	// the background.
	confirmationTimeout = 5 * time.Second
)

var errNoErasure = problem.Define(problem.NotFound, "erasure_not_found", "there is no such erasure", "没有这条删除记录")

type erasedEvent struct {
	Merchant ident.Merchant `json:"merchant"`
	Customer ident.ID       `json:"customer"`
	Phone    phone.Number   `json:"phone"`
}

// Erase deletes a customer, archived or not, and has the other services forget the number. Calling it again reports the
// erasure's progress.
func (d *Directory) Erase(ctx context.Context, merchant ident.Merchant, id ident.ID) (Erasure, error) {
	var event ident.ID
	err := d.edit(ctx, merchant, func(e *editor) error {
		if err := e.unarchiveByID(ctx, id); err != nil {
			return err
		}
		c, err := loadCustomer(ctx, e.tx, merchant, id)
		if err != nil {
			return err
		}
		if err := e.remove(ctx, c); err != nil {
			return err
		}
		if event, err = erased.Put(ctx, d.outbox, e.tx, erasedEvent{Merchant: merchant, Customer: id, Phone: c.Phone}); err != nil {
			return err
		}
		return store.AddErasure(ctx, e.tx, merchant, id, event, e.now)
	})
	switch {
	case err == nil:
		waitCtx, cancel := context.WithTimeout(ctx, confirmationTimeout)
		defer cancel()
		if d.outbox.Deliver(waitCtx, event) {
			d.awaitPurge(waitCtx, merchant, id)
		}
	case !errors.Is(err, errNoCustomer): // A missing customer may have been erased by an earlier call.
		return Erasure{}, err
	}
	erasure, err := store.GetErasure(ctx, d.db, merchant, id)
	return erasure, db.OrElse(err, errNoCustomer.New())
}

// Erasure returns the progress of a customer's erasure.
func (d *Directory) Erasure(ctx context.Context, merchant ident.Merchant, id ident.ID) (Erasure, error) {
	erasure, err := store.GetErasure(ctx, d.db, merchant, id)
	return erasure, db.OrElse(err, errNoErasure.New())
}

func (d *Directory) confirm(ctx context.Context, event erasedEvent, forget Forget) error {
	if err := forget(ctx, event.Merchant, event.Customer, event.Phone); err != nil {
		return err
	}
	return store.ConfirmErasure(ctx, d.db, event.Merchant, event.Customer, event.Phone)
}
