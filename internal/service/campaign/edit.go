package campaign

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// edit is a campaign inside a transaction.
type edit struct {
	store.Campaign
	now      time.Time
	commands []messaging.Command
	// rewritten is set when a person has changed the draft.
	rewritten bool
	// rescheduled is set when the job that sends it has to come or go.
	rescheduled bool
}

// direct has the batch follow the campaign's state, at a new revision.
func (e *edit) direct(state messaging.BatchState) {
	e.Revision = max(e.Revision+1, int64(ident.New())) // By the clock, so that a restored campaign still outranks its batch.
	e.commands = append(e.commands,
		messaging.Command{Merchant: e.Merchant, Batch: e.Batch, Revision: e.Revision, State: state, Resend: e.Resend})
}

// abort gives up the launch in progress, if there is one.
func (e *edit) abort() {
	if e.Batch != 0 {
		e.direct(messaging.BatchDiscarded)
	}
	e.Batch, e.DueAt = 0, time.Time{}
}

// change is the one way a campaign changes: under its row's lock, with its directives in the same commit. It reports
// whether the ledger has them yet.
func (s *Service) change(ctx context.Context, merchant ident.Merchant, id ident.ID, apply func(*edit) error) (c store.Campaign, heard bool, err error) {
	var events []ident.ID
	var jobEvent ident.ID
	err = s.deps.DB.Write(ctx, func(tx *db.Tx) error {
		locked, err := store.Lock(ctx, tx, merchant, id)
		if err != nil {
			return db.OrElse(err, errNotFound.New())
		}
		e := &edit{Campaign: locked, now: s.now()}
		if err := apply(e); err != nil {
			return err
		}
		c, events = e.Campaign, make([]ident.ID, len(e.commands))
		for i, command := range e.commands {
			if events[i], err = directed.Put(ctx, s.outbox, tx, command); err != nil {
				return err
			}
		}
		if e.rescheduled {
			if jobEvent, err = rescheduled.Put(ctx, s.outbox, tx, reference{merchant, id}); err != nil {
				return err
			}
		}
		if e.rewritten {
			if err := store.DeleteStatement(ctx, tx, &c); err != nil {
				return err
			}
		}
		return store.Save(ctx, tx, &c)
	})
	if err != nil {
		return c, false, err
	}
	if jobEvent != 0 {
		s.outbox.Deliver(ctx, jobEvent)
	}
	heard = true
	for _, event := range events {
		failpoint.Reach("launch.decided")
		heard = s.outbox.Deliver(ctx, event) && heard
	}
	return c, heard, nil
}
