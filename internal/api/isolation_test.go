package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestMerchantsCannotSeeOrUseWhatIsAnothers(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	theirs := object{
		"template_id": f.Template("notice", "x"), "segment_ids": []string{f.Segment("true")}, "channel_ids": []any{f.Channel(f.Gateway, nil)["id"]},
	}
	campaign := f.Launch(nil)
	f.Await(campaign, "finished")
	f.Call("POST /blacklist", object{"phone": f.Audience[0]})
	message, template := "/messages/"+f.Messages(campaign, "")[0]["id"].(string), "/templates/"+theirs["template_id"].(string)
	channel := "/channels/" + theirs["channel_ids"].([]any)[0].(string)

	other := f.Node.Shop()
	for _, list := range []string{"/campaigns", "/templates", "/channels", "/messages", "/blacklist", "/replies", "/messages?phone=13900000000"} {
		require.Empty(t, other.Items(list), list)
	}
	for _, request := range []string{
		"GET " + campaign, "DELETE " + campaign, "POST " + campaign + "/cancel", "POST " + campaign + "/resend", "PATCH " + campaign,
		"GET " + message, "GET " + message + "/attempts", "POST " + message + "/resend",
		"GET " + template, "PATCH " + template, "DELETE " + template, "GET " + template + "/versions",
		"GET " + channel, "PATCH " + channel, "DELETE " + channel, "GET " + channel + "/unmatched-receipts",
		"DELETE /blacklist/" + f.Audience[0], "GET /campaigns/not-an-id",
	} {
		require.Equal(t, http.StatusNotFound, other.Try(request, object{}).Status, request)
	}
	draft := other.Draft(nil)
	for field, value := range theirs {
		answer := other.Try("PATCH "+draft, object{field: value})
		require.Equal(t, []any{http.StatusUnprocessableEntity, field}, []any{answer.Status, answer.Body["field"]})
	}
}

func TestMerchantsCannotReachEachOthersCustomers(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	customer := shop.Create("/customers", object{"phone": "13800138000", "tags": []string{"vip"}, "attributes": object{"points": 1}})
	erased := shop.Create("/customers", object{"phone": "13800138001"})
	shop.Call("DELETE /customers/"+erased, nil)
	segment := shop.Create("/segments", object{"name": "all", "rule": "true"})
	for request, body := range map[string]any{
		"GET /customers/" + customer:                                       nil,
		"PATCH /customers/" + customer:                                     object{"name": "x"},
		"DELETE /customers/" + customer:                                    nil,
		"GET /erasures/" + erased:                                          nil,
		"GET /segments/" + segment:                                         nil,
		"GET /segments/" + segment + "/count":                              nil,
		"PATCH /segments/" + segment:                                       object{"name": "x"},
		"DELETE /segments/" + segment:                                      nil,
		"DELETE /tags/" + shop.Items("/tags")[0]["id"].(string):            nil,
		"PATCH /attributes/" + shop.Items("/attributes")[0]["id"].(string): object{"type": "text"},
	} {
		require.Equal(t, http.StatusNotFound, other.Try(request, body).Status, request)
	}
	other.Refused(http.StatusUnprocessableEntity, "customer_not_found", "POST /customers/tags",
		object{"customer_ids": []string{customer}, "remove": []string{"vip"}})
	other.Refused(http.StatusUnprocessableEntity, "rule_unknown_field", "POST /segments/preview", object{"rule": "points > 0"})
	for _, list := range []string{"/customers", "/customers?phone=13800138000", "/customers?tag=vip", "/tags", "/attributes", "/segments"} {
		require.Empty(t, other.Items(list), list)
	}
	require.Equal(t, []int{1, 0}, []int{shop.CountMatches(`"vip" in tags`), other.CountMatches("true")})
	other.Create("/customers", object{"phone": "13800138000"})
}
