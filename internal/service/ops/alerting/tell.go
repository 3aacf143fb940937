package alerting

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

const (
	// notifyInterval is the least time between two notifications to a recipient. Changes in between are sent together.
	tellEvery = time.Minute
	// resolveDelay is how long an alert must stay resolved before its recipient is notified. An alert that has reopened
	// before waits for reopenWindow instead.
	calm = 2 * time.Minute
)

// changes are the alerts that a recipient has yet to be notified of.
type news struct{ raised, resolved []store.Alert }

func newsFor(r store.Recipient, live []store.Alert, now time.Time) (n news) {
	if now.Sub(r.ToldAt) < tellEvery {
		return n
	}
	for _, a := range live {
		wait := calm
		if a.Times > 1 {
			wait = relapseWithin
		}
		switch {
		case a.Open() && a.Severity.Above(a.Told) && !r.LeastSeverity.Above(a.Severity) && a.SilencedUntil.IsZero():
			a.Told = a.Severity
			n.raised = append(n.raised, a)
		case !a.Open() && a.Told != "" && now.Sub(a.ResolvedAt) >= wait:
			a.Told = ""
			n.resolved = append(n.resolved, a)
		}
	}
	return n
}

func (n news) empty() bool { return len(n.raised)+len(n.resolved) == 0 }

// notifyAll notifies every recipient of its changes. A failure for one recipient does not stop the others.
func (s *Service) tellAll(ctx context.Context) (failures error) {
	live, err := store.LiveAlerts(ctx, s.deps.DB, s.now())
	if err != nil {
		return fmt.Errorf("list live alerts: %w", err)
	}
	byMerchant := map[ident.Merchant][]store.Alert{}
	for _, a := range live {
		byMerchant[a.Merchant] = append(byMerchant[a.Merchant], a)
	}
	for merchant, theirs := range byMerchant {
		// Most recipients have no changes, whatever their settings.
		if newsFor(store.Recipient{}, theirs, s.now()).empty() {
			continue
		}
		if err := s.tell(ctx, merchant, theirs); err != nil {
			failures = errors.Join(failures, fmt.Errorf("notify %s: %w", merchant, err))
		}
	}
	s.outbox.Wake()
	return failures
}

// notify sends one recipient its changes. It finds the destinations before it takes the lock, since that calls other
// services, and reads the changes again under the lock.
func (s *Service) tell(ctx context.Context, merchant ident.Merchant, live []store.Alert) error {
	r, err := store.GetRecipient(ctx, s.deps.DB, merchant)
	if err != nil {
		return err
	}
	expected := newsFor(r, live, s.now())
	if expected.empty() {
		return nil
	}
	to, err := s.waysTo(ctx, r)
	if err != nil || to.nowhere() && expected.resolved == nil {
		return err
	}
	return s.write(ctx, func(tx *db.Tx, _ store.Round) error {
		now := s.now()
		r, err := store.GetRecipient(ctx, tx, merchant)
		if err != nil {
			return err
		}
		live, err := store.LiveAlertsOf(ctx, tx, merchant, now)
		if err != nil {
			return err
		}
		n := newsFor(r, live, now)
		if to.nowhere() { // What is still open goes out once there is a channel.
			return store.SaveAlerts(ctx, tx, n.resolved)
		}
		if n.empty() {
			return nil
		}
		for _, notice := range s.notices(merchant, to, n, now) {
			if _, err := told.Put(ctx, s.outbox, tx, notice); err != nil {
				return err
			}
		}
		if err := store.SaveAlerts(ctx, tx, append(n.raised, n.resolved...)); err != nil {
			return err
		}
		r.ToldAt = now
		return store.SaveRecipient(ctx, tx, r)
	})
}
