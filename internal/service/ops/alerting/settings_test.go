package alerting_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// startChatServer fakes a chat group's webhook, and returns its configuration and the bodies that are posted to it.
func startChatServer(t *testing.T, status int, answer string) (config object, posted chan string) {
	posted = make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- string(body)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(server.Close)
	return object{"url": server.URL}, posted
}

func TestWithNoSettingsAnAlertFallsBackThroughTheChannelsThatPeopleRead(t *testing.T) {
	t.Parallel()
	node, receiver := apptest.Start(t), webhooktest.Start(t)
	admin, shop := node.Admin(), node.Shop()
	refusing, refused := startChatServer(t, http.StatusBadRequest, "invalid_payload")
	working, posted := startChatServer(t, http.StatusOK, "ok")
	admin.Create("/admin/channels", object{"name": "erp", "kind": "webhook", "config": receiver.Config()})
	second := admin.Create("/admin/channels", object{"name": "second", "kind": "slack", "config": working, "priority": 2})
	first := admin.Create("/admin/channels", object{"name": "first", "kind": "slack", "config": refusing, "priority": 1})
	require.Subset(t, admin.Call("PATCH /admin/alerts/settings", object{"language": "zh"}), object{"channel_ids": nil, "sends_to": []any{first, second}})

	require.NoError(t, node.Ops.Set(t.Context(), "low_disk_percent", "100"))
	require.NoError(t, node.Alerts.Round(t.Context()))
	apptest.Until(t, "the alert is posted to the group", func() bool { return len(posted) == 1 })
	require.Regexp(t, `鸿雁告警：新增 \d 条.*磁盘.*/admin/alerts`, <-posted)
	require.Len(t, refused, 1)
	require.Empty(t, receiver.Offers())

	theirs := admin.Items("/admin/alerts?kind=low_disk")[0]["id"]
	require.Empty(t, shop.Items("/alerts"))
	require.Equal(t, object{"open": 0.0, "critical": 0.0, "silenced": 0.0}, shop.Call("GET /alerts/counts", nil))
	shop.Refused(http.StatusUnprocessableEntity, "alert_not_found", "POST /alerts/silences", object{"alert_id": theirs, "minutes": 5})
	shop.Create("/alerts/silences", object{"kind": "low_disk", "minutes": 5})
	require.Len(t, admin.Items("/admin/alerts?kind=low_disk&state=open"), 1, "a merchant's silence is its own")
}

func TestBadAlertSettingsAndSilencesAreRefusedAndChangeNothing(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, neighbour := node.Shop(), node.Shop()
	hook := object{"name": "hook", "kind": "webhook", "config": webhooktest.Start(t).Config()}
	own, theirs := shop.Create("/channels", hook), neighbour.Create("/channels", hook)
	sms := shop.Create("/channels", object{"name": "sms", "kind": "sandbox"})
	mail := shop.Create("/channels", object{"name": "mail", "kind": "mail", "config": object{"host": "127.0.0.1", "from": "a@example.com"}})
	defaults := shop.Call("GET /alerts/settings", nil)
	require.Equal(t, object{
		"channel_ids": nil, "sends_to": []any{}, "addresses": object{}, "language": "zh", "least_severity": "warning", "low_balance": nil,
	}, defaults)

	for _, bad := range []struct {
		field string
		body  object
	}{
		{"channel_ids", object{"channel_ids": []string{theirs}}},
		{"channel_ids", object{"channel_ids": []string{sms}}},
		{"channel_ids", object{"channel_ids": []string{own, own}}},
		{"addresses.email", object{"channel_ids": []string{mail}}},
		{"addresses.email", object{"addresses": object{"email": "nobody"}}},
		{"addresses.wecom_app", object{"addresses": object{"wecom_app": "a\nb"}}},
		{"addresses", object{"addresses": object{"pigeon": "loft"}}},
		{"low_balance", object{"low_balance": "-1", "language": "en"}},
		{"low_balance", object{"low_balance": "lots"}},
		{"least_severity", object{"least_severity": "mild"}},
	} {
		require.Subset(t, shop.Try("PATCH /alerts/settings", bad.body).Body, object{"status": 422.0, "field": bad.field}, bad.body)
	}
	require.Equal(t, defaults, shop.Call("GET /alerts/settings", nil))
	node.Admin().Refused(http.StatusUnprocessableEntity, "no_wallet", "PATCH /admin/alerts/settings", object{"low_balance": "1"})

	shop.Call("PATCH /alerts/settings", object{"channel_ids": []string{own, mail}, "addresses": object{"email": "ops@example.com"}, "low_balance": "12.5"})
	shop.Call("DELETE /channels/"+own, nil)
	require.Subset(t, shop.Call("PATCH /alerts/settings", object{"language": "en"}), object{"channel_ids": []any{mail}, "low_balance": "12.50"})
	require.Subset(t, shop.Call("PATCH /alerts/settings", object{"channel_ids": []string{}}), object{"channel_ids": []any{}, "sends_to": []any{}})
	require.Subset(t, shop.Call("PATCH /alerts/settings", object{"channel_ids": nil, "low_balance": nil}),
		object{"channel_ids": nil, "sends_to": []any{mail}, "low_balance": nil})

	shop.Refused(http.StatusUnprocessableEntity, "invalid_silence", "POST /alerts/silences", object{"minutes": 5})
	shop.Refused(http.StatusUnprocessableEntity, "invalid_kind", "POST /alerts/silences", object{"kind": "fire", "minutes": 5})
	shop.Refused(http.StatusUnprocessableEntity, "invalid_kind", "GET /alerts?kind=fire", nil)
	shop.Create("/alerts/silences", object{"kind": "dead_letters", "minutes": 5})
	longer := shop.Create("/alerts/silences", object{"kind": "dead_letters", "minutes": 50})
	require.Equal(t, []any{longer}, apptest.Pluck(shop.Items("/alerts/silences"), "id"))
}
