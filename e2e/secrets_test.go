package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestNoSecretReachesTheLogOrTheDisk(t *testing.T) {
	s, gateway := newServer(t), gatewaytest.Start(t)
	s.run("settings", "set", "log_level", "debug")
	s.start("")
	shop := s.shop()
	audience := shop.AddCustomers(3)
	gateway.Decide(func(gatewaytest.Message) gatewaytest.Verdict { return gatewaytest.Throttle })
	callback := shop.Channel(gateway, object{
		"config": object{"url": gateway.URL + "/send?token=url-secret", "headers": object{"X-Token": "header-secret"}},
	})["callback_url"].(string)
	campaign := shop.Launch(nil)
	apptest.Until(t, "the fault is logged", func() bool { return strings.Contains(s.log(), "http_429") })
	gateway.Resume()
	shop.Await(campaign, "finished")
	shop.Items("/messages?phone=" + audience[0][3:])
	shop.Try("DELETE /blacklist/"+audience[0], nil)
	apptest.Exchange(t, http.MethodPost, callback, object{"replies": []object{{"from": audience[0], "text": "R"}}})
	s.kill()

	secrets := []string{shop.Key, "url-secret", "header-secret", path.Base(callback)}
	for line := range strings.Lines(s.log()) {
		var fields object
		require.NoError(t, json.Unmarshal([]byte(line), &fields), line)
		if fields["msg"] != "serving" {
			require.Len(t, fields["trace_id"], 32, line)
		}
		for _, secret := range append(secrets, audience[0][3:]) {
			require.NotContains(t, line, secret)
		}
	}
	files, err := filepath.Glob(filepath.Join(s.data, "*.db*"))
	require.NoError(t, err)
	for _, name := range files {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		for _, secret := range secrets {
			require.NotContains(t, string(content), secret, name)
		}
	}
}
