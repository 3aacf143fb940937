package campaign

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// upgrade fills in ServiceNotice and Confirmed for campaigns that were stored without them. A migration cannot do that,
// because the values come from other services. It must run before any launch.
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

// upgradeOne upgrades one campaign without changing what it does. A notice that is launched or recurring becomes a service
// notice, and a valid approval stays valid.
func (s *Service) upgradeOne(ctx context.Context, c store.Campaign) error {
	cat, err := s.catalogOf(ctx, c.Merchant, c)
	if err != nil {
		return err
	}
	content := cat.current(&c)
	launched := c.State == store.Scheduled || c.Batch != 0 || !c.DueAt.IsZero() || missed(&c)
	asApproved := content
	asApproved.Text.Validity = 0
	approved := c.Approval.Content == revisionOf(&c, asApproved)
	if content.Text.Wording.Kind == sms.Notice {
		jobs, err := s.repeatsOf(ctx, c.Merchant)
		if err != nil {
			return err
		}
		c.ServiceNotice = launched || len(jobs[c.ID]) > 0
	}
	if approved {
		c.Approval.Content = revisionOf(&c, content)
	}
	if launched {
		c.Confirmed, err = s.confirm(ctx, &c, content)
		refused := problem.From(err) != nil && problem.OutageIn(err) == nil // prepare tries again at the send time.
		if err != nil && !refused {
			return err
		}
	}
	_, _, err = s.update(ctx, c.Merchant, c.ID, func(e *edit) error {
		if e.NeedsUpgrade && e.EditedAt.Equal(c.EditedAt) {
			e.ServiceNotice = c.ServiceNotice
			e.Approval = c.Approval
			e.Confirmed = c.Confirmed
		}
		e.NeedsUpgrade = false
		return nil
	})
	return err
}
