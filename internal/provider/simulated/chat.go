package simulated

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

// ChatName is the kind of the demo's channel to staff.
const ChatName = "demo_chat"

// Chat returns a kind of channel that accepts every notification and sends nothing.
func Chat() provider.Kind {
	return provider.Kind{
		Name: ChatName, Title: provider.Bilingual("A chat made up for the demo", "演示群聊"), Staff: true, Group: true, Fields: []provider.Field{},
		Hint: provider.Bilingual("It accepts every note and sends nothing.", "接受所有通知，但不会真正发出。"),
		Open: func(provider.Setup) (provider.Sender, error) { return chat{}, nil },
	}
}

type chat struct{}

func (chat) Describe() provider.Description { return provider.Description{BatchSize: 1} }

func (chat) Send(_ context.Context, messages []provider.Message) provider.Answer {
	return provider.All(messages, provider.Accepted, "")
}
