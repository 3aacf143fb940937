package campaign

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

var errArchived = problem.Define(problem.Conflict, "campaign_archived",
	"the campaign is archived and cannot be resent; make a new one", "活动已归档，无法重发，请新建活动")

// Archived records that the ledger has archived a campaign's batch. It is safe to repeat.
func (s *Service) Archived(ctx context.Context, merchant ident.Merchant, id, batch ident.ID) error {
	_, _, err := s.update(ctx, merchant, id, func(e *edit) error {
		if e.Batch != batch || !e.Decided() || !e.ArchivedAt.IsZero() {
			return nil
		}
		e.ArchivedAt = e.now
		e.rescheduled = !e.SendAt.IsZero()
		if e.State != store.Finished && e.State != store.Cancelled { // A resend was requested while the batch was being archived.
			e.State, e.EndedAt = store.Finished, e.now
		}
		return nil
	})
	if errors.Is(err, errNotFound) { // A restore can leave a batch whose campaign is newer than the backup.
		return nil
	}
	return err
}
