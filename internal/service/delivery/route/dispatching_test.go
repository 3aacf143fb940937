package route_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

func TestARollOutTakesItsListAndItsShare(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	fresh := env.Channel(merchant, 100, false, channel.Limits{Rollout: &store.Rollout{Allow: []string{"139 0000 0007"}}})
	env.Channel(merchant, 100, false, channel.Limits{Priority: new(int64(1))})
	env.Launch(merchant, 400)
	require.Equal(t, 1, deliverytest.CountByChannel(env.Drain(node))[fresh.ID])
	_, err := env.Channels.Change(t.Context(), merchant, fresh.ID, channel.ChannelChange{Limits: channel.Limits{Rollout: &store.Rollout{Percent: 25}}})
	require.NoError(t, err)
	env.Launch(merchant, 400)
	require.InDelta(t, 100, deliverytest.CountByChannel(env.Drain(node))[fresh.ID], 45)
}

func TestANotificationThatNamesNoChannelTriesEachOnce(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	robots := []channel.Channel{env.StaffChannel(merchant, "dingtalk_robot"), env.StaffChannel(merchant, "wecom_robot")}
	env.Notify(merchant, "逾期提醒")
	for _, robot := range robots {
		calls := append(env.Round(node), env.Round(node)...)
		require.Len(t, calls, 1)
		require.Equal(t, robot.ID, calls[0].Claim().Channel)
		env.Answer(node, calls, provider.Rejected)
	}
	require.Empty(t, env.Drain(node))
}
