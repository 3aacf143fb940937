package deliverytest

import (
	"context"
	"encoding/json"
	"path"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/callback"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
)

// FakeKind is the kind of SMS channel whose provider is the World. Its configuration may have BatchSize, Lookup,
// FindsReceipts, CountsParts, and a Gateway that names where it sends.
const FakeKind = "fake"

type fakeSender struct {
	provider.Sender       // It is nil, since the test answers the calls.
	world                 *World
	BatchSize             int
	Lookup, FindsReceipts bool
	CountsParts           bool
	Gateway               string
}

type fakeFinder struct{ *fakeSender }

func (w *World) openFake(setup provider.Setup) (provider.Sender, error) {
	fake := &fakeSender{world: w}
	if err := json.Unmarshal(setup.Config, fake); err != nil || !fake.Lookup {
		return fake, err
	}
	return fakeFinder{fake}, nil
}

func (f *fakeSender) Describe() provider.Description {
	return provider.Description{BatchSize: f.BatchSize, Destination: f.Gateway, FindsReceipts: f.FindsReceipts, CountsParts: f.CountsParts}
}

func (f *fakeSender) ReadCallback(posted provider.Posted) (inbound provider.Inbound, err error) {
	return inbound, json.Unmarshal(posted.Body, &inbound)
}

func (f *fakeSender) Acknowledgement() (contentType, body string) { return "", "" }

func (f fakeFinder) Find(_ context.Context, questions []provider.Question) (map[string]provider.Finding, error) {
	found := map[string]provider.Finding{}
	for _, q := range questions {
		if found[q.ID] = (provider.Finding{Outcome: provider.Absent}); len(f.world.Taken[q.ID]) > 0 {
			found[q.ID] = provider.Finding{Outcome: provider.Accepted, Receipt: f.world.Receipts[q.ID]}
		}
		f.world.Asked++
	}
	return found, nil
}

// Post sends receipts and replies to the callback of a FakeKind channel.
func (w *World) Post(to channel.Channel, inbound provider.Inbound) {
	body, err := json.Marshal(inbound)
	require.NoError(w.t, err)
	_, err = w.Callbacks.Receive(w.t.Context(), callback.Post{Channel: to.ID, Secret: path.Base(to.CallbackURL), Body: body})
	require.NoError(w.t, err)
}
