package dispatch_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
)

// eventOf returns the type of a call's event, or "" for an SMS.
func eventOf(t *testing.T, c *dispatch.Call) messaging.Event {
	var envelope struct{ Type messaging.Event }
	if body := c.Compose()[0].Event; len(body) > 0 {
		require.NoError(t, json.Unmarshal(body, &envelope))
	}
	return envelope.Type
}

func TestACampaignsEventsGoAfterAllOthersAndCodesBeforeBoth(t *testing.T) {
	const audience = 50
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	gateway := env.Channel(merchant, audience, false, channel.Limits{})
	_, err := env.Channels.Change(t.Context(), merchant, env.StaffChannel(merchant, "webhook").ID, channel.ChannelChange{Limits: channel.Limits{
		MaxInFlight: new(int64(1)),
		Events:      []messaging.Event{messaging.MessageOutcome, messaging.CampaignOutcome, messaging.ReplyReceived, messaging.OptedOut},
	}})
	require.NoError(t, err)
	env.Launch(merchant, audience)
	env.SendCode(merchant)
	env.Answer(node, env.Round(node), provider.Accepted)
	_, err = node.Round(t.Context(), false) // It records the answers, and claims nothing.
	require.NoError(t, err)
	env.Post(gateway, provider.Inbound{Replies: []provider.Reply{{From: string(deliverytest.Number(0)), Text: "TD"}}})
	env.SendCode(merchant)

	var order []messaging.Event
	for _, c := range env.Drain(node) {
		order = append(order, eventOf(t, c))
	}
	require.Len(t, order, 5+audience)
	require.Empty(t, order[0], "the code goes first")
	require.ElementsMatch(t, []messaging.Event{messaging.MessageOutcome, messaging.ReplyReceived, messaging.OptedOut, messaging.MessageOutcome}, order[1:5])
}

func TestEachWebhookHasOneBatchADayForEachLane(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 1, false, channel.Limits{})
	for range 2 {
		_, err := env.Channels.Change(t.Context(), merchant, env.StaffChannel(merchant, "webhook").ID,
			channel.ChannelChange{Limits: channel.Limits{Events: []messaging.Event{messaging.MessageOutcome, messaging.CampaignOutcome}}})
		require.NoError(t, err)
	}
	events := map[ident.ID]int{}
	for range 3 {
		env.Launch(merchant, 1)
		env.SendCode(merchant)
		for _, c := range env.Drain(node) {
			if eventOf(t, c) != "" {
				events[c.Claim().Batch]++
			}
		}
	}
	require.Equal(t, []int{3, 3, 3, 3}, slices.Collect(maps.Values(events)))
}
