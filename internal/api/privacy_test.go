package api_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAViewerSeesNoWholePhoneNumber(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop().Unlimited()
	viewer := shop.Member(access.Viewer)
	shop.AddCustomers(3)
	shop.Channel(gatewaytest.Start(t), nil)
	id := shop.Create("/customers", object{"phone": "13800138000", "attributes": object{"spare": 13700137000, "note": "找 136-0013-6000", "points": 20261225}})
	campaign := shop.Launch(object{"template_id": shop.Template("notice", "账号${phone}")})
	shop.Await(campaign, "finished")

	require.Subset(t, viewer.Call("GET /customers/"+id, nil), object{
		"phone": "+86138****8000", "attributes": object{"spare": "137****7000", "note": "找 136-****-6000", "points": 20261225.0},
	})
	require.Subset(t, viewer.Items("/messages?customer_id=" + id)[0], object{"phone": "+86138****8000", "text": "【鸿雁商城】账号+86138****8000"})
	require.Equal(t, "+8613800138000", shop.Member(access.Finance).Call("GET /customers/"+id, nil)["phone"])
	require.NotContains(t, viewer.Items("/channels")[0], "callback_url")

	require.Len(t, viewer.Items("/customers?limit=1"), 4)
	plain := shop.Call("GET /customers?limit=1", nil)["next_cursor"].(string)
	require.NotEqual(t, plain, viewer.Call("GET /customers?limit=1", nil)["next_cursor"])
	viewer.Refused(http.StatusUnprocessableEntity, "invalid_cursor", "GET /customers?cursor="+plain, nil)
}

func TestAViewerSeesNoNumberHoweverItWasTyped(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	viewer := shop.Member(access.Viewer)
	id := shop.Create("/customers", object{"phone": "13800138000", "name": "wx_13700137000", "attributes": object{
		"spare": "008613600136000", "wide": "１３５００１３５０００", "abroad": "+44 7400 123456", "joined": "2026-12-25",
	}})
	require.Subset(t, viewer.Call("GET /customers/"+id, nil), object{"id": id, "name": "wx_137****7000", "attributes": object{
		"spare": "0086136****6000", "wide": "１３５****５０００", "abroad": "+44 74** **3456", "joined": "2026-12-25",
	}})
}

func TestAViewerGetsNoNumberFromAPreviewOrAnError(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	viewer := shop.Member(access.Viewer)
	shop.Create("/customers", object{"phone": "13800138000", "attributes": object{"spare": "13700137000"}})
	shown := viewer.Call("POST /templates/"+shop.Template("notice", "${code}${spare}")+"/preview",
		object{"phone": "13800138000", "variables": object{"code": "9"}})
	require.Equal(t, "【鸿雁商城】9137****7000", shown["text"])

	attribute := shop.Create("/attributes", object{"name": "level", "type": "text"})
	segment := shop.Create("/segments", object{"name": "13600136000 的朋友", "rule": `level == "gold"`})
	shop.Call("PATCH /attributes/"+attribute, object{"type": "number"})
	require.Contains(t, viewer.Refused(http.StatusConflict, "segment_broken", "GET /segments/"+segment+"/count", nil), "136****6000")
}

func TestAChangeIsAuditedThoughItsCallerHangsUp(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	var file strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&file, "139%08d\n", i)
	}
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, shop.URL+"/api/v1/imports?kind=customers&wait=true", strings.NewReader(file.String()))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+shop.Key)
	request.Close = true
	go func() {
		if response, err := http.DefaultClient.Do(request); err == nil {
			_ = response.Body.Close()
		}
	}()
	apptest.Until(t, "the import has begun", func() bool { return len(shop.Items("/imports")) == 1 })
	hangUp()
	apptest.Until(t, "the import is done", func() bool { return shop.Items("/imports")[0]["state"] == "done" })
	apptest.Until(t, "it is audited", func() bool { return len(shop.Items("/audit?action=import-file")) == 1 })
}

func TestTheAuditLogSaysWhoChangedLaunchedOrExportedWhat(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	marketer := shop.Member(access.Marketer)
	shop.Channel(gatewaytest.Start(t), object{"name": "网关"})
	customer := marketer.Create("/customers", object{"phone": "13800138000", "name": "王芳"})
	campaign := marketer.Launch(object{"name": "双十一"})
	marketer.Call("GET /customers/export?format=xlsx", nil)
	marketer.Call("GET /customers", nil)
	marketer.Call("POST /segments/preview", object{"rule": "true"})
	marketer.Refused(http.StatusNotFound, "customer_not_found", "DELETE /customers/nobody", nil)
	marketer.Call("DELETE /customers/"+customer, nil)
	shop.Call("POST /messages", object{"phone": "13800138000", "template_id": shop.Items("/templates")[0]["id"], "variables": object{"name": "x"}})
	shop.Call("PATCH /users/"+marketer.Login.UserID, object{"role": "viewer"})

	var lines []string
	for _, entry := range shop.Items("/audit") {
		if entry["action"] != "create-segment" {
			lines = append(lines, fmt.Sprint(entry["actor"].(object)["name"], " ", entry["action"], " ", entry["target_name"], " ", entry["details"]))
		}
	}
	require.Equal(t, []string{
		"hongyan merchant add change-user-role marketer [role=viewer]",
		"marketer erase-customer  []",
		"marketer export-customers  [format=xlsx]",
		"marketer launch-campaign 双十一 []",
		"marketer create-campaign 双十一 [name segment_ids template_id]",
		"marketer create-template template [body kind name signature]",
		"marketer create-customer +86138****8000 [name phone]",
		"hongyan merchant add create-channel 网关 [config kind name timeout_ms]",
		"marketer redeem-link  []",
		"hongyan merchant add invite-user marketer [name role=marketer]",
	}, lines)
	require.Len(t, shop.Items("/audit?target_id="+strings.TrimPrefix(campaign, "/campaigns/")), 2)
	require.Subset(t, shop.Items("/audit?action=erase-customer&actor_id=" + marketer.Login.UserID)[0], object{"target_id": customer, "address": "127.0.0.1"})
}
