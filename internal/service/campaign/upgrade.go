package campaign

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// upgrade completes the campaigns that were stored before they had a ServiceNotice and a Confirmed, which takes what only
// other services know. It comes before any launch.
func (s *Service) upgrade(ctx context.Context) error {
	for !s.upgraded.Load() {
		old, err := store.NeedingUpgrade(ctx, s.deps.DB)
		if err != nil {
			return err
		}
		for _, c := range old {
			if err := s.upgradeOne(ctx, c); err != nil && !errors.Is(err, errNotFound) {
				return err
			}
		}
		if len(old) == 0 {
			s.upgraded.Store(true)
		}
	}
	return nil
}

// upgradeOne keeps a notice that is launched or recurring as it was, which is a service notice, and keeps its approval.
func (s *Service) upgradeOne(ctx context.Context, c store.Campaign) error {
	l, err := s.catalogOf(ctx, c.Merchant, c)
	if err != nil {
		return err
	}
	k, launched := l.current(&c), c.State == store.Scheduled || c.Batch != 0 || !c.DueAt.IsZero() || missed(&c)
	asApproved := k
	asApproved.Text.Validity = 0
	approved := c.Approval.Content == revisionOf(&c, asApproved)
	if k.Text.Wording.Kind == sms.Notice {
		jobs, err := s.repeatsOf(ctx, c.Merchant)
		if err != nil {
			return err
		}
		c.ServiceNotice = launched || len(jobs[c.ID]) > 0
	}
	if approved {
		c.Approval.Content = revisionOf(&c, k)
	}
	if launched { // One that cannot be confirmed now is tried again at its time.
		if c.Confirmed, err = s.confirm(ctx, &c, k); err != nil && (problem.From(err) == nil || problem.OutageIn(err) != nil) {
			return err
		}
	}
	_, _, err = s.change(ctx, c.Merchant, c.ID, func(e *edit) error {
		if e.NeedsUpgrade && e.EditedAt.Equal(c.EditedAt) {
			e.ServiceNotice, e.Approval, e.Confirmed = c.ServiceNotice, c.Approval, c.Confirmed
		}
		e.NeedsUpgrade = false
		return nil
	})
	return err
}
