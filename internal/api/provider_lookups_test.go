package api_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestInACallToAliyunOnlyTheNumberAtFaultOptsOut(t *testing.T) {
	t.Parallel()
	const code = "isv.CUSTOMER_REFUSED"
	r := newAliyunRig(t, 60_000)
	numbers := r.AddCustomers(4)
	r.aliyun.Refuse(numbers[2], code)
	campaign := r.Launch(object{"template_id": r.importOffer()})
	require.Equal(t, counts{"accepted": 3, "failed": 1}, r.Await(campaign, "finished"))

	pushInbound(t, r.callback, r.aliyun.Report(numbers[0], code)) // It echoes the refusal of the whole call.
	pushInbound(t, r.callback, r.aliyun.Report(numbers[3], "CUSTOMER_REFUSED"))
	pushInbound(t, r.callback, r.aliyun.Report(numbers[1], "isv.BLACK_KEY_CONTROL_LIMIT"))
	r.AwaitCounts(campaign, counts{"accepted": 2, "undelivered": 1, "failed": 1})
	require.Equal(t, []any{numbers[1], numbers[2]}, pluck(r.Items("/blacklist"), "phone"))
}

func TestALookupAtAliyunSettlesWhatItRefusedLater(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 60_000)
	numbers := r.AddCustomers(1)
	r.aliyun.LoseAnswers(true)
	campaign := r.Launch(object{"template_id": r.importOffer()})
	r.AwaitCounts(campaign, counts{"unknown": 1})
	r.aliyun.Change(func(state *aliyuntest.State) { state.Taken[0].Report = "isv.BLACK_KEY_CONTROL_LIMIT" })
	r.node.Advance(3 * time.Minute)
	require.Equal(t, counts{"undelivered": 1}, r.Await(campaign, "finished"))
	require.Equal(t, []any{numbers[0]}, pluck(r.Items("/blacklist"), "phone"))
	require.Len(t, r.aliyun.Taken(), 1)
}

func TestALookupAtAliyunBlamesNobodyForACallThatItMayHaveRefused(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 60_000)
	r.AddCustomers(3)
	r.aliyun.LoseAnswers(true)
	campaign := r.Launch(object{"template_id": r.importOffer()})
	r.AwaitCounts(campaign, counts{"unknown": 3})
	r.aliyun.Change(func(state *aliyuntest.State) {
		for i := range state.Taken {
			state.Taken[i].Report = "isv.BLACK_KEY_CONTROL_LIMIT"
		}
	})
	r.node.Advance(3 * time.Minute)
	require.Equal(t, counts{"unknown": 3}, r.Await(campaign, "finished"))
	require.Empty(t, r.Items("/blacklist"))
	require.Len(t, r.aliyun.Taken(), 3)
}

func TestAMaskedReplyThatATextAskedForHoldsEachNumberThatFits(t *testing.T) {
	t.Parallel()
	r := newAliyunRig(t, 60_000)
	r.aliyun.SetCatalogue(filedOffer("SMS_1", "会员日八折，退订回Q", provider.Passed))
	r.AddCustomers(2)
	template := r.Create(r.channel+"/catalogue/import", object{"code": "SMS_1", "signature": filedSignature})
	require.Equal(t, counts{"accepted": 2}, r.Await(r.Launch(object{"template_id": template}), "finished"))
	pushInbound(t, r.callback, aliyuntest.Reply("+86"+r.aliyun.Taken()[0].Number[:7]+"****", "Q", 1))
	require.Equal(t, []any{"possible", "possible"}, pluck(r.Items("/replies?unclear=true"), "sender"))
	require.Equal(t, counts{"suppressed": 2}, r.Await(r.Launch(object{"template_id": template}), "finished"))
}

func TestALookupAtTencentTellsALostCallFromAnotherOfTheSameText(t *testing.T) {
	t.Parallel()
	node, tencent := apptest.Start(t), tencenttest.Start(t)
	shop := node.Shop().Unlimited()
	tencent.SetCatalogue(filedOffer("449739", "${1}您好，拒收请回复R", provider.Passed))
	channel := shop.Call("POST /channels", object{"name": "tencent", "kind": "tencent", "config": tencent.Config(), "timeout_ms": 60_000})
	template := shop.Create(fmt.Sprint("/channels/", channel["id"], "/catalogue/import"),
		object{"code": "449739", "kind": "marketing", "signature": filedSignature, "variables": object{"1": "name"}})
	number := shop.AddCustomers(1)[0]
	require.Equal(t, counts{"accepted": 1}, shop.Await(shop.Launch(object{"template_id": template}), "finished"))
	tencent.LoseAnswers(true)
	lost := shop.Launch(object{"template_id": template})
	shop.AwaitCounts(lost, counts{"unknown": 1})
	node.Advance(3 * time.Minute)
	require.Equal(t, counts{"accepted": 1}, shop.Await(lost, "finished"))

	pushInbound(t, channel["callback_url"].(string), tencent.Report(number, "DELIVRD"))
	shop.AwaitCounts(lost, counts{"delivered": 1})
	require.Len(t, tencent.Taken(), 2)
}
