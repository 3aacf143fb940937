package dispatch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
)

func TestTwentyFiveNotificationsToOneDingTalkRobotArePacedAndNoneIsLost(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	robot := env.StaffChannel(merchant, "dingtalk_robot")
	for range 25 {
		env.Notify(merchant, "逾期提醒", robot)
	}
	var sent []time.Time
	for range 200 {
		calls := env.Round(node)
		env.Answer(node, calls, provider.Accepted)
		sent, env.Now = append(sent, slices.Repeat([]time.Time{env.Now}, len(calls))...), env.Now.Add(530*time.Millisecond)
	}
	require.Len(t, sent, 25)
	for i := range sent[20:] {
		require.Greater(t, sent[i+20].Sub(sent[i]), time.Minute)
	}
}

func TestTwoHundredLinesToWeComAreSplitByBytesOnLineEnds(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	var lines, pieces []string
	for i := range 200 {
		lines = append(lines, fmt.Sprintf("第%d张发票已逾期，请尽快跟进", i))
	}
	id := env.Notify(merchant, strings.Join(lines, "\n"), env.StaffChannel(merchant, "wecom_robot"))
	for range 20 {
		calls := env.Round(node)
		for _, c := range calls {
			pieces = append(pieces, c.Compose()[0].Text)
			require.LessOrEqual(t, len(pieces[len(pieces)-1]), 2048)
		}
		env.Answer(node, calls, provider.Accepted)
		env.Advance(4 * time.Second)
	}
	require.Equal(t, lines, strings.Split(strings.Join(pieces, "\n"), "\n"))
	require.Equal(t, messaging.Accepted, env.Message(id).State)
	require.Equal(t, []string{"逾", "期", "a"}, messaging.Pieces("逾期\na", 4), "a long line is cut between characters")
}

func TestAnUnansweredNotificationTriesTheNextChannelButAWebhookIsRetriedFirst(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	chat, down, hook, last := env.StaffChannel(merchant, "wecom_robot"), env.StaffChannel(merchant, "webhook"), env.StaffChannel(merchant, "webhook"), env.StaffChannel(merchant, "wecom_robot")
	id := env.Notify(merchant, "x", chat, down, hook, last)
	outcomes := map[ident.ID]provider.Outcome{chat.ID: deliverytest.Lost, down.ID: provider.NotTaken, hook.ID: deliverytest.Lost, last.ID: provider.Rejected}
	var tried []ident.ID
	for range 12 {
		for _, c := range env.Round(node) {
			c.Answer.RetryAfter = time.Minute
			env.Answer(node, []*dispatch.Call{c}, outcomes[c.Claim().Channel])
			tried = append(tried, c.Claim().Channel)
		}
		env.Advance(time.Second)
	}
	require.Equal(t, []ident.ID{chat.ID, down.ID, hook.ID, hook.ID, hook.ID, last.ID}, tried)

	env.Advance(2 * time.Minute)
	require.Len(t, env.Round(node), 1, "the one that was down is left to try")
	env.Advance(time.Minute)
	survivor := env.NewDispatcher()
	_, err := survivor.RecoverClaims(t.Context())
	require.NoError(t, err)
	env.Answer(survivor, env.Round(survivor), provider.Rejected)
	env.Round(survivor)
	require.Equal(t, messaging.Failed, env.Message(id).State, "it was sent again after the crash")
}
