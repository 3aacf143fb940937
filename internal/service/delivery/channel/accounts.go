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

// OnAccount returns a channel, followed by its owner's other channels on the same account at the provider, including
// deleted ones. The provider cannot tell them apart, so a receipt or a reply for one may come in on any of them.
func (s *Service) OnAccount(ctx context.Context, c store.Channel) ([]store.Channel, error) {
	others, err := store.ChannelsOfKind(ctx, s.ledger.DB, c.Merchant, c.Kind)
	others = slices.DeleteFunc(others, func(other store.Channel) bool {
		return other.ID == c.ID || s.accountOf(c) == "" || s.accountOf(other) != s.accountOf(c)
	})
	return append([]store.Channel{c}, others...), err
}

// accountOf identifies a channel's account at its provider. It is empty if that is unknown.
func (s *Service) accountOf(c store.Channel) string {
	sender, err := s.Sender(c)
	if err != nil {
		return ""
	}
	described := sender.Describe()
	return cmp.Or(described.Account, described.Destination)
}

// IDs returns the IDs of some channels.
func IDs(channels []store.Channel) []ident.ID {
	return xslices.Map(channels, func(c store.Channel) ident.ID { return c.ID })
}

// replyPaths describes the ways in which replies to a channel's messages can come in.
type replyPaths struct {
	callbackSeen, replySeen bool
	// pulls leaves out the pulls of receipts.
	pulls []store.Pull
}

// replyPathsOf includes the account's other channels if the provider can be pulled from, since such providers have one
// queue or callback URL for the whole account. The pulls of deleted channels end soon, so they are left out.
func (s *Service) replyPathsOf(ctx context.Context, c store.Channel) (paths replyPaths, err error) {
	if kind, _ := s.kind(c.Kind); !kind.CanPull {
		return replyPaths{callbackSeen: c.CallbackSeen, replySeen: c.ReplySeen}, nil
	}
	all, err := s.OnAccount(ctx, c)
	if err != nil {
		return paths, err
	}
	for _, other := range all {
		paths.callbackSeen = paths.callbackSeen || other.CallbackSeen
		paths.replySeen = paths.replySeen || other.ReplySeen
	}
	live := slices.DeleteFunc(all, func(other store.Channel) bool { return other.Deleted })
	paths.pulls, err = store.Pulls(ctx, s.ledger.DB, IDs(live)...)
	paths.pulls = slices.DeleteFunc(paths.pulls, func(p store.Pull) bool { return p.Topic != provider.Replies })
	return paths, err
}

// WithoutReplies returns the channels that would not receive an opt-out at present, or that wait for a recheck.
func (s *Service) WithoutReplies(ctx context.Context, channels []store.Channel) (warnings []messaging.ChannelWithoutReplies, err error) {
	faults, err := s.ReplyFaults(ctx, channels)
	if err != nil {
		return nil, err
	}
	for _, c := range channels {
		paths, err := s.replyPathsOf(ctx, c)
		switch {
		case err != nil:
			return nil, err
		case faults[c.ID] != nil:
			warnings = append(warnings, messaging.ChannelWithoutReplies{ChannelID: c.ID, ChannelName: c.Name, Cause: "deaf"})
		case slices.ContainsFunc(paths.pulls, func(p store.Pull) bool { return !p.FailingSince.IsZero() }):
			warnings = append(warnings, messaging.ChannelWithoutReplies{ChannelID: c.ID, ChannelName: c.Name, Cause: "pull_failing"})
		}
		if c.Recheck.HoldsMarketing(s.ledger.Now()) {
			warnings = append(warnings, messaging.ChannelWithoutReplies{ChannelID: c.ID, ChannelName: c.Name, Cause: "recheck"})
		}
	}
	return warnings, nil
}
