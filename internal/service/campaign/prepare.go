package campaign

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// prepare stages one snapshot of the audience in a closed batch, and sets c.Content to the revision that it staged.
func (s *Service) prepare(ctx context.Context, c *store.Campaign) error {
	failpoint.Reach("launch.taken")
	if c.Confirmed == nil { // See upgradeOne.
		cat, err := s.catalogOf(ctx, c.Merchant, *c)
		if err != nil {
			return err
		}
		c.Confirmed, err = s.confirm(ctx, c, cat.current(c))
		if err != nil {
			return err
		}
	}
	content := c.Confirmed.Content
	c.Content = revisionOf(c, content)
	if err := s.checkApproval(ctx, c, c.Content); err != nil { // Approval may have been withdrawn, or become required, since the launch.
		return err
	}
	template, err := parseContent(content)
	if err != nil {
		return err
	}
	if !c.SendAt.IsZero() && c.CopyOf == 0 { // A campaign that was not scheduled has only just been synced.
		if err := s.deps.Batches.Sync(ctx, c.Merchant, sendOptionsOf(c, content)); err != nil {
			return err
		}
	}
	err = s.deps.Batches.Begin(ctx, c.Merchant, messaging.Launch{SendOptions: sendOptionsOf(c, content), Batch: c.Batch, Campaign: c.ID, CopyOf: c.CopyOf, ExpiresAt: deadlineOf(c)})
	if err != nil {
		return fmt.Errorf("begin the batch: %w", err)
	}
	failpoint.Reach("launch.begun")
	size, err := s.deps.Audiences.Freeze(ctx, c.Merchant, c.Batch, content.Audience, template.Fields())
	if waiting, ok := s.freezing.Load(c.ID); ok {
		waiting.(loop.Signal).Notify()
	}
	if err != nil {
		return fmt.Errorf("freeze the audience: %w", err)
	}
	failpoint.Reach("launch.frozen")
	err = s.eachPage(ctx, c.Merchant, c.Batch, size, func(offset int, recipients []sms.Recipient) error {
		if err := s.deps.Batches.Stage(ctx, c.Merchant, c.Batch, int64(offset), recipients); err != nil {
			return fmt.Errorf("stage recipients: %w", err)
		}
		failpoint.Reach("launch.staging")
		return nil
	})
	if err != nil {
		return err
	}
	failpoint.Reach("launch.staged")
	return nil
}

// eachPage calls visit for each page of a frozen audience that has the given size.
func (s *Service) eachPage(ctx context.Context, merchant ident.Merchant, audience ident.ID, size int, visit func(offset int, recipients []sms.Recipient) error) error {
	for number, offset := 0, 0; offset < size; number++ {
		recipients, err := s.deps.Audiences.Page(ctx, merchant, audience, number)
		if err != nil || len(recipients) == 0 {
			// The cause is not wrapped, because a problem would fail the launch, while a lost snapshot only needs taking again.
			return fmt.Errorf("the audience ends after %d of %d: %v", offset, size, err) //nolint:errorlint // See above.
		}
		if err := visit(offset, recipients); err != nil {
			return err
		}
		offset += len(recipients)
	}
	return nil
}
