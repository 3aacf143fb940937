package campaign_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// sendTest sends a test of a campaign, and returns what became of each message.
func sendTest(f *apptest.Fixture, campaign string, phones ...string) (outcomes []string) {
	for _, id := range apptest.IDs(apptest.Objects(f.Call("POST "+campaign+"/test", object{"phones": phones})["items"])) {
		outcomes = append(outcomes, f.AwaitOutcome(id.(string)))
	}
	return outcomes
}

func TestATestMessageBypassesTheWindowAndTheCapButNotTheBlacklist(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	f.Channel(gatewaytest.Start(t), object{"priority": 0})
	chosen := f.Channel(f.Gateway, object{"priority": 9})["id"]
	f.Call("PATCH /settings", object{"send_window": apptest.ClosedWindow(), "marketing_caps": []object{{"count": 1, "hours": 24}}})
	f.Call("POST /blacklist", object{"phone": "13900000009"})
	offer := f.Template("marketing", "${name}您好")
	campaign := f.Draft(object{"template_id": offer, "channel_ids": []any{chosen}})

	require.Equal(t, []string{"accepted", "suppressed blacklist"}, sendTest(f, campaign, "13900000000", "+86 139 0000 0000", "13900000009"))
	require.Equal(t, []string{"【鸿雁商城】N0您好，拒收请回复R"}, []string{f.Gateway.Taken()[0].Text})
	single := f.SendMessage(offer, f.Audience[0])
	require.Equal(t, []string{"accepted"}, sendTest(f, campaign, f.Audience[0]))
	require.Equal(t, "pending", f.Call("GET /messages/"+single, nil)["state"], "a single message is no test")

	f.Call("PATCH /settings", object{"send_window": nil})
	require.Equal(t, "accepted", f.AwaitOutcome(single), "the tests took no slot")
	require.Equal(t, []string{"accepted"}, sendTest(f, campaign, f.Audience[0]), "the cap is full")
	state, counted := f.Progress(campaign)
	require.Equal(t, []any{"draft", apptest.Counts{}}, []any{state, counted})
}

func TestAHoldStopsTestMessagesButNotSingleNotices(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	f.Channel(f.Gateway, nil)
	require.NoError(t, f.Node.Delivery.Batches.Hold(t.Context(), f.ID))
	held := apptest.Objects(f.Call("POST "+f.Draft(nil)+"/test", object{"phones": []string{"13800138000"}})["items"])[0]
	require.Equal(t, "accepted", f.AwaitOutcome(f.SendMessage(f.Template("notice", "x"), f.Audience[0])))
	require.Equal(t, f.Audience, f.Gateway.Recipients())
	require.NoError(t, f.Node.Delivery.Batches.Release(t.Context(), f.ID))
	require.Equal(t, "accepted", f.AwaitOutcome(held["id"].(string)))
}

func TestATestMessageUsesTheValuesOfOneCustomer(t *testing.T) {
	f := apptest.NewFixture(t, 40)
	f.Channel(f.Gateway, nil)
	campaign := f.Draft(object{"template_id": f.Template("notice", "${name}在${city}"), "exclude_segment_ids": []string{f.Segment("n == 20")}})
	request, staff := "POST "+campaign+"/test", []string{"13800138000"}
	text := func(body object) any { return apptest.Objects(f.Call(request, body)["items"])[0]["text"] }
	f.Refused(http.StatusConflict, "no_test_values", request, object{"phones": staff})
	f.Call("POST /imports?kind=customers&wait=true", []byte("phone,city\n13900000020,北京\n13900000030,上海\n13900000035,杭州\n"))
	require.Equal(t, "【鸿雁商城】N30在上海", text(object{"phones": staff}))
	require.Equal(t, "【鸿雁商城】N20在北京", text(object{"phones": staff, "customer_id": f.CustomerID(f.Audience[20])}))
	f.Refused(422, "missing_variable", request, object{"phones": staff, "customer_id": f.CustomerID(f.Audience[0])})
	require.Contains(t, f.Refused(422, "phone_masked", request, object{"phones": []string{staff[0], "138****8000"}}), "phones[1]")

	f.ErasePhone(f.Audience[30])
	log := string(f.Try("GET /messages", nil).Raw)
	require.NotContains(t, log, "N30")
	require.Contains(t, log, "N20")
}

func TestTestMessagesHaveADailyLimit(t *testing.T) {
	f := apptest.NewFixture(t, 5)
	f.Channel(f.Gateway, nil)
	request := "POST " + f.Draft(nil) + "/test"
	for range 12 {
		f.Call(request, object{"phones": f.Audience[:4]})
	}
	require.Contains(t, f.Refused(http.StatusTooManyRequests, "too_many_tests", request, object{"phones": f.Audience[:3]}), "2 left")
	f.Call(request, object{"phones": f.Audience[:2]})
	f.Node.Exec(delivery.Schema, "UPDATE batches SET created_at = created_at - 24 * 3600 * 1000")
	f.Call(request, object{"phones": f.Audience})
}
