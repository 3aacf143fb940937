package route_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider/sandbox"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// newBatch returns a marketing batch whose template is approved on the channels that the merchant has at this point.
func newBatch(t *testing.T, env *deliverytest.Env, merchant ident.Merchant) *store.Batch {
	batch, err := store.GetBatch(t.Context(), env.DB, merchant, env.Begin(merchant, time.Time{}))
	require.NoError(t, err)
	return &batch
}

func newPlan(t *testing.T, env *deliverytest.Env, batch *store.Batch) *route.Plan {
	options, err := route.ReadOptions(t.Context(), env.DB, batch)
	require.NoError(t, err)
	plan, err := options.Plan(env.Channels.Sender, batch)
	require.NoError(t, err)
	return plan
}

// channelsFor returns the channels that may carry a message to a number, best first, or why there are none.
func channelsFor(plan *route.Plan, number phone.Number) (channels []ident.ID, reason messaging.Reason) {
	routes, refusal := plan.RoutesFor(&messaging.Message{Recipient: string(number)})
	for i, r := range plan.Routes {
		if routes.Has(i) {
			channels = append(channels, r.ID)
		}
	}
	return channels, refusal.Reason
}

func TestAMessageGetsTheChannelsOfItsCountryInOrderOfPriority(t *testing.T) {
	env, _ := deliverytest.Start(t)
	merchant := env.Merchant()
	spare := env.Channel(merchant, 1, false, channel.Limits{Priority: new(int64(1)), Countries: []string{"CN", "GB"}})
	mainland := env.Channel(merchant, 1, false, channel.Limits{Countries: []string{"CN"}})
	plan := newPlan(t, env, newBatch(t, env, merchant))

	for number, want := range map[phone.Number][]ident.ID{"+8613800138000": {mainland.ID, spare.ID}, "+447400123456": {spare.ID}} {
		channels, reason := channelsFor(plan, number)
		require.Equal(t, want, channels, number)
		require.Empty(t, reason, number)
	}
	channels, reason := channelsFor(plan, "+14155550123")
	require.Empty(t, channels)
	require.Equal(t, messaging.NoRoute, reason)
}

func TestAMessageWaitsForADisabledChannelAndIsNotRefused(t *testing.T) {
	env, _ := deliverytest.Start(t)
	merchant := env.Merchant()
	disabled := env.Channel(merchant, 1, false, channel.Limits{Enabled: new(false), Countries: []string{"CN"}})
	plan := newPlan(t, env, newBatch(t, env, merchant))

	require.False(t, plan.HasActiveRoute())
	channels, reason := channelsFor(plan, deliverytest.Number(0))
	require.Equal(t, []ident.ID{disabled.ID}, channels)
	require.Empty(t, reason)
}

func TestASandboxNeverSharesABatchWithARealChannel(t *testing.T) {
	env, _ := deliverytest.Start(t)
	merchant := env.Merchant()
	sandboxID := env.ChannelOfKind(merchant, sandbox.Name, nil, channel.Limits{}).ID
	sandboxBatch := newBatch(t, env, merchant)
	realID := env.Channel(merchant, 1, false, channel.Limits{}).ID
	realBatch := newBatch(t, env, merchant)

	for batch, want := range map[*store.Batch]ident.ID{sandboxBatch: sandboxID, realBatch: realID} {
		channels, _ := channelsFor(newPlan(t, env, batch), deliverytest.Number(0))
		require.Equal(t, []ident.ID{want}, channels)
	}
	realBatch.Channels = []ident.ID{sandboxID, realID}
	err := route.Choose(t.Context(), env.DB, realBatch)
	require.Error(t, err)
	require.Equal(t, "sandbox_mixed", problem.From(err).Code)
}

func TestABatchReservesForItsMostExpensiveSharedChannel(t *testing.T) {
	env, _ := deliverytest.Start(t)
	merchant := env.Merchant()
	env.SharedChannel("0.05", channel.Limits{}, merchant)
	env.SharedChannel("0.03", channel.Limits{Priority: new(int64(1))}, merchant)
	env.Channel(merchant, 1, false, channel.Limits{Price: new("0.09")})

	require.Equal(t, "0.05", newBatch(t, env, merchant).Tariff.Reserve.In("CNY"), "the merchant's own channel needs no reserve")
}
