//go:build record

package released_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

var release = flag.String("release", "", "the name of the folder to write")

// These fields depend on the time or on the node's address, so they are not recorded.
var passing = []string{"callback_url", "last_used_at", "sent_today"}

// TestRecord makes a new folder in testdata: go test -tags record -run Record . -release 2 -binary /path/to/hongyan
func TestRecord(t *testing.T) {
	folder := filepath.Join("testdata", *release)
	require.NoError(t, os.Mkdir(folder, 0o755), "a release is recorded once")
	node := apptest.Start(t)
	shop, admin := node.Shop().Unlimited(), node.Admin()
	r := record{Key: shop.Key, Migrations: migrations(t), Answers: map[string]any{}}
	paths := slices.Concat(recordCustomers(shop), recordCampaigns(shop, admin, &r), recordReceivables(shop))
	for caller, jobs := range map[*apptest.Shop]string{shop: "/jobs", admin: "/admin/jobs"} {
		for _, job := range caller.Items(jobs) { // They go by the real clock.
			caller.Try(fmt.Sprint("POST ", jobs, "/", job["id"], "/pause"), nil)
		}
	}
	for _, path := range append(paths, "/jobs", "/audit") {
		r.Answers[path] = stableFields(shop.Call("GET "+path, nil))
	}
	node.Stop()
	r.At = time.Now().UTC()

	for _, service := range app.Services {
		require.NoError(t, os.WriteFile(filepath.Join(folder, service+".sql"), dump(t, openSQLite(t, node.Config.Data, service)), 0o644))
	}
	assets, err := filepath.Glob(filepath.Join(node.Config.Data, "files", "asset*"))
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(filepath.Join(folder, "files", filepath.Base(assets[0])), os.DirFS(assets[0])))
	text, err := json.MarshalIndent(r, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "record.json"), append(text, '\n'), 0o644))
}

func stableFields(answer any) any {
	switch answer := answer.(type) {
	case object:
		maps.DeleteFunc(answer, func(name string, value any) bool { return slices.Contains(passing, name) || stableFields(value) == nil })
	case []any:
		for _, item := range answer {
			stableFields(item)
		}
	}
	return answer
}

func recordCustomers(shop *apptest.Shop) (paths []string) {
	shop.Call("POST /imports?wait=true", []byte("手机号,姓名,标签,积分,生日,城市\n"+
		"13900000001,会员一,vip|app,500,1990-02-28,上海\n13900000002,会员二,,0.5,,北京\n13900000003,会员三,vip,,,\n"+
		"13900000004,会员四,,,,\n+14155550100,Member Five,,,,\n13900000006,会员六,,,,\n"))
	shop.Call("POST /blacklist", object{"phone": "13900000006", "reason": "asked"})
	shop.Call("POST /blacklist", object{"phone": "13900000004", "scope": "all"})
	erasure := shop.Call(fmt.Sprint("DELETE /customers/", shop.Items("/customers?phone=13900000006")[0]["id"]), nil)
	apptest.Until(shop.T, "the customer is erased", func() bool { return shop.Call(fmt.Sprint("GET /erasures/", erasure["id"]), nil)["state"] == "done" })
	shop.Create("/import-mappings", object{"name": "crm"})
	shop.Member(access.Finance)
	return []string{
		"/customers", "/customers?segment_id=" + shop.Segment(`"vip" in tags && 积分 >= 500`), "/attributes", "/tags", "/import-mappings", "/users", "/keys",
	}
}

func recordCampaigns(shop, admin *apptest.Shop, r *record) (paths []string) {
	gateway := gatewaytest.Start(shop.T)
	made := admin.Call("POST /admin/channels", object{"name": "shared", "kind": "http", "price": "0.045", "config": object{"url": gateway.URL + "/send"}})
	channel, template := "/channels/"+made["id"].(string), shop.Template("marketing", "${name}您好，您有${积分|0}积分")
	admin.Call("PUT /admin"+channel+"/grants/"+shop.ID.String(), nil)
	admin.Call("POST /admin/merchants/"+shop.ID.String()+"/top-ups", object{"amount": "100", "reference": "BANK-1"})
	shop.Call("PUT /templates/"+template+channel, nil)
	admin.Call(fmt.Sprint("POST /admin/reviews/", admin.Items("/admin/reviews")[0]["id"], "/approve"), object{})
	gateway.Decide(func(m gatewaytest.Message) gatewaytest.Verdict {
		return cmp.Or(map[string]gatewaytest.Verdict{"+8613900000002": gatewaytest.Reject, "+8613900000003": gatewaytest.DropAfter}[m.To], gatewaytest.Accept)
	})
	sent := shop.Launch(object{"template_id": template})
	shop.Await(sent, "finished")
	first := shop.Items("/messages?phone=13900000001")[0]["id"]
	apptest.Exchange(shop.T, http.MethodPost, made["callback_url"].(string), object{
		"receipts": []object{{"id": first, "status": "delivered"}}, "replies": []object{{"from": "+8613900000001", "text": "R"}},
	})
	admin.Call("PATCH /admin"+channel, object{"enabled": false}) // Nothing will listen on its port when the data is opened again.

	sandbox := []string{shop.Create("/channels", object{"name": "rehearsal", "kind": "sandbox"})}
	now := time.Now().In(time.FixedZone("Shanghai", 8*60*60))
	shop.Call("PATCH /settings", object{"send_window": object{"start": now.Add(2 * time.Hour).Format("15:04"), "end": now.Add(3 * time.Hour).Format("15:04")}})
	r.Paused = shop.Launch(object{"channel_ids": sandbox})
	shop.Await(r.Paused, "sending")
	shop.Call("POST "+r.Paused+"/pause", nil)
	shop.Call("PATCH /settings", object{"send_window": nil, "marketing_caps": []object{{"count": 5, "hours": 24}}})
	shop.Draft(object{"channel_ids": sandbox})
	r.Asset = "/assets/" + shop.Call("POST /assets?filename=notice.txt", []byte(assetText))["id"].(string)
	return []string{
		"/campaigns", "/templates", "/channels", "/messages", fmt.Sprint("/messages/", first, "/attempts"), "/replies", "/blacklist", "/settings",
		"/wallet", "/wallet/statement", "/statistics", "/assets",
	}
}

func recordReceivables(shop *apptest.Shop) (paths []string) {
	hook := shop.Create("/channels", object{"name": "hook", "kind": "webhook", "config": webhooktest.Start(shop.T).Config()})
	shop.Call("PATCH /receivables/policy", object{"channel_ids": []string{hook}})
	shop.Create("/staff", object{"code": "S1", "name": "Sales 1"})
	due := time.Now().AddDate(0, 0, -40).Format(time.DateOnly)
	shop.Call("POST /imports?kind=receivables&wait=true", []byte("number,customer,amount,due_date,owner\nA-1,Debtor 1,600,"+due+",S1\nA-2,Debtor 2,0.01,"+due+",S1\n"))
	invoice := fmt.Sprint("/receivables/", shop.Items("/receivables")[0]["id"])
	shop.Create(invoice+"/payments", object{"amount": "0.01"})
	shop.Call("POST /receivables/scans?wait=true", nil)
	apptest.Until(shop.T, "the digest is sent", func() bool { return len(shop.Items("/messages?staff=true&state=accepted")) > 0 })
	shop.Call("PATCH /channels/"+hook, object{"enabled": false})
	return []string{"/staff", "/receivables", invoice, "/receivables/aging", "/receivables/policy", "/messages?staff=true"}
}
