package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func requireOneOptOut(t *testing.T, shop *apptest.Shop, number string) {
	apptest.Until(t, "the opt-out is heard", func() bool { return len(shop.Items("/blacklist")) > 0 })
	require.Equal(t, number, shop.Items("/blacklist")[0]["phone"])
	require.Len(t, shop.Items("/replies"), 1)
}

func TestAnOptOutFromAliyunsQueueOutlivesAKill(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"fetched", "stored"} {
		t.Run(step, func(t *testing.T) {
			s, aliyun := newServer(t), aliyuntest.StartQueues(t)
			s.start("pull." + step)
			shop := s.shop()
			shop.Create("/channels", object{"name": "aliyun", "kind": "aliyun", "config": aliyun.Config()})
			aliyun.Add(aliyuntest.ReplyQueue, aliyuntest.Reply("+8613800138000", "R", 1))
			require.EqualError(t, <-s.exited, "signal: killed")
			require.Equal(t, 1, aliyun.Left())

			aliyun.Reveal()
			s.start("")
			apptest.Until(t, "the item is deleted", func() bool { return aliyun.Left() == 0 })
			requireOneOptOut(t, shop, "+8613800138000")
		})
	}
}

func TestAnOptOutThatTencentHandedOutOnceOutlivesAKill(t *testing.T) {
	s, tencent := newServer(t), tencenttest.StartPulls(t)
	s.start("pull.fetched")
	shop := s.shop().Unlimited()
	audience := shop.AddCustomers(3)
	channel := shop.Create("/channels", object{"name": "tencent", "kind": "tencent", "config": tencent.Config(), "timeout_ms": 3000})
	offer := object{"template_id": shop.FiledOffer(tencent, channel)}
	shop.Await(shop.Launch(offer), "finished")
	tencent.AddReply(audience[2], "R", time.Now())
	require.EqualError(t, <-s.exited, "signal: killed")
	require.Zero(t, tencent.Left(), "no pull will bring it again")

	s.start("")
	require.Equal(t, apptest.Counts{"accepted": 2, "suppressed": 1}, shop.Await(shop.Launch(offer), "finished"), "it waited for the recheck")
	requireOneOptOut(t, shop, audience[2])
}
