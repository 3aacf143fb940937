package callback_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestInACallToAliyunOnlyTheNumberAtFaultOptsOut(t *testing.T) {
	t.Parallel()
	const code = "isv.CUSTOMER_REFUSED"
	f := apptest.NewAliyunFixture(t, 60_000)
	numbers := f.AddCustomers(4)
	f.Aliyun.Refuse(numbers[2], code)
	campaign := f.Launch(object{"template_id": f.ImportOffer()})
	require.Equal(t, apptest.Counts{"accepted": 3, "failed": 1}, f.Await(campaign, "finished"))

	apptest.PostCallback(t, f.CallbackURL, f.Aliyun.Report(numbers[0], code)) // It echoes the refusal of the whole call.
	apptest.PostCallback(t, f.CallbackURL, f.Aliyun.Report(numbers[3], "CUSTOMER_REFUSED"))
	apptest.PostCallback(t, f.CallbackURL, f.Aliyun.Report(numbers[1], "isv.BLACK_KEY_CONTROL_LIMIT"))
	f.AwaitCounts(campaign, apptest.Counts{"accepted": 2, "undelivered": 1, "failed": 1})
	require.Equal(t, []any{numbers[1], numbers[2]}, apptest.Pluck(f.Items("/blacklist"), "phone"))
}

func TestAMaskedReplyThatATextAskedForHoldsEachNumberThatFits(t *testing.T) {
	t.Parallel()
	f := apptest.NewAliyunFixture(t, 60_000)
	f.Aliyun.SetCatalogue(apptest.OfferCatalogue("SMS_1", "会员日八折，退订回Q", provider.Passed))
	f.AddCustomers(2)
	template := f.Create(f.ChannelPath+"/catalogue/import", object{"code": "SMS_1", "signature": apptest.Signature})
	require.Equal(t, apptest.Counts{"accepted": 2}, f.Await(f.Launch(object{"template_id": template}), "finished"))
	apptest.PostCallback(t, f.CallbackURL, aliyuntest.Reply("+86"+f.Aliyun.Taken()[0].Number[:7]+"****", "Q", 1))
	require.Equal(t, []any{"possible", "possible"}, apptest.Pluck(f.Items("/replies?unclear=true"), "sender"))
	require.Equal(t, apptest.Counts{"suppressed": 2}, f.Await(f.Launch(object{"template_id": template}), "finished"))
}

func TestAliyunsQueuesArePulledWhileTheChannelIsOffAndDuplicatesAreDropped(t *testing.T) {
	t.Parallel()
	shop, aliyun := apptest.Start(t).Shop().Unlimited(), aliyuntest.StartQueues(t)
	numbers := shop.AddCustomers(2)
	made := shop.Call("POST /channels", object{"name": "aliyun", "kind": "aliyun", "config": aliyun.Config()})
	campaign := shop.Launch(object{"template_id": shop.FiledOffer(aliyun, made["id"].(string))})
	shop.Await(campaign, "finished")
	shop.Call("PATCH /channels/"+made["id"].(string), object{"enabled": false})

	apptest.PostCallback(t, made["callback_url"].(string), aliyuntest.Reply(numbers[0], "好", 1))
	aliyun.Add(aliyuntest.ReplyQueue, aliyuntest.Reply(numbers[0], "好", 1))
	for range 2 {
		aliyun.Add(aliyuntest.ReplyQueue, aliyuntest.Reply(numbers[1], "R", 2))
		aliyun.Add(aliyuntest.ReportQueue, aliyun.Report(numbers[0], "DELIVERED"))
	}
	apptest.Until(t, "the queues are empty", func() bool { return aliyun.Left() == 0 })
	shop.AwaitCounts(campaign, apptest.Counts{"accepted": 1, "delivered": 1})
	require.Equal(t, []any{"R", "好"}, apptest.Pluck(shop.Items("/replies"), "text"))
	require.Equal(t, []any{numbers[1]}, apptest.Pluck(shop.Items("/blacklist"), "phone"))
}
