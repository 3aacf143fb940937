package channel

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// OnAccount returns a channel, and then its owner's others on the same account at the provider, deleted or not. The
// provider cannot tell them apart, so news of one may come in on any.
func (s *Service) OnAccount(ctx context.Context, c store.Channel) ([]store.Channel, error) {
	others, err := store.ChannelsOfKind(ctx, s.ledger.DB, c.Merchant, c.Kind)
	others = slices.DeleteFunc(others, func(other store.Channel) bool {
		return other.ID == c.ID || s.accountOf(c) == "" || s.accountOf(other) != s.accountOf(c)
	})
	return append([]store.Channel{c}, others...), err
}

func (s *Service) accountOf(c store.Channel) string {
	sender, err := s.Sender(c)
	if err != nil {
		return ""
	}
	described := sender.Describe()
	return cmp.Or(described.Account, described.Destination)
}

// IDs returns those of some channels.
func IDs(channels []store.Channel) []ident.ID {
	return xslices.Map(channels, func(c store.Channel) ident.ID { return c.ID })
}

// ears is all the ways in which replies to a channel's messages come in.
type ears struct {
	heard, heardReply bool
	// pulls are of replies.
	pulls []store.Pull
}

// earsOf counts the other channels on the account where the provider has one queue or one callback URL for all of it,
// as those do that can be pulled from. A deleted one's pulls soon end, so they do not count.
func (s *Service) earsOf(ctx context.Context, c store.Channel) (e ears, err error) {
	if kind, _ := s.kind(c.Kind); !kind.CanPull {
		return ears{heard: c.CallbackSeen, heardReply: c.ReplySeen}, nil
	}
	all, err := s.OnAccount(ctx, c)
	if err != nil {
		return e, err
	}
	for _, one := range all {
		e.heard, e.heardReply = e.heard || one.CallbackSeen, e.heardReply || one.ReplySeen
	}
	e.pulls, err = store.Pulls(ctx, s.ledger.DB, IDs(slices.DeleteFunc(all, func(one store.Channel) bool { return one.Deleted }))...)
	e.pulls = slices.DeleteFunc(e.pulls, func(p store.Pull) bool { return p.Topic != provider.Replies })
	return e, err
}

// Unheard returns those of some channels whose opt-outs would not be heard now, or are being asked for again.
func (s *Service) Unheard(ctx context.Context, channels []store.Channel) (unheard []messaging.UnheardChannel, err error) {
	deaf, err := s.Deaf(ctx, channels)
	if err != nil {
		return nil, err
	}
	for _, c := range channels {
		e, err := s.earsOf(ctx, c)
		switch {
		case err != nil:
			return nil, err
		case deaf[c.ID] != nil:
			unheard = append(unheard, messaging.UnheardChannel{ChannelID: c.ID, ChannelName: c.Name, Cause: "deaf"})
		case slices.ContainsFunc(e.pulls, func(p store.Pull) bool { return !p.FailingSince.IsZero() }):
			unheard = append(unheard, messaging.UnheardChannel{ChannelID: c.ID, ChannelName: c.Name, Cause: "pull_failing"})
		}
		if c.Recheck.HoldsMarketing(s.ledger.Now()) {
			unheard = append(unheard, messaging.UnheardChannel{ChannelID: c.ID, ChannelName: c.Name, Cause: "recheck"})
		}
	}
	return unheard, nil
}
