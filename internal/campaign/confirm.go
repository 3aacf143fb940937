package campaign

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/campaign/store"
	"github.com/hongyan-sms/hongyan/internal/problem"
)

// Customers join while a person reads, so an audience may have grown by this many percent since it was shown.
const toleratedGrowth = 5

var (
	errNotAsSeen = problem.Define(problem.Conflict, "revision_changed", "the campaign has changed since you saw it; look again", "活动在您查看之后已被修改，请重新查看")
	errRepriced  = problem.Define(problem.Conflict, "prices_changed",
		"its channels or their prices have changed since you saw it; look again", "通道或价格在您查看之后已有变化，请重新查看")
	errGrown = problem.Define(problem.Conflict, "audience_grown",
		"its audience has grown from %d to %d since you saw it; look again", "在您查看之后，发送对象已从 %d 人增至 %d 人，请重新查看")
)

// Seen is what a person was shown before a launch. What is left out is not checked.
type Seen struct {
	Revision string `json:"revision,omitempty" maxLength:"64" doc:"If the campaign has another by now, the answer is 409."`
	Prices   string `json:"prices,omitempty" maxLength:"64" doc:"The statement's. If they have changed, the answer is 409."`
	Audience *int   `json:"audience,omitempty" minimum:"0" doc:"The statement's. If it has grown by over 5%, the answer is 409."`
}

// confirm returns what a campaign is to be launched with, or why it cannot be.
func (s *Service) confirm(ctx context.Context, c *store.Campaign, k store.Content) (*store.Confirmed, error) {
	if _, err := parse(k); err != nil {
		return nil, err
	}
	quote, err := s.needs.Batches.Quote(ctx, c.Merchant, termsOf(c, k))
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
	confirmed, err := s.confirm(ctx, c, k)
	switch {
	case err != nil:
		return nil, err
	case seen.Prices != "" && seen.Prices != confirmed.Quote.Fingerprint():
		return nil, errRepriced.New()
	case seen.Audience == nil && !c.SendAt.After(s.now()):
		return confirmed, nil
	}
	// Counting also finds a broken rule now, and not when nobody is there.
	size, err := s.needs.Audiences.Size(ctx, c.Merchant, k.Audience)
	if err == nil && seen.Audience != nil && size-*seen.Audience > *seen.Audience*toleratedGrowth/100 {
		err = errGrown.New(*seen.Audience, size)
	}
	return confirmed, err
}
