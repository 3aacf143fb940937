package campaign

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// Customers are added while a person reads a preflight, so a launch tolerates this much growth in recipients and parts.
const maxGrowthPercent = 5

var (
	errRevisionChanged = problem.Define(problem.Conflict, "revision_changed", "the campaign has changed since you saw it; look again", "活动在您查看之后已被修改，请重新查看")
	errPricesChanged   = problem.Define(problem.Conflict, "prices_changed",
		"its channels or their prices have changed since you saw it; look again", "通道或价格在您查看之后已有变化，请重新查看")
	errAudienceGrown = problem.Define(problem.Conflict, "audience_grown",
		"it has grown since you saw it, and would now go to %d people in %d parts; look again", "在您查看之后发送量已增加，现在将发给 %d 人，共 %d 条，请重新查看")
)

// Seen is what a person was shown before a launch. An empty field is not checked.
type Seen struct {
	Revision string `json:"revision,omitempty" maxLength:"64" doc:"If the campaign has another by now, the answer is 409."`
	Prices   string `json:"prices,omitempty" maxLength:"64" doc:"The statement's. If they have changed, the answer is 409."`
	Sending  *int64 `json:"sending,omitempty" minimum:"0" doc:"The statement's. If it has grown by over 5%, the answer is 409."`
	Parts    *int64 `json:"parts,omitempty" minimum:"0" doc:"The statement's, with the same check."`
}

// confirm returns the content and the prices to launch a campaign with, or the reason that it cannot be launched.
func (s *Service) confirm(ctx context.Context, c *store.Campaign, content store.Content) (*store.Confirmed, error) {
	if _, err := parseContent(content); err != nil {
		return nil, err
	}
	quote, err := s.deps.Batches.Quote(ctx, c.Merchant, sendOptionsOf(c, content))
	if err != nil {
		return nil, err
	}
	if err := s.checkApproval(ctx, c, revisionOf(c, content)); err != nil {
		return nil, err
	}
	editors, err := s.laterEditorsOf(ctx, c)
	return &store.Confirmed{Content: content, Quote: quote, LaterEditors: editors}, err
}

// confirmSeen is confirm for a launch by a person. It also checks that what the person saw is still true.
func (s *Service) confirmSeen(ctx context.Context, c *store.Campaign, content store.Content, seen Seen) (*store.Confirmed, error) {
	if err := s.checkNotRepeated(ctx, c); err != nil {
		return nil, err
	}
	if err := s.deps.Batches.Sync(ctx, c.Merchant, sendOptionsOf(c, content)); err != nil {
		return nil, err
	}
	confirmed, err := s.confirm(ctx, c, content)
	switch {
	case err != nil:
		return nil, err
	case seen.Prices != "" && seen.Prices != confirmed.Quote.Fingerprint():
		return nil, errPricesChanged.New()
	case c.SendAt.After(s.now()): // The audience is read later, but counting it now reports a broken rule to the person.
		_, err = s.deps.Audiences.Size(ctx, c.Merchant, content.Audience)
	case seen.Sending != nil || seen.Parts != nil:
		err = s.checkGrowth(ctx, c, content, seen)
	}
	return confirmed, err
}

// checkGrowth evaluates the audience again, since an import or a lifted block adds recipients without changing the revision.
func (s *Service) checkGrowth(ctx context.Context, c *store.Campaign, content store.Content, seen Seen) error {
	var current store.Findings
	audience := ident.New()
	err := errors.Join(s.evaluateAudience(ctx, c, content, audience, &current, func() error { return nil }),
		s.deps.Audiences.Release(context.WithoutCancel(ctx), c.Merchant, audience))
	if err != nil {
		return err
	}
	if grewTooMuch(current.Sending, seen.Sending) || grewTooMuch(current.Parts, seen.Parts) {
		return errAudienceGrown.New(current.Sending, current.Parts)
	}
	return nil
}

func grewTooMuch(current int64, seen *int64) bool {
	return seen != nil && current-*seen > *seen*maxGrowthPercent/100
}
