package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
)

// test sends a test of a campaign, and returns what became of each message.
func (r *rig) test(campaign string, phones ...string) (outcomes []string) {
	for _, id := range ids(objects(r.Call("POST "+campaign+"/test", object{"phones": phones})["items"])) {
		outcomes = append(outcomes, r.settled(id.(string)))
	}
	return outcomes
}

func TestATestPassesTheWindowAndTheCapButNotTheBlacklist(t *testing.T) {
	r := newRig(t, 1)
	r.Channel(gatewaytest.Start(t), object{"priority": 0})
	chosen := r.Channel(r.gateway, object{"priority": 9})["id"]
	r.Call("PATCH /settings", object{"send_window": closedWindow(), "marketing_caps": []object{{"count": 1, "hours": 24}}})
	r.Call("POST /blacklist", object{"phone": "13900000009"})
	offer := r.Template("marketing", "${name}您好")
	campaign := r.Draft(object{"template_id": offer, "channel_ids": []any{chosen}})

	require.Equal(t, []string{"accepted", "suppressed blacklist"}, r.test(campaign, "13900000000", "+86 139 0000 0000", "13900000009"))
	require.Equal(t, []string{"【鸿雁商城】N0您好，拒收请回复R"}, []string{r.gateway.Taken()[0].Text})
	single := r.send(offer, r.audience[0])
	require.Equal(t, []string{"accepted"}, r.test(campaign, r.audience[0]))
	require.Equal(t, "pending", r.Call("GET /messages/"+single, nil)["state"], "a single message is no test")

	r.Call("PATCH /settings", object{"send_window": nil})
	require.Equal(t, "accepted", r.settled(single), "the tests took no slot")
	require.Equal(t, []string{"accepted"}, r.test(campaign, r.audience[0]), "the cap is full")
	state, counted := r.Progress(campaign)
	require.Equal(t, []any{"draft", counts{}}, []any{state, counted})
}

func TestAHoldKeepsATestAndNoCode(t *testing.T) {
	r := newRig(t, 1)
	r.Channel(r.gateway, nil)
	require.NoError(t, r.node.Delivery.Batches.Hold(t.Context(), r.ID))
	held := objects(r.Call("POST "+r.Draft(nil)+"/test", object{"phones": []string{"13800138000"}})["items"])[0]
	require.Equal(t, "accepted", r.settled(r.send(r.Template("notice", "x"), r.audience[0])))
	require.Equal(t, r.audience, r.gateway.Recipients())
	require.NoError(t, r.node.Delivery.Batches.Release(t.Context(), r.ID))
	require.Equal(t, "accepted", r.settled(held["id"].(string)))
}

func TestWhoseValuesATestShows(t *testing.T) {
	r := newRig(t, 40)
	r.Channel(r.gateway, nil)
	campaign := r.Draft(object{"template_id": r.Template("notice", "${name}在${city}"), "exclude_segment_ids": []string{r.Segment("n == 20")}})
	request, staff := "POST "+campaign+"/test", []string{"13800138000"}
	text := func(body object) any { return objects(r.Call(request, body)["items"])[0]["text"] }
	r.Refused(http.StatusConflict, "no_test_values", request, object{"phones": staff})
	r.Call("POST /imports?kind=customers&wait=true", []byte("phone,city\n13900000020,北京\n13900000030,上海\n13900000035,杭州\n"))
	require.Equal(t, "【鸿雁商城】N30在上海", text(object{"phones": staff}))
	require.Equal(t, "【鸿雁商城】N20在北京", text(object{"phones": staff, "customer_id": r.customerID(r.audience[20])}))
	r.Refused(422, "missing_variable", request, object{"phones": staff, "customer_id": r.customerID(r.audience[0])})
	require.Contains(t, r.Refused(422, "phone_masked", request, object{"phones": []string{staff[0], "138****8000"}}), "phones[1]")

	r.erase(r.audience[30])
	log := string(r.Try("GET /messages", nil).Raw)
	require.NotContains(t, log, "N30")
	require.Contains(t, log, "N20")
}

func TestTestsAreRationed(t *testing.T) {
	r := newRig(t, 5)
	r.Channel(r.gateway, nil)
	request := "POST " + r.Draft(nil) + "/test"
	for range 12 {
		r.Call(request, object{"phones": r.audience[:4]})
	}
	require.Contains(t, r.Refused(http.StatusTooManyRequests, "too_many_tests", request, object{"phones": r.audience[:3]}), "2 left")
	r.Call(request, object{"phones": r.audience[:2]})
	r.sql(delivery.Schema, "UPDATE batches SET created_at = created_at - 24 * 3600 * 1000")
	r.Call(request, object{"phones": r.audience})
}
