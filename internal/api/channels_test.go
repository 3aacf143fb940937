package api_test

import (
	"bytes"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestBadChannelsAreRefusedByField(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.AllowPrivateTargets = false
	shop := apptest.StartWith(t, config).Shop()
	const public = "https://sms.example/send" // Nothing is sent: making a channel opens no connection.
	for field, body := range map[string]object{
		"config.url":        {"config": object{"url": "http://127.0.0.1:1/send"}},
		"config.lookup_url": {"config": object{"url": public, "lookup_url": "file:///x"}},
		"config.batch_size": {"config": object{"url": public, "batch_size": 0}},
		"config.headers":    {"config": object{"url": public, "headers": object{"X-Token": "a\r\nb"}}},
		"config":            {"config": object{"url": public, "lookupurl": public}},
		"max_in_flight":     {"config": object{"url": public}, "max_in_flight": 1025},
		"retry_delays_ms":   {"config": object{"url": public}, "retry_delays_ms": []int{-1}},
		"colour":            {"config": object{"url": public}, "colour": "red"},
	} {
		body["name"], body["kind"] = "x", "http"
		answer := shop.Try("POST /channels", body)
		require.Equal(t, []any{http.StatusUnprocessableEntity, field}, []any{answer.Status, answer.Body["field"]}, "%s", answer.Raw)
	}
	require.Contains(t, shop.Refused(422, "unknown_kind", "POST /channels", object{"name": "x", "kind": "pigeon"}), "sandbox")
	require.Equal(t, "name: this field is required", shop.Refused(422, "required", "POST /channels", object{"kind": "http"}))
	require.Empty(t, shop.Items("/channels"))

	require.Equal(t, "malformed_request", shop.Try("POST /channels", []byte("{"), "Content-Type", "application/json").Body["code"])
	huge := shop.Try("POST /channels", bytes.Repeat([]byte(" "), 1<<20+1), "Content-Type", "application/json")
	require.Equal(t, []any{http.StatusRequestEntityTooLarge, "body_too_large"}, []any{huge.Status, huge.Body["code"]})
}

func TestOpenAPIDescribesTheRoutes(t *testing.T) {
	t.Parallel()
	described := apptest.Exchange(t, http.MethodGet, apptest.Start(t).URL+"/api/openapi.json", nil).Body
	require.Contains(t, described["paths"], "/api/v1/campaigns/{id}/launch")
	require.Contains(t, described["components"].(object)["schemas"], "Problem")
}
