package alerting

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

const (
	// notifyInterval is the least time between two notifications to a recipient. Changes in between are sent together.
	notifyInterval = time.Minute
	// resolveDelay is how long an alert must stay resolved before its recipient is notified. An alert that has reopened
	// before waits for reopenWindow instead.
	resolveDelay = 2 * time.Minute
)

// changes are the alerts that a recipient has yet to be notified of.
type changes struct{ raised, resolved []store.Alert }

func changesFor(r store.Recipient, live []store.Alert, now time.Time) (pending changes) {
	if now.Sub(r.NotifiedAt) < notifyInterval {
		return pending
	}
	for _, a := range live {
		wait := resolveDelay
		if a.Times > 1 {
			wait = reopenWindow
		}
		switch {
		case a.Open() && a.Severity.Above(a.NotifiedSeverity) && !r.LeastSeverity.Above(a.Severity) && a.SilencedUntil.IsZero():
			a.NotifiedSeverity = a.Severity
			pending.raised = append(pending.raised, a)
		case !a.Open() && a.NotifiedSeverity != "" && now.Sub(a.ResolvedAt) >= wait:
			a.NotifiedSeverity = ""
			pending.resolved = append(pending.resolved, a)
		}
	}
	return pending
}

func (pending changes) empty() bool { return len(pending.raised)+len(pending.resolved) == 0 }

// notifyAll notifies every recipient of its changes. A failure for one recipient does not stop the others.
func (s *Service) notifyAll(ctx context.Context) (failures error) {
	live, err := store.LiveAlerts(ctx, s.deps.DB, s.now())
	if err != nil {
		return fmt.Errorf("list live alerts: %w", err)
	}
	byMerchant := map[ident.Merchant][]store.Alert{}
	for _, a := range live {
		byMerchant[a.Merchant] = append(byMerchant[a.Merchant], a)
	}
	// Most recipients have no changes, whatever their settings.
	maps.DeleteFunc(byMerchant, func(_ ident.Merchant, alerts []store.Alert) bool {
		return changesFor(store.Recipient{}, alerts, s.now()).empty()
	})
	if len(byMerchant) == 0 {
		return nil
	}
	channels, err := s.deps.Channels(ctx, slices.Collect(maps.Keys(byMerchant)))
	if err != nil {
		return fmt.Errorf("list the recipients' channels: %w", err)
	}
	for merchant, alerts := range byMerchant {
		// The open alerts of a recipient with no channel come up in every round, and must cost it nothing.
		if len(channels[merchant]) == 0 && changesFor(store.Recipient{}, alerts, s.now()).resolved == nil {
			continue
		}
		if err := s.notify(ctx, merchant, alerts, channels[merchant]); err != nil {
			failures = errors.Join(failures, fmt.Errorf("notify %s: %w", merchant, err))
		}
	}
	s.outbox.Wake()
	return failures
}

// notify sends one recipient its changes. It finds the destinations before it takes the lock, since that calls other
// services, and reads the changes again under the lock.
func (s *Service) notify(ctx context.Context, merchant ident.Merchant, live []store.Alert, own []Channel) error {
	r, err := store.GetRecipient(ctx, s.deps.DB, merchant)
	if err != nil {
		return err
	}
	expected := changesFor(r, live, s.now())
	if expected.empty() {
		return nil
	}
	to, err := s.destinationsOf(ctx, r, own)
	if err != nil || to.empty() && expected.resolved == nil {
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
		pending := changesFor(r, live, now)
		if to.empty() { // What is still open goes out once there is a channel.
			return store.SaveAlerts(ctx, tx, pending.resolved)
		}
		if pending.empty() {
			return nil
		}
		for _, message := range s.notifications(merchant, to, pending, now) {
			if _, err := notificationTopic.Put(ctx, s.outbox, tx, message); err != nil {
				return err
			}
		}
		if err := store.SaveAlerts(ctx, tx, append(pending.raised, pending.resolved...)); err != nil {
			return err
		}
		r.NotifiedAt = now
		return store.SaveRecipient(ctx, tx, r)
	})
}
