package app

import (
	"context"
	"io"
	"path"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/simulated"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/callback"
)

// The kinds of channel that only OpenDemo's node has: an SMS channel that makes up its receipts, and a chat for staff.
const (
	DemoChannel = simulated.Name
	DemoChat    = simulated.ChatName
)

// OpenDemo is Open for a node that has DemoChannel and DemoChat. No flag or variable leads here.
func OpenDemo(ctx context.Context, config Config, logOutput io.Writer) (*Node, error) {
	config.demo = true
	return Open(ctx, config, logOutput)
}

func (n *Node) demoProviders() []provider.Kind {
	if !n.config.demo {
		return nil
	}
	return []provider.Kind{simulated.Chat(), simulated.Kind(func(ctx context.Context, callbackURL string, body []byte) error {
		channel, secret := path.Split(callbackURL)
		_, err := n.Delivery.Callbacks.Receive(ctx, callback.Post{Channel: ident.Parse(path.Base(channel)), Secret: secret, Body: body})
		return err
	})}
}
