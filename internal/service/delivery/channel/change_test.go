package channel_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestAChannelChangesWhileItSends(t *testing.T) {
	f := apptest.NewFixture(t, 10)
	campaign := f.LaunchStalled(2, nil)
	channel, next := "/channels/"+f.Items("/channels")[0]["id"].(string), gatewaytest.Start(t)
	f.Call("PATCH "+channel, object{"enabled": false})
	f.Gateway.Resume()
	f.AwaitCounts(campaign, apptest.Counts{"accepted": 4, "pending": 6})
	require.Equal(t, "no_channel", f.Call("GET "+campaign, nil)["waiting_for"])

	changed := f.Try("PATCH "+channel, object{"enabled": true, "config": object{"url": next.URL + "/send?token=hunter2"}})
	require.NotContains(t, string(changed.Raw), "hunter2")
	require.Equal(t, apptest.Counts{"accepted": 10}, f.Await(campaign, "finished"))
	require.ElementsMatch(t, f.Audience[4:], next.Recipients())

	f.Call("DELETE "+channel, nil)
	f.Refused(http.StatusNotFound, "channel_not_found", "GET "+channel, nil)
}
