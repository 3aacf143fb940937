package campaign

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// Customers join while a person reads, so the people and the parts may have grown by this many percent since they were shown.
const toleratedGrowth = 5

var (
	errNotAsSeen = problem.Define(problem.Conflict, "revision_changed", "the campaign has changed since you saw it; look again", "活动在您查看之后已被修改，请重新查看")
	errRepriced  = problem.Define(problem.Conflict, "prices_changed",
		"its channels or their prices have changed since you saw it; look again", "通道或价格在您查看之后已有变化，请重新查看")
	errGrown = problem.Define(problem.Conflict, "audience_grown",
		"it has grown since you saw it, and would now go to %d people in %d parts; look again", "在您查看之后发送量已增加，现在将发给 %d 人，共 %d 条，请重新查看")
)

// Seen is what a person was shown before a launch. What is left out is not checked.
type Seen struct {
	Revision string `json:"revision,omitempty" maxLength:"64" doc:"If the campaign has another by now, the answer is 409."`
	Prices   string `json:"prices,omitempty" maxLength:"64" doc:"The statement's. If they have changed, the answer is 409."`
	Sending  *int64 `json:"sending,omitempty" minimum:"0" doc:"The statement's. If it has grown by over 5%, the answer is 409."`
	Parts    *int64 `json:"parts,omitempty" minimum:"0" doc:"The statement's, with the same check."`
}

// confirm returns what a campaign is to be launched with, or why it cannot be.
func (s *Service) confirm(ctx context.Context, c *store.Campaign, k store.Content) (*store.Confirmed, error) {
	if _, err := parse(k); err != nil {
		return nil, err
	}
	quote, err := s.deps.Batches.Quote(ctx, c.Merchant, termsOf(c, k))
	if err != nil {
		return nil, err
	}
	if err := s.checkApproval(ctx, c, revisionOf(c, k)); err != nil {
		return nil, err
	}
	revisers, err := s.revisersOf(ctx, c)
	return &store.Confirmed{Content: k, Quote: quote, Revisers: revisers}, err
}

// confirmSeen is confirm for a person's launch.
func (s *Service) confirmSeen(ctx context.Context, c *store.Campaign, k store.Content, seen Seen) (*store.Confirmed, error) {
	if err := s.refuseRepeated(ctx, c); err != nil {
		return nil, err
	}
	if err := s.deps.Batches.Sync(ctx, c.Merchant, termsOf(c, k)); err != nil {
		return nil, err
	}
	confirmed, err := s.confirm(ctx, c, k)
	switch {
	case err != nil:
		return nil, err
	case seen.Prices != "" && seen.Prices != confirmed.Quote.Fingerprint():
		return nil, errRepriced.New()
	case c.SendAt.After(s.now()): // Its audience is read later. Counting finds a broken rule while somebody is there.
		_, err = s.deps.Audiences.Size(ctx, c.Merchant, k.Audience)
	case seen.Sending != nil || seen.Parts != nil:
		err = s.checkGrowth(ctx, c, k, seen)
	}
	return confirmed, err
}

// checkGrowth works the statement out again, since an import or a lifted block adds people without changing a revision.
func (s *Service) checkGrowth(ctx context.Context, c *store.Campaign, k store.Content, seen Seen) error {
	var now store.Findings
	audience := ident.New()
	err := errors.Join(s.survey(ctx, c, k, audience, &now, func() error { return nil }),
		s.deps.Audiences.Release(context.WithoutCancel(ctx), c.Merchant, audience))
	if err == nil && (outgrows(now.Sending, seen.Sending) || outgrows(now.Parts, seen.Parts)) {
		return errGrown.New(now.Sending, now.Parts)
	}
	return err
}

func outgrows(now int64, seen *int64) bool {
	return seen != nil && now-*seen > *seen*toleratedGrowth/100
}
