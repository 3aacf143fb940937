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
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
)

func TestTwentyFiveNotificationsToOneDingTalkRobotArePacedAndNoneIsLost(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	robot := w.StaffChannel(merchant, "dingtalk_robot")
	for range 25 {
		w.Notify(merchant, "逾期提醒", robot)
	}
	var sent []time.Time
	for range 200 {
		calls := w.Round(node)
		w.Answer(node, calls, provider.Accepted)
		sent, w.Now = append(sent, slices.Repeat([]time.Time{w.Now}, len(calls))...), w.Now.Add(530*time.Millisecond)
	}
	require.Len(t, sent, 25)
	for i := range sent[20:] {
		require.Greater(t, sent[i+20].Sub(sent[i]), time.Minute)
	}
}

func TestTwoHundredLinesToWeComAreSplitByBytesOnLineEnds(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	var lines, pieces []string
	for i := range 200 {
		lines = append(lines, fmt.Sprintf("第%d张发票已逾期，请尽快跟进", i))
	}
	id := w.Notify(merchant, strings.Join(lines, "\n"), w.StaffChannel(merchant, "wecom_robot"))
	for range 20 {
		calls := w.Round(node)
		for _, c := range calls {
			pieces = append(pieces, c.Compose()[0].Text)
			require.LessOrEqual(t, len(pieces[len(pieces)-1]), 2048)
		}
		w.Answer(node, calls, provider.Accepted)
		w.Advance(4 * time.Second)
	}
	require.Equal(t, lines, strings.Split(strings.Join(pieces, "\n"), "\n"))
	require.Equal(t, messaging.Accepted, w.Message(id).State)
	require.Equal(t, []string{"逾", "期", "a"}, messaging.Pieces("逾期\na", 4), "a long line is cut between characters")
}

func TestAnUnansweredNotificationTriesTheNextChannelButAWebhookIsRetriedFirst(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	chat, down, hook, last := w.StaffChannel(merchant, "wecom_robot"), w.StaffChannel(merchant, "webhook"), w.StaffChannel(merchant, "webhook"), w.StaffChannel(merchant, "wecom_robot")
	id := w.Notify(merchant, "x", chat, down, hook, last)
	outcomes := map[ident.ID]provider.Outcome{chat.ID: deliverytest.Lost, down.ID: provider.NotTaken, hook.ID: deliverytest.Lost, last.ID: provider.Rejected}
	var tried []ident.ID
	for range 12 {
		for _, c := range w.Round(node) {
			c.Answer.RetryAfter = time.Minute
			w.Answer(node, []*dispatch.Call{c}, outcomes[c.Claim().Channel])
			tried = append(tried, c.Claim().Channel)
		}
		w.Advance(time.Second)
	}
	require.Equal(t, []ident.ID{chat.ID, down.ID, hook.ID, hook.ID, hook.ID, last.ID}, tried)

	w.Advance(2 * time.Minute)
	require.Len(t, w.Round(node), 1, "the one that was down is left to try")
	w.Advance(time.Minute)
	survivor := w.Node()
	_, err := survivor.RecoverClaims(t.Context())
	require.NoError(t, err)
	w.Answer(survivor, w.Round(survivor), provider.Rejected)
	w.Round(survivor)
	require.Equal(t, messaging.Failed, w.Message(id).State, "it was sent again after the crash")
}

func TestANotificationThatNamesNoChannelTriesEachOnce(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	robots := []channel.Channel{w.StaffChannel(merchant, "dingtalk_robot"), w.StaffChannel(merchant, "wecom_robot")}
	w.Notify(merchant, "逾期提醒")
	for _, robot := range robots {
		calls := append(w.Round(node), w.Round(node)...)
		require.Len(t, calls, 1)
		require.Equal(t, robot.ID, calls[0].Claim().Channel)
		w.Answer(node, calls, provider.Rejected)
	}
	require.Empty(t, w.Drain(node))
}
