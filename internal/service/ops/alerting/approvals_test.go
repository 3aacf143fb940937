package alerting_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// fakeAliyun has one notice.
type fakeAliyun struct{ *aliyuntest.Server }

func (a fakeAliyun) file(state provider.Review, carriers ...sms.CarrierFiling) {
	a.SetCatalogue(provider.Catalogue{
		Signatures: []provider.FiledSignature{{Name: "鸿雁商城", State: provider.Passed, Carriers: carriers}},
		Templates:  []provider.FiledTemplate{{Code: "SMS_1", Kind: sms.Notice, Wording: "您好", State: state, Reason: "投诉过多"}},
	})
}

func (a fakeAliyun) lists() (count int) {
	for _, call := range a.Calls() {
		if call.Action == "QuerySmsSignList" {
			count++
		}
	}
	return count
}

// syncAfter has every node look for what is due. Their own loops may get there first.
func (c *cluster) syncAfter(passed time.Duration) {
	c.after(passed)
	var racing sync.WaitGroup
	for _, node := range c.nodes {
		racing.Go(func() {
			_, err := node.Delivery.Bindings.SyncDue(c.t.Context())
			assert.NoError(c.t, err)
		})
	}
	racing.Wait()
}

func (r recipient) awaitBinding(template, state string) {
	r.T.Helper()
	apptest.Until(r.T, "the binding is "+state, func() bool { return r.Items("/templates/" + template + "/channels")[0]["state"] == state })
}

func (r recipient) awaitAlert(kind alert.Kind) {
	r.T.Helper()
	apptest.Until(r.T, "it is raised", func() bool {
		r.cluster.after(0)
		return len(r.alerts(kind, "open")) == 1
	})
}

func TestThePeriodicSyncFindsAnApprovalSoonAndThenItsWithdrawal(t *testing.T) {
	c, aliyun := startCluster(t), fakeAliyun{aliyuntest.Start(t)}
	shop := c.shop()
	aliyun.file(provider.InReview)
	template := shop.Template("notice", "您好")
	shop.Call("PUT /templates/"+template+"/channels/"+shop.Create("/channels", object{"name": "ali", "kind": "aliyun", "config": aliyun.Config()}), object{"code": "SMS_1"})
	aliyun.file(provider.Passed)
	c.syncAfter(time.Minute)
	shop.awaitBinding(template, "approved")
	require.Equal(t, 2, aliyun.lists(), "once to bind, and once for both nodes")
	aliyun.file(provider.Declined)
	c.syncAfter(10 * time.Minute)
	require.Equal(t, 2, aliyun.lists(), "nothing is pending")
	require.Empty(t, shop.alerts(alert.ApprovalWithdrawn, ""))

	c.syncAfter(30 * time.Minute)
	shop.awaitBinding(template, "refused")
	shop.requireLifecycle(alert.ApprovalWithdrawn, "on the channel “ali” (投诉过多)", func() {
		aliyun.file(provider.Passed)
		c.syncAfter(time.Minute)
	})
}

func TestACarrierThatBlocksOnThePlatformsChannelIsReportedToBoth(t *testing.T) {
	c, aliyun := startCluster(t), fakeAliyun{aliyuntest.Start(t)}
	shop, operator := c.shop(), c.operator()
	aliyun.file(provider.Passed)
	shared := operator.Create("/admin/channels", object{"name": "shared", "kind": "aliyun", "config": aliyun.Config()})
	operator.Call("PUT /admin/channels/"+shared+"/grants/"+shop.ID.String(), nil)
	template := shop.Template("notice", "您好")
	shop.Call("PUT /templates/"+template+"/channels/"+shared, nil)
	review := "POST /admin/reviews/" + operator.Items("/admin/reviews")[0]["id"].(string)
	operator.Call(review+"/approve", object{"code": "SMS_1"})

	aliyun.file(provider.Passed, sms.CarrierFiling{Carrier: "mobile", State: sms.FilingLapsed}, sms.CarrierFiling{Carrier: "telecom", State: sms.FilingFailed})
	c.syncAfter(30 * time.Minute)
	shop.awaitBinding(template, "blocked_by_carriers")
	require.Len(t, operator.Items("/admin/reviews")[0]["carriers"], 3)
	operator.awaitAlert(alert.CarrierBlocks)
	shop.requireLifecycle(alert.CarrierBlocks, "blocked by China Mobile and China Telecom", func() { operator.Call(review+"/refuse", object{"reason": "重新报备"}) })
	shop.awaitAlert(alert.ApprovalWithdrawn)
	require.Empty(t, operator.alerts(alert.ApprovalWithdrawn, ""), "it was their own decision")
}

func TestASyncThatGoesOnFailingIsReportedUnlessTheKeyWasNeverMeantToList(t *testing.T) {
	c, aliyun := startCluster(t), fakeAliyun{aliyuntest.Start(t)}
	shop, voucher := c.shop(), c.shop()
	aliyun.file(provider.Passed)
	bind := func(r recipient, choice object) string {
		template := r.Template("notice", "您好")
		r.Call("PUT /templates/"+template+"/channels/"+r.Create("/channels", object{"name": "ali", "kind": "aliyun", "config": aliyun.Config()}), choice)
		return template
	}
	bind(shop, object{"code": "SMS_1"})
	vouched := bind(voucher, object{"code": "SMS_9", "wording": "您好"})
	aliyun.Refuse("QuerySmsSignList", "isp.RAM_PERMISSION_DENY")
	c.syncAfter(30 * time.Minute)
	c.after(0)
	require.Empty(t, shop.alerts(alert.SyncFailing, ""), "a short fault is not reported")
	apptest.Until(t, "it has lasted", func() bool {
		c.syncAfter(30 * time.Minute)
		return len(shop.alerts(alert.SyncFailing, "open")) == 1
	})
	require.Empty(t, voucher.alerts(alert.SyncFailing, ""))
	shop.requireLifecycle(alert.SyncFailing, "(isp.RAM_PERMISSION_DENY)", func() {
		aliyun.Refuse("QuerySmsSignList", "")
		c.syncAfter(30 * time.Minute)
	})
	voucher.awaitBinding(vouched, "approved")
}

func TestARefusalInACallOverrulesTheCatalogueForAWhile(t *testing.T) {
	c, aliyun := startCluster(t), fakeAliyun{aliyuntest.Start(t)}
	shop := c.shop()
	aliyun.file(provider.Passed)
	template := shop.Template("notice", "您好")
	channel := shop.Create("/channels", object{"name": "ali", "kind": "aliyun", "config": aliyun.Config(), "timeout_ms": 120_000})
	shop.Call("PUT /templates/"+template+"/channels/"+channel, object{"code": "SMS_1"})
	aliyun.Refuse("", "isv.SMS_TEMPLATE_ILLEGAL")
	shop.Create("/messages", object{"phone": "13800138000", "template_id": template})
	shop.awaitAlert(alert.ApprovalWithdrawn)
	aliyun.Refuse("", "")
	c.syncAfter(2 * time.Minute)
	shop.awaitBinding(template, "refused")
	apptest.Until(t, "the provider has been asked", func() bool { return aliyun.lists() > 1 })
	c.syncAfter(30 * time.Minute)
	apptest.Until(t, "the message goes", func() bool {
		c.syncAfter(time.Second)
		return len(aliyun.Taken()) == 1
	})
}
