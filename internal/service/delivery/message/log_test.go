package message_test

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestEveryFilterFindsWhatTheWholeLogShows(t *testing.T) {
	f := apptest.NewFixture(t, 2100) // The audience spans three blocks of the status index.
	gateway := f.Channel(f.Gateway, object{"batch_size": 100, "max_in_flight": 1})["id"].(string)
	f.SetVerdicts(map[int]gatewaytest.Verdict{0: gatewaytest.Reject, 1022: gatewaytest.Reject, 1023: gatewaytest.Reject, 2099: gatewaytest.Reject}, true)
	f.Call("POST /blacklist", object{"phone": f.Audience[1500]})
	campaign := f.Launch(object{"name": "会员日"})
	f.Await(campaign, "finished")
	resent := f.Call(fmt.Sprint("POST /messages/", f.Messages(campaign, "failed")[0]["id"], "/resend"), nil)
	require.Equal(t, "会员日", resent["campaign_name"])
	f.AwaitOutcome(resent["id"].(string))
	code := f.Template("code", "验证码${code}")
	for _, number := range []string{f.Audience[7], f.Audience[1500], f.Audience[7]} {
		f.AwaitOutcome(f.SendMessage(code, number))
	}

	all := f.Items("/messages")
	require.Len(t, all, 2103)
	require.Equal(t, []any{nil, "会员日"}, []any{all[0]["campaign_name"], all[3]["campaign_name"]})
	is := func(name string, value any) func(object) bool { return func(m object) bool { return m[name] == value } }
	says := func(text string) func(object) bool {
		return func(m object) bool { return m["campaign_id"] != nil && strings.Contains(m["text"].(string), text) }
	}
	early, late := apptest.MessageTime(all[900]), apptest.MessageTime(all[1300])
	inCampaign := "campaign_id=" + path.Base(campaign)
	for query, matches := range map[string]func(object) bool{
		"state=failed":                               is("state", "failed"),
		"reason=blacklist":                           is("reason", "blacklist"),
		"channel_id=" + gateway:                      is("channel_id", gateway),
		"customer_id=" + f.CustomerID(f.Audience[7]): is("phone", f.Audience[7]),
		"from=" + late.Format(time.RFC3339Nano):      func(m object) bool { return !apptest.MessageTime(m).Before(late) },
		"to=" + early.In(apptest.Shanghai).Format("2006-01-02+15:04:05.000"): func(m object) bool { return apptest.MessageTime(m).Before(early) },
		"state=failed&from=" + early.Format(time.RFC3339Nano):                func(m object) bool { return m["state"] == "failed" && !apptest.MessageTime(m).Before(early) },
		"phone=13900001500&state=accepted&channel_id=" + gateway:             is("id", all[1]["id"]),
		"phone=13900000007&text=" + url.QueryEscape("N7您"):                   says("N7您"),
		inCampaign + "&text=" + url.QueryEscape("99您好"):                      says("99您好"),
		inCampaign + "&text=" + url.QueryEscape("】N20"):                      says("】N20"),
		inCampaign + "&state=failed&text=" + url.QueryEscape("拒收请回复R"):       is("state", "failed"),
	} {
		want := apptest.IDs(slices.DeleteFunc(slices.Clone(all), func(m object) bool { return !matches(m) }))
		require.NotEmpty(t, want, query)
		require.Equal(t, want, apptest.IDs(f.Items(fmt.Sprintf("/messages?limit=%d&%s", 1+len(want)/5, query))), query)
	}
	for _, query := range []string{"state=pending", inCampaign + "&text=%25", inCampaign + "&text=Reply", "to=2020-01-01T00:00"} {
		require.Empty(t, f.Items("/messages?"+query), query)
	}
	for _, attempt := range f.Items(fmt.Sprint("/messages/", resent["id"], "/attempts")) {
		require.Equal(t, resent["trace_id"], attempt["trace_id"])
	}
}

func TestTheLogPagesNewestFirstAcrossBatches(t *testing.T) {
	f := apptest.NewFixture(t, 3)
	f.Channel(f.Gateway, nil)
	code, notice := f.Template("code", "${code}"), f.Template("notice", "x")
	var want []any
	for range 2 {
		want = append([]any{f.SendMessage(code, f.Audience[0])}, want...)
		want = append([]any{f.SendMessage(notice, "13800138000")}, want...)
		campaign := f.Launch(nil)
		f.Await(campaign, "finished")
		want = append(apptest.IDs(f.Messages(campaign, "")), want...)
	}
	for _, limit := range []string{"1", "2", "4", "100"} {
		require.Equal(t, want, apptest.IDs(f.Items("/messages?limit="+limit)), limit)
	}
	require.Equal(t, []any{want[0], want[4], want[5], want[9]}, apptest.IDs(f.Items("/messages?limit=1&phone=139+0000+0000")))
	require.Empty(t, f.Items("/messages?state=failed"))
	f.Refused(422, "invalid_cursor", "GET /messages?cursor=x", nil)
}
