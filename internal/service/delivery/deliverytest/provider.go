package deliverytest

import (
	"context"
	"encoding/json"
	"log/slog"
	"path"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/callback"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// FakeKind is the kind of SMS channel whose provider is the Env. Its configuration may have BatchSize, Lookup,
// FindsReceipts, CountsParts, and a Gateway that names where it sends.
const FakeKind = "fake"

type fakeSender struct {
	provider.Sender       // It is nil, since the test answers the calls.
	env                   *Env
	BatchSize             int
	Lookup, FindsReceipts bool
	CountsParts           bool
	Gateway               string
}

type fakeFinder struct{ *fakeSender }

func (env *Env) openFake(setup provider.Setup) (provider.Sender, error) {
	fake := &fakeSender{env: env}
	if err := json.Unmarshal(setup.Config, fake); err != nil {
		return nil, err
	}
	if fake.Lookup {
		return fakeFinder{fake}, nil
	}
	return fake, nil
}

func (f *fakeSender) Describe() provider.Description {
	return provider.Description{BatchSize: f.BatchSize, Destination: f.Gateway, FindsReceipts: f.FindsReceipts, CountsParts: f.CountsParts}
}

func (f *fakeSender) ReadCallback(posted provider.CallbackRequest) (inbound provider.Inbound, err error) {
	return inbound, json.Unmarshal(posted.Body, &inbound)
}

func (f *fakeSender) Acknowledgement() (contentType, body string) { return "", "" }

func (f fakeFinder) Find(_ context.Context, questions []provider.Lookup) (map[string]provider.LookupResult, error) {
	found := map[string]provider.LookupResult{}
	for _, q := range questions {
		found[q.ID] = provider.LookupResult{Outcome: provider.Absent}
		if len(f.env.Taken[q.ID]) > 0 {
			found[q.ID] = provider.LookupResult{Outcome: provider.Accepted, Receipt: f.env.Receipts[q.ID]}
		}
		f.env.Lookups++
	}
	return found, nil
}

// Post sends receipts and replies to the callback of a FakeKind channel.
func (env *Env) Post(to channel.Channel, inbound provider.Inbound) {
	require.NoError(env.t, env.TryPost(to, inbound))
}

// TryPost is Post for a callback that may fail.
func (env *Env) TryPost(to channel.Channel, inbound provider.Inbound) error {
	body, err := json.Marshal(inbound)
	if err != nil {
		return err
	}
	_, err = env.Callbacks.Receive(env.t.Context(), callback.Post{Channel: to.ID, Secret: path.Base(to.CallbackURL), Body: body})
	return err
}

// Puller returns a function that pulls once from each of a channel's sources, and returns the failure code if any. It
// uses the configuration that the channel has when Puller is called.
func (env *Env) Puller(id ident.ID) func() (code string) {
	c, err := store.ChannelOfCallback(env.t.Context(), env.DB, id)
	require.NoError(env.t, err)
	sender, err := env.Channels.Sender(c)
	require.NoError(env.t, err)
	return func() string {
		_, code := sender.(provider.Puller).TryPulls(env.t.Context(), env.Callbacks.Inbox(c, slog.New(slog.DiscardHandler)))
		return code
	}
}
