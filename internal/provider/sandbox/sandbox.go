// Package sandbox is the channel that sends nothing. It accepts every message, so that a campaign can be rehearsed
// through the real ledger.
package sandbox

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Name is the channel's kind.
const Name = "sandbox"

// Kind has no configuration.
func Kind() provider.Kind {
	return provider.Kind{
		Name: Name, Title: provider.Bilingual("Sandbox", "沙箱"), Fields: []provider.Field{},
		Hint: provider.Bilingual("It accepts everything and sends nothing.", "接受所有短信，但不会真正发出。"),
		Open: func(provider.Setup) (provider.Sender, error) { return sender{}, nil },
	}
}

type sender struct{}

func (sender) Describe() provider.Description { return provider.Description{BatchSize: 100} }

func (sender) Send(_ context.Context, messages []provider.Message) provider.Answer {
	return provider.All(messages, provider.Accepted, "")
}
