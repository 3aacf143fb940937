package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func (r *rig) customerID(number string) string {
	return r.Items("/customers?phone=" + number[3:])[0]["id"].(string)
}

func sentAt(m object) time.Time {
	at, _ := time.Parse(time.RFC3339, m["at"].(string))
	return at
}

func TestEveryFilterFindsWhatTheWholeLogShows(t *testing.T) {
	r := newRig(t, 2100) // Three blocks.
	gateway := r.Channel(r.gateway, object{"batch_size": 100, "max_in_flight": 1})["id"].(string)
	r.verdicts(map[int]gatewaytest.Verdict{0: gatewaytest.Reject, 1022: gatewaytest.Reject, 1023: gatewaytest.Reject, 2099: gatewaytest.Reject}, true)
	r.Call("POST /blacklist", object{"phone": r.audience[1500]})
	campaign := r.Launch(object{"name": "会员日"})
	r.Await(campaign, "finished")
	resent := r.Call(fmt.Sprint("POST /messages/", r.Messages(campaign, "failed")[0]["id"], "/resend"), nil)
	require.Equal(t, "会员日", resent["campaign_name"])
	r.settled(resent["id"].(string))
	code := r.Template("code", "验证码${code}")
	for _, number := range []string{r.audience[7], r.audience[1500], r.audience[7]} {
		r.settled(r.send(code, number))
	}

	all := r.Items("/messages")
	require.Len(t, all, 2103)
	require.Equal(t, []any{nil, "会员日"}, []any{all[0]["campaign_name"], all[3]["campaign_name"]})
	is := func(name string, value any) func(object) bool { return func(m object) bool { return m[name] == value } }
	says := func(text string) func(object) bool {
		return func(m object) bool { return m["campaign_id"] != nil && strings.Contains(m["text"].(string), text) }
	}
	early, late := sentAt(all[900]), sentAt(all[1300])
	inCampaign := "campaign_id=" + path.Base(campaign)
	for query, matches := range map[string]func(object) bool{
		"state=failed":                                                 is("state", "failed"),
		"reason=blacklist":                                             is("reason", "blacklist"),
		"channel_id=" + gateway:                                        is("channel_id", gateway),
		"customer_id=" + r.customerID(r.audience[7]):                   is("phone", r.audience[7]),
		"from=" + late.Format(time.RFC3339Nano):                        func(m object) bool { return !sentAt(m).Before(late) },
		"to=" + early.In(shanghai).Format("2006-01-02+15:04:05.000"):   func(m object) bool { return sentAt(m).Before(early) },
		"state=failed&from=" + early.Format(time.RFC3339Nano):          func(m object) bool { return m["state"] == "failed" && !sentAt(m).Before(early) },
		"phone=13900001500&state=accepted&channel_id=" + gateway:       is("id", all[1]["id"]),
		"phone=13900000007&text=" + url.QueryEscape("N7您"):             says("N7您"),
		inCampaign + "&text=" + url.QueryEscape("99您好"):                says("99您好"),
		inCampaign + "&text=" + url.QueryEscape("】N20"):                says("】N20"),
		inCampaign + "&state=failed&text=" + url.QueryEscape("拒收请回复R"): is("state", "failed"),
	} {
		want := ids(slices.DeleteFunc(slices.Clone(all), func(m object) bool { return !matches(m) }))
		require.NotEmpty(t, want, query)
		require.Equal(t, want, ids(r.Items(fmt.Sprintf("/messages?limit=%d&%s", 1+len(want)/5, query))), query)
	}
	for _, query := range []string{"state=pending", inCampaign + "&text=%25", inCampaign + "&text=Reply", "to=2020-01-01T00:00"} {
		require.Empty(t, r.Items("/messages?"+query), query)
	}
	for _, attempt := range r.Items(fmt.Sprint("/messages/", resent["id"], "/attempts")) {
		require.Equal(t, resent["trace_id"], attempt["trace_id"])
	}
}

func TestTheLogRefusesWhatItCannotAnswer(t *testing.T) {
	r := newRig(t, 1)
	customer, channel := r.customerID(r.audience[0]), r.Channel(r.gateway, nil)["id"].(string)
	require.Contains(t, r.Refused(422, "text_needs_scope", "GET /messages?text=x", nil), "campaign_id")
	require.Contains(t, r.Refused(422, "invalid_time", "GET /messages?to=today", nil), "to: ")
	r.Refused(422, "phone_and_customer", "GET /messages?phone=13800138000&customer_id="+customer, nil)
	viewer := r.Member(access.Viewer)
	viewer.Call("GET /messages?customer_id="+customer, nil)
	viewer.Refused(403, "text_search_forbidden", "GET /messages?text=139&customer_id="+customer, nil)
	stranger := r.node.Shop()
	stranger.Refused(404, "customer_not_found", "GET /messages?customer_id="+customer, nil)
	stranger.Refused(404, "channel_not_found", "GET /messages?channel_id="+channel, nil)
}

func TestOneCustomersRepliesAndBlacklistEntry(t *testing.T) {
	r := newRig(t, 2)
	apptest.Exchange(t, http.MethodPost, r.Channel(r.gateway, nil)["callback_url"].(string), object{"replies": []object{
		{"from": r.audience[0], "text": "R"}, {"from": r.audience[1], "text": "R"},
	}})
	for _, list := range []string{"/replies", "/blacklist"} {
		found := r.Items(list + "?customer_id=" + r.customerID(r.audience[1]))
		require.Len(t, found, 1)
		require.Equal(t, r.audience[1], found[0]["phone"])
	}
}
