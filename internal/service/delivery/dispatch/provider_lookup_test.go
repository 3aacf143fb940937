package dispatch_test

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

type object = apptest.Object

func TestALookupAtAliyunSettlesWhatItRefusedLater(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 60_000)
	numbers := f.AddCustomers(1)
	f.Aliyun.LoseAnswers(true)
	campaign := f.Launch(object{"template_id": f.ImportOffer()})
	f.AwaitCounts(campaign, apptest.Counts{"unknown": 1})
	f.Aliyun.Change(func(state *aliyuntest.State) { state.Taken[0].Report = "isv.BLACK_KEY_CONTROL_LIMIT" })
	f.Node.Advance(3 * time.Minute)
	require.Equal(t, apptest.Counts{"undelivered": 1}, f.Await(campaign, "finished"))
	require.Equal(t, []any{numbers[0]}, apptest.Pluck(f.Items("/blacklist"), "phone"))
	require.Len(t, f.Aliyun.Taken(), 1)
}

func TestALookupAtAliyunBlamesNobodyForACallThatItMayHaveRefused(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 60_000)
	f.AddCustomers(3)
	f.Aliyun.LoseAnswers(true)
	campaign := f.Launch(object{"template_id": f.ImportOffer()})
	f.AwaitCounts(campaign, apptest.Counts{"unknown": 3})
	f.Aliyun.Change(func(state *aliyuntest.State) {
		for i := range state.Taken {
			state.Taken[i].Report = "isv.BLACK_KEY_CONTROL_LIMIT"
		}
	})
	f.Node.Advance(3 * time.Minute)
	require.Equal(t, apptest.Counts{"unknown": 3}, f.Await(campaign, "finished"))
	require.Empty(t, f.Items("/blacklist"))
	require.Len(t, f.Aliyun.Taken(), 3)
}

func TestALookupAtTencentTellsALostCallFromAnotherOfTheSameText(t *testing.T) {
	t.Parallel()
	node, tencent := apptest.Start(t), tencenttest.Start(t)
	shop := node.Shop().Unlimited()
	tencent.SetCatalogue(apptest.OfferCatalogue("449739", "${1}您好，拒收请回复R", provider.Passed))
	channel := shop.Call("POST /channels", object{"name": "tencent", "kind": "tencent", "config": tencent.Config(), "timeout_ms": 60_000})
	template := shop.Create(fmt.Sprint("/channels/", channel["id"], "/catalogue/import"),
		object{"code": "449739", "kind": "marketing", "signature": apptest.Signature, "variables": object{"1": "name"}})
	number := shop.AddCustomers(1)[0]
	require.Equal(t, apptest.Counts{"accepted": 1}, shop.Await(shop.Launch(object{"template_id": template}), "finished"))
	tencent.LoseAnswers(true)
	lost := shop.Launch(object{"template_id": template})
	shop.AwaitCounts(lost, apptest.Counts{"unknown": 1})
	node.Advance(3 * time.Minute)
	require.Equal(t, apptest.Counts{"accepted": 1}, shop.Await(lost, "finished"))

	apptest.PostCallback(t, channel["callback_url"].(string), tencent.Report(number, "DELIVRD"))
	shop.AwaitCounts(lost, apptest.Counts{"delivered": 1})
	require.Len(t, tencent.Taken(), 2)
}

func TestALookupAtAliyunConfirmsALostCall(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 4000)
	f.AddCustomers(3)
	f.Aliyun.LoseAnswers(true)
	require.Equal(t, apptest.Counts{"accepted": 3}, f.Await(f.Launch(object{"template_id": f.ImportOffer()}), "finished"))
	require.Len(t, f.Aliyun.Taken(), 3)
	require.GreaterOrEqual(t, apptest.CountCalls(f.Aliyun.Calls(), "QuerySendDetails"), 3)
}
