package statistics_test

import (
	"fmt"
	"net/http"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

// sums is the counts and billed parts of groups of messages, as "group state" and "group billed".
type sums map[string]float64

func (t sums) addMessage(group string, m object) {
	t[fmt.Sprint(group, " ", m["state"])]++
	t[group+" audience"]++
	if m["sandbox"] == false && (m["state"] == "accepted" || m["state"] == "delivered") {
		t[group+" billed"] += m["parts"].(float64)
	}
}

func (t sums) addFigures(group string, figures object) {
	all := object{"billed": figures["billed_parts"]}
	for state, count := range figures["counts"].(object) {
		all[state] = count
	}
	for name, count := range all {
		if count != 0.0 {
			t[group+" "+name] = count.(float64)
		}
	}
}

func TestStatisticsAgreeWithTheLedger(t *testing.T) {
	f := apptest.NewFixture(t, 8)
	callback := f.Channel(f.Gateway, nil)["callback_url"].(string)
	f.SetVerdicts(map[int]gatewaytest.Verdict{0: gatewaytest.Reject, 1: gatewaytest.Reject, 2: gatewaytest.DropAfter}, false)
	f.Call("POST /blacklist", object{"phone": f.Audience[3]})
	old := f.Launch(object{"name": "old"})
	f.Await(old, "finished")
	taken := apptest.IDs(f.Messages(old, "accepted"))
	apptest.Exchange(t, http.MethodPost, callback, object{"receipts": []object{
		{"id": taken[0], "status": "delivered"},
		{"id": taken[1], "status": "delivered"},
		{"id": taken[2], "status": "delivered"},
		{"id": taken[3], "status": "undelivered", "code": "OFF"},
	}})
	first := f.Call("GET /statistics", nil)["totals"].(object)
	require.Equal(t, []any{4.0 / 7, 0.75}, []any{first["acceptance_rate"], first["delivery_rate"]})

	batch, ago := messaging.ParseMessageID(taken[0].(string)).Batch, (53 * time.Hour).Milliseconds()
	f.Node.Exec(delivery.Schema, "UPDATE totals SET hour = hour - ? WHERE batch_id = ?", ago, batch)
	f.Node.Exec(delivery.Schema, "UPDATE messages SET status_at = status_at - ? WHERE batch_id = ?", ago, batch)
	sandbox := f.Create("/channels", object{"name": "rehearsal", "kind": "sandbox", "config": object{}})
	f.Await(f.Launch(object{"name": "new", "channel_ids": []string{sandbox}}), "finished")
	f.Call("DELETE /channels/"+sandbox, nil)
	f.AwaitOutcome(f.SendMessage(f.Template("code", "${code}"), "13800138000"))
	stageUnopenedBatch(f)

	for by, layout := range map[string]string{"day": time.DateOnly, "hour": "2006-01-02T15"} {
		want, got := sums{}, sums{}
		for _, m := range f.Items("/messages") {
			at, err := time.Parse(time.RFC3339, m["at"].(string))
			require.NoError(t, err)
			for _, group := range []any{"all", at.In(apptest.Shanghai).Format(layout), m["channel_id"], m["campaign_id"]} {
				if group != nil {
					want.addMessage(group.(string), m)
				}
			}
		}
		found := f.Call("GET /statistics?by="+by, nil)
		got.addFigures("all", found["totals"].(object))
		for _, bucket := range apptest.Objects(found["series"]) {
			got.addFigures(bucket["at"].(string)[:len(layout)], bucket)
		}
		var names []any
		for _, named := range append(apptest.Objects(found["channels"]), apptest.Objects(found["campaigns"])...) {
			got.addFigures(named["id"].(string), named)
			names = append(names, named["name"])
		}
		require.Equal(t, want, got)
		require.Len(t, found["series"], map[string]int{"day": 30, "hour": 720}[by])
		require.Equal(t, []any{"gateway", "rehearsal", "new", "old"}, names)
		require.Equal(t, []object{
			{"state": "failed", "reason": "rejected", "code": "CODE_rejected", "messages": 2.0},
			{"state": "suppressed", "reason": "blacklist", "code": "", "messages": 2.0},
			{"state": "undelivered", "reason": "", "code": "OFF", "messages": 1.0},
			{"state": "unknown", "reason": "no_answer", "code": "", "messages": 1.0},
		}, apptest.Objects(found["failures"]))
	}

	earlier := f.Call("GET /statistics?to="+time.Now().In(apptest.Shanghai).AddDate(0, 0, -2).Format(time.DateOnly), nil)
	require.Equal(t, []any{path.Base(old)}, apptest.IDs(apptest.Objects(earlier["campaigns"])))
	stranger := f.Node.Shop().Call("GET /statistics", nil)
	require.Equal(t, []any{nil, []any{}}, []any{stranger["totals"].(object)["acceptance_rate"], stranger["campaigns"]})
}

// stageUnopenedBatch stages a batch without opening it, like a launch that is still in progress.
func stageUnopenedBatch(f *apptest.Fixture) {
	template := ident.Parse(f.Template("notice", "x"))
	texts, err := f.Node.Delivery.Batches.Texts(f.T.Context(), f.ID, []ident.ID{template})
	require.NoError(f.T, err)
	launch := messaging.Launch{Batch: ident.New(), Campaign: ident.New(), SendOptions: messaging.SendOptions{Version: texts[template].Version, Timezone: "UTC"}}
	require.NoError(f.T, f.Node.Delivery.Batches.Begin(f.T.Context(), f.ID, launch))
	require.NoError(f.T, f.Node.Delivery.Batches.Stage(f.T.Context(), f.ID, launch.Batch, 0, []sms.Recipient{{Phone: "+8613800138000"}}))
}

func TestAnOptOutCountsOnceAndOutlivesErasure(t *testing.T) {
	f := apptest.NewFixture(t, 3)
	callback := f.Channel(f.Gateway, nil)["callback_url"].(string)
	apptest.Exchange(t, http.MethodPost, callback, object{"replies": []object{
		{"from": f.Audience[0], "text": "R"},
		{"from": f.Audience[0], "text": "退订"},
		{"from": f.Audience[1], "text": "TD"},
		{"from": f.Audience[2], "text": "谢谢"},
	}})
	f.ErasePhone(f.Audience[0])
	found, inSeries := f.Call("GET /statistics", nil), 0.0
	for _, bucket := range apptest.Objects(found["series"]) {
		inSeries += bucket["opt_outs"].(float64)
	}
	require.Equal(t, []any{2.0, 2.0}, []any{found["totals"].(object)["opt_outs"], inSeries})
}

func TestARangeOfStatisticsIsBounded(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	require.Len(t, f.Call("GET /statistics?from=2028-01-01&to=2028-12-31", nil)["series"], 366)
	f.Refused(422, "range_too_long", "GET /statistics?from=2028-01-01&to=2029-01-01", nil)
	f.Refused(422, "range_too_long", "GET /statistics?from=2028-01-01&to=2028-02-01&by=hour", nil)
	f.Refused(422, "invalid_range", "GET /statistics?from=2028-01-02&to=2028-01-01", nil)
	require.Contains(t, f.Refused(422, "invalid_date", "GET /statistics?to=2027-02-30", nil), "to: ")
}

func TestTheAdministratorSeesEveryMerchantsStatistics(t *testing.T) {
	f := apptest.NewFixture(t, 3)
	other := f.Node.Shop().Unlimited()
	other.AddCustomers(1)
	for name, shop := range map[string]*apptest.Shop{"ours": f.Shop, "theirs": other} {
		shop.Channel(f.Gateway, nil)
		shop.Await(shop.Launch(object{"name": name}), "finished")
	}
	admin := f.Node.Admin()
	summary := func(list any) (lines []string) {
		for _, named := range apptest.Objects(list) {
			lines = append(lines, fmt.Sprint(named["name"], " ", named["billed_parts"]))
		}
		return lines
	}
	all := admin.Call("GET /admin/statistics", nil)
	require.Equal(t, []any{"Asia/Shanghai", 4.0}, []any{all["timezone"], all["totals"].(object)["billed_parts"]})
	require.Equal(t, []string{"shop 3", "shop 1"}, summary(all["merchants"]))
	require.ElementsMatch(t, []string{"ours 3", "theirs 1"}, summary(all["campaigns"]))

	one := admin.Call("GET /admin/statistics?timezone=UTC&merchant_id="+other.ID.String(), nil)
	require.Equal(t, []any{other.ID.String()}, apptest.IDs(apptest.Objects(one["merchants"])))
	require.Contains(t, apptest.Objects(one["series"])[0]["at"], "T00:00:00Z")
	admin.Refused(404, "merchant_not_found", "GET /admin/statistics?merchant_id=x", nil)
	admin.Refused(422, "invalid_timezone", "GET /admin/statistics?timezone=Mars", nil)
}
