package api_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
)

func TestAChannelsTestSaysOnlyWhatItProved(t *testing.T) {
	r := newRig(t, 0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch request.URL.Path {
		case "/locked":
			w.WriteHeader(http.StatusUnauthorized)
		case "/strict":
			w.WriteHeader(http.StatusBadRequest)
		default:
			_, _ = w.Write([]byte("<html>Welcome</html>"))
		}
	}))
	t.Cleanup(server.Close)
	test := func(kind string, config, body object) object {
		return r.Call("POST /channels/"+r.Create("/channels", object{"name": kind, "kind": kind, "config": config})+"/test", body)
	}
	for url, want := range map[string]object{
		r.gateway.URL + "/send":  {"outcome": "accepted", "proved": "credentials"},
		r.gateway.URL + "/wrong": {"outcome": "not_taken", "proved": "nothing", "code": "http_404"},
		server.URL + "/locked":   {"outcome": "not_taken", "proved": "nothing", "code": "http_401"},
		server.URL + "/strict":   {"outcome": "accepted", "proved": "connection"},
		server.URL + "/home":     {"outcome": "accepted", "proved": "connection"},
	} {
		assert.Equal(t, want, test("http", object{"url": url}, object{}), url)
	}
	require.Zero(t, r.gateway.Offers(""))

	toMe := object{"to": "13800138000", "template_id": r.Template("notice", "x")}
	require.Subset(t, test("http", object{"url": r.gateway.URL + "/send"}, toMe), object{"outcome": "accepted", "proved": "message"})
	require.Subset(t, test("http", object{"url": server.URL + "/home"}, toMe), object{"outcome": "unknown", "proved": "connection"})
	require.Subset(t, test("sandbox", object{}, toMe), object{"outcome": "accepted", "proved": "nothing"})
	require.Subset(t, test("slack", object{"url": server.URL + "/locked"}, object{}), object{"outcome": "not_taken", "proved": "connection"})
}

func TestAFailedTestIsNotSentLater(t *testing.T) {
	r := newRig(t, 0)
	request, notice := "POST /channels/"+r.Channel(r.gateway, nil)["id"].(string)+"/test", r.Template("notice", "x")
	toMe := object{"to": "13800138000", "template_id": notice}
	for _, verdict := range []gatewaytest.Verdict{gatewaytest.Retry, gatewaytest.Throttle} {
		r.gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict { return verdict })
		result := r.Call(request, toMe)
		require.NotEqual(t, "accepted", result["outcome"])
		require.Equal(t, "cancelled", r.Call("GET /messages/"+result["message_id"].(string), nil)["state"])
	}
	r.gateway.Open()

	admin, merchant := r.node.Admin(), "POST /admin/merchants/"+r.ID.String()
	admin.Call(merchant+"/suspend", object{"reason": "complaints"})
	r.Refused(http.StatusForbidden, "merchant_suspended", request, toMe)
	r.Refused(http.StatusForbidden, "merchant_suspended", "POST "+r.Draft(nil)+"/test", object{"phones": []string{"13800138000"}})
	admin.Call(merchant+"/reinstate", nil)
	r.node.Advance(30 * time.Second)
	require.Equal(t, "accepted", r.settled(r.send(notice, "13800138001")))
	require.Equal(t, []string{"+8613800138001"}, r.gateway.Recipients())
}
