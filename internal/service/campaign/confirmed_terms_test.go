package campaign_test

import (
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAScheduledCampaignKeepsItsTextRulesPricesAndApproval(t *testing.T) {
	f := apptest.NewFixture(t, 5)
	channel := "/channels/" + f.Channel(f.Gateway, object{"price": "0.045"})["id"].(string)
	template, segment := f.Template("marketing", "九折"), f.Segment(`n < 2 || "new" in tags`)
	campaign := f.Draft(object{"name": "周末", "template_id": template, "segment_ids": []string{segment}, "send_at": inHalfAnHour()})
	f.Call("PATCH /settings", object{"require_approval": true})
	f.Member(access.Finance).Call("POST "+campaign+"/approve", object{})
	revision := f.Call("POST "+campaign+"/launch", nil)["revision"]

	keptBy := []any{object{"id": path.Base(campaign), "name": "周末"}}
	require.Empty(t, f.Call("PATCH /templates/"+template, object{"name": "renamed"})["kept_by"])
	require.Equal(t, keptBy, f.Call("PATCH /templates/"+template, object{"body": "免费"})["kept_by"])
	require.Equal(t, keptBy, f.Call("PATCH /segments/"+segment, object{"rule": "true"})["kept_by"])
	require.Empty(t, f.Call("PATCH "+channel, object{"price": "0.0450"})["kept_by"])
	require.Equal(t, keptBy, f.Call("PATCH "+channel, object{"price": "1"})["kept_by"])
	f.Create("/customers", object{"phone": "13800138000", "tags": []string{"new"}})

	shown := f.Call("GET "+campaign, nil)
	require.Equal(t, []any{revision, "九折", true, []any{segment}, false},
		[]any{shown["revision"], shown["wording"].(object)["body"], shown["keeps_old_text"], shown["keeps_old_rules"], shown["needs_approval"]})
	require.Equal(t, "0.135", f.Preflight(campaign)["cost"].(object)["expected"])

	require.Contains(t, apptest.Objects(f.Call("POST "+campaign+"/test", object{"phones": []string{"13700137000"}})["items"])[0]["text"], "九折")

	require.NoError(t, runSendJob(t, f.Node, f.Shop, campaign))
	require.Equal(t, apptest.Counts{"accepted": 3}, f.Await(campaign, "finished"), "only the audience is read at its time")
	require.Equal(t, "0.135", f.Call("GET "+campaign, nil)["cost"])
	for _, taken := range f.Gateway.Taken() {
		require.Equal(t, "【鸿雁商城】九折，拒收请回复R", taken.Text)
	}
}

func TestEditingAScheduledCampaignAdoptsTheNewText(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	f.Channel(f.Gateway, nil)
	template := f.Template("marketing", "九折")
	campaign := f.Launch(object{"template_id": template, "send_at": inHalfAnHour()})
	f.Call("PATCH /templates/"+template, object{"body": "八折"})
	require.Equal(t, "八折", f.Call("PATCH "+campaign, object{})["wording"].(object)["body"])
}

func TestAScheduledSandboxCampaignStaysInTheSandbox(t *testing.T) {
	f := apptest.NewFixture(t, 2)
	f.Create("/channels", object{"name": "sandbox", "kind": "sandbox"})
	campaign := f.Launch(object{"send_at": inHalfAnHour()})
	require.Equal(t, true, f.Call("GET "+campaign, nil)["sandbox"])
	f.Channel(f.Gateway, nil)
	require.NoError(t, runSendJob(t, f.Node, f.Shop, campaign))
	require.Equal(t, apptest.Counts{"accepted": 2}, f.Await(campaign, "finished"))
	require.Empty(t, f.Gateway.Taken())
}

func TestAScheduledCampaignThatFailsAlertsAndFailsItsRun(t *testing.T) {
	f := apptest.NewPricedFixture(t, 0)
	f.AddCustomers(2)
	campaign := f.Launch(object{"name": "周末", "template_id": f.TemplateID, "send_at": inHalfAnHour()})
	require.ErrorContains(t, runSendJob(t, f.Node, f.Shop, campaign), "wallet")
	f.Node.AwaitAlert(f.Shop, "/alerts", "“周末” could not be launched")
}

func TestTheWalletNeedNotCoverSuppressedRecipients(t *testing.T) {
	f := apptest.NewPricedFixture(t, 0)
	for _, number := range f.AddCustomers(10)[:6] {
		f.Call("POST /blacklist", object{"phone": number})
	}
	f.Admin.Call(f.TopUpRequest(), object{"amount": "0.18", "reference": "1"})
	campaign := f.Draft(object{"template_id": f.TemplateID, "send_at": inHalfAnHour()})
	require.Equal(t, object{"currency": "CNY", "expected": "0.18", "reserve": "0.18", "balance": "0.18", "affordable": true},
		f.Preflight(campaign)["cost"])
	f.Call("POST "+campaign+"/launch", nil)
	f.Admin.Call("PATCH /admin"+f.ChannelPath, object{"price": "0.09"})
	require.NoError(t, runSendJob(t, f.Node, f.Shop, campaign))
	require.Equal(t, apptest.Counts{"accepted": 4, "suppressed": 6}, f.Await(campaign, "finished"))
	require.Equal(t, "0.18", f.Call("GET /wallet", nil)["spent"])
}
