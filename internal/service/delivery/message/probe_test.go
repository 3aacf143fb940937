package message_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAChannelTestReportsOnlyWhatItProved(t *testing.T) {
	f := apptest.NewFixture(t, 0)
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
		return f.Call("POST /channels/"+f.Create("/channels", object{"name": kind, "kind": kind, "config": config})+"/test", body)
	}
	for url, want := range map[string]object{
		f.Gateway.URL + "/send":  {"outcome": "accepted", "proved": "credentials"},
		f.Gateway.URL + "/wrong": {"outcome": "not_taken", "proved": "nothing", "code": "http_404"},
		server.URL + "/locked":   {"outcome": "not_taken", "proved": "nothing", "code": "http_401"},
		server.URL + "/strict":   {"outcome": "accepted", "proved": "connection"},
		server.URL + "/home":     {"outcome": "accepted", "proved": "connection"},
	} {
		assert.Equal(t, want, test("http", object{"url": url}, object{}), url)
	}
	require.Zero(t, f.Gateway.Offers(""))

	toMe := object{"to": "13800138000", "template_id": f.Template("notice", "x")}
	require.Subset(t, test("http", object{"url": f.Gateway.URL + "/send"}, toMe), object{"outcome": "accepted", "proved": "message"})
	require.Subset(t, test("http", object{"url": server.URL + "/home"}, toMe), object{"outcome": "unknown", "proved": "connection"})
	require.Subset(t, test("sandbox", object{}, toMe), object{"outcome": "accepted", "proved": "nothing"})
	require.Subset(t, test("slack", object{"url": server.URL + "/locked"}, object{}), object{"outcome": "not_taken", "proved": "connection"})
}

func TestAFailedTestIsNotSentLater(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	request, notice := "POST /channels/"+f.Channel(f.Gateway, nil)["id"].(string)+"/test", f.Template("notice", "x")
	toMe := object{"to": "13800138000", "template_id": notice}
	for _, verdict := range []gatewaytest.Verdict{gatewaytest.Retry, gatewaytest.Throttle} {
		f.Gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict { return verdict })
		result := f.Call(request, toMe)
		require.NotEqual(t, "accepted", result["outcome"])
		require.Equal(t, "cancelled", f.Call("GET /messages/"+result["message_id"].(string), nil)["state"])
	}
	f.Gateway.Resume()

	admin, merchant := f.Node.Admin(), "POST /admin/merchants/"+f.ID.String()
	admin.Call(merchant+"/suspend", object{"reason": "complaints"})
	f.Refused(http.StatusForbidden, "merchant_suspended", request, toMe)
	f.Refused(http.StatusForbidden, "merchant_suspended", "POST "+f.Draft(nil)+"/test", object{"phones": []string{"13800138000"}})
	admin.Call(merchant+"/reinstate", nil)
	f.Node.Advance(30 * time.Second)
	require.Equal(t, "accepted", f.AwaitOutcome(f.SendMessage(notice, "13800138001")))
	require.Equal(t, []string{"+8613800138001"}, f.Gateway.Recipients())
}

func TestAChannelTestChecksCredentialsOrSendsAMessage(t *testing.T) {
	t.Parallel()
	shop, gateway, receiver := apptest.Start(t).Shop(), gatewaytest.Start(t), webhooktest.Start(t)
	made := shop.Channel(gateway, nil)
	test := "POST /channels/" + made["id"].(string) + "/test"
	require.Equal(t, object{"outcome": "accepted", "proved": "credentials"}, shop.Call(test, object{}))
	require.Empty(t, gateway.Taken())
	toMe := object{"to": "13800138000", "template_id": shop.Template("code", "验证码${code}")}
	require.Equal(t, "accepted", shop.Call(test, toMe)["outcome"])
	require.Equal(t, "【鸿雁商城】验证码123456", gateway.Taken()[0].Text)
	gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict { return gatewaytest.Throttle })
	require.Subset(t, shop.Call(test, toMe), object{"outcome": "not_taken", "code": "http_429"})

	hook := shop.Create("/channels", object{"name": "hook", "kind": "webhook", "config": receiver.Config()})
	require.Equal(t, "accepted", shop.Call("POST /channels/"+hook+"/test", object{})["outcome"])
	require.Equal(t, "channel.test", receiver.Events()[0].Type)
	shop.Refused(http.StatusUnprocessableEntity, "not_an_sms_channel", "POST /campaigns", object{
		"name": "c", "template_id": shop.Template("notice", "x"), "segment_ids": []string{shop.Segment("true")}, "channel_ids": []string{hook},
	})

	require.Equal(t, http.StatusUnprocessableEntity, apptest.Exchange(t, "POST", made["callback_url"].(string), []byte("<xml>")).Status)
	require.EqualValues(t, 1, shop.Call("GET /channels/"+made["id"].(string), nil)["malformed"])
}
