//go:build record

package released_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

var binary = flag.String("binary", "", "the release's binary")

// TestRecordSending adds the folder sending to the one that TestRecord has made.
func TestRecordSending(t *testing.T) {
	folder := filepath.Join("testdata", *release, "sending")
	require.NoError(t, os.Mkdir(folder, 0o755), "a release is recorded once")
	config, address := apptest.EmptyConfig(t), servertest.ReserveAddress(t)
	command := func(args ...string) *exec.Cmd {
		command := exec.Command(*binary, args...)
		command.Env = []string{
			"HONGYAN_DATA=" + config.Data, "HONGYAN_SECRET_KEY=" + config.SecretKey, "HONGYAN_LISTEN=" + address, "HONGYAN_ALLOW_PRIVATE_TARGETS=true",
		}
		return command
	}
	made, err := command("merchant", "add", "--name", "shop").Output()
	require.NoError(t, err)
	invitation, err := command("user", "invite", "--admin").Output()
	require.NoError(t, err)
	server := command("serve")
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Process.Kill() })
	shop := &apptest.Shop{T: t, URL: "http://" + address}
	apptest.Until(t, "the server is ready", func() bool {
		response, err := http.Get(shop.URL + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	admin := (&apptest.Shop{T: t, URL: shop.URL}).Join(strings.TrimSpace(string(invitation)), "operator")
	var merchant map[string]string
	require.NoError(t, json.Unmarshal(made, &merchant))
	shop.Key = merchant["api_key"]

	r := recordSending(shop.Unlimited(), admin, merchant["id"])
	require.NoError(t, server.Process.Signal(syscall.SIGTERM))
	require.NoError(t, server.Wait())
	r.At = time.Now().UTC()
	for _, service := range app.Services {
		require.NoError(t, os.WriteFile(filepath.Join(folder, service+".sql"), dump(t, openSQLite(t, config.Data, service)), 0o644))
	}
	text, err := json.MarshalIndent(r, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "record.json"), append(text, '\n'), 0o644))
}

func recordSending(shop, admin *apptest.Shop, merchant string) sending {
	gateway, hook := gatewaytest.Start(shop.T), webhooktest.Start(shop.T)
	channel := admin.Call("POST /admin/channels", object{
		"name": "shared", "kind": "http", "price": "1", "max_in_flight": 1, "config": object{"url": gateway.URL + "/send"},
	})
	r := sending{
		Key: shop.Key, Channel: fmt.Sprint("/channels/", channel["id"]), Callback: strings.TrimPrefix(channel["callback_url"].(string), shop.URL),
		Template: shop.Template("notice", "您的订单已发货"), Pending: map[string]string{},
	}
	hook.SetStatus(http.StatusServiceUnavailable)
	r.Webhook = "/channels/" + shop.Create("/channels", object{
		"name": "hook", "kind": "webhook", "config": hook.Config(), "events": []string{"message.outcome", "campaign.outcome"},
	})
	admin.Call("PUT /admin"+r.Channel+"/grants/"+merchant, nil)
	admin.Call("POST /admin/merchants/"+merchant+"/top-ups", object{"amount": "100", "reference": "BANK-1"})
	offer := shop.Template("marketing", "${name}您好")
	for _, template := range []string{offer, r.Template} {
		shop.Call("PUT /templates/"+template+r.Channel, nil)
		admin.Call(fmt.Sprint("POST /admin/reviews/", admin.Items("/admin/reviews?state=pending")[0]["id"], "/approve"), object{})
	}
	send := func(to string) string {
		return shop.Call("POST /messages", object{"phone": to, "template_id": r.Template}, "Idempotency-Key", to)["id"].(string)
	}

	shop.AddCustomers(sendingAudience)
	gateway.StallAfter(sendingAudience/2 - 1)
	r.Campaign = shop.Launch(object{"template_id": offer})
	apptest.Until(shop.T, "half of it is out", func() bool { return gateway.Stalled() > 0 })
	shop.Call("POST "+r.Campaign+"/pause", nil)
	shop.Await(r.Campaign, "paused")
	gateway.Resume()
	shop.AwaitMessage(send("+8613700000000"))
	gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict { return gatewaytest.Throttle })
	for _, to := range []string{"+8613700000001", "+8613700000002", "+8613700000003"} {
		r.Pending[to] = send(to)
	}
	apptest.Until(shop.T, "one has been tried", func() bool { return gateway.Offers("+8613700000001") > 0 })
	admin.Call("PATCH /admin"+r.Channel, object{"enabled": false})
	shop.Call("PATCH "+r.Webhook, object{"enabled": false})
	r.Sent = gateway.Taken()
	return r
}
