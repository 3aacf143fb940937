package alerting

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

// destinations are the channels by which a recipient can be reached now.
type destinations struct {
	// The channels in people are tried in order until one takes the notification. Each webhook gets its own
	// notification, since a system wants every event.
	people, webhooks []ident.ID
	addresses        map[string]string
	language         problem.Language
	// chosen holds the recipient's chosen channels that still exist. It is nil if the recipient has made no choice.
	chosen []ident.ID
}

func (w destinations) empty() bool { return len(w.people)+len(w.webhooks) == 0 }

func (w destinations) chains() [][]ident.ID {
	chains := slices.Collect(slices.Chunk(w.webhooks, 1))
	if len(w.people) > 0 {
		chains = append(chains, w.people)
	}
	return chains
}

// destinationsOf returns a recipient's destinations. The default is all of its channels that people read. A webhook
// must be chosen, since the system behind it may not expect alerts.
func (s *Service) destinationsOf(ctx context.Context, r store.Recipient, own []Channel) (destinations, error) {
	w := destinations{addresses: r.Addresses, language: r.Language}
	var wanted []Channel
	if r.Channels == nil {
		wanted = slices.DeleteFunc(slices.Clone(own), func(c Channel) bool { return c.Webhook })
	} else {
		w.chosen = []ident.ID{}
	}
	for _, id := range r.Channels {
		if c, exists := findChannel(own, id); exists {
			wanted = append(wanted, c)
			w.chosen = append(w.chosen, id)
		}
	}
	for _, c := range wanted {
		switch {
		case !c.Enabled, c.Address != "" && r.Addresses[c.Address] == "":
		case c.Webhook:
			w.webhooks = append(w.webhooks, c.ID)
		case len(w.people) < maxChannels:
			w.people = append(w.people, c.ID)
		}
	}
	if w.language != "" {
		return w, nil
	}
	var err error
	w.language, err = s.deps.Language(ctx, r.Merchant)
	return w, err
}

func (s *Service) channelsOf(ctx context.Context, merchant ident.Merchant) ([]Channel, error) {
	channels, err := s.deps.Channels(ctx, []ident.Merchant{merchant})
	return channels[merchant], err
}

func findChannel(channels []Channel, id ident.ID) (Channel, bool) {
	if at := slices.IndexFunc(channels, func(c Channel) bool { return c.ID == id }); at >= 0 {
		return channels[at], true
	}
	return Channel{}, false
}
