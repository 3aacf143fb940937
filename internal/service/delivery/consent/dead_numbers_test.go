package consent_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/twilio/twiliotest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestADeadNumberIsBlockedForAWhileAndIsNoOptOut(t *testing.T) {
	t.Parallel()
	node, twilio := apptest.Start(t), twiliotest.Start(t)
	shop := node.Shop().Unlimited()
	channel := shop.Call("POST /channels", object{"name": "twilio", "kind": "twilio", "config": twilio.Config(), "timeout_ms": 60_000})
	require.Regexp(t, "#rc=3&rp=all$", channel["callback_url"])
	number, template := shop.AddCustomers(1)[0], shop.Template("marketing", "八折")
	twilio.Refuse(number, "21614")
	for range 3 {
		require.Equal(t, apptest.Counts{"failed": 1}, shop.Await(shop.Launch(object{"template_id": template}), "finished"))
	}
	require.NotContains(t, twilio.Calls()[0].Body, "StatusCallback", "this node's URL is private")
	require.Contains(t, shop.Items("/blacklist")[0], "rests_until")
	require.Subset(t, shop.Items("/customers")[0]["consent"], object{"status": "unrecorded", "opted_out": false})
	notice := shop.Draft(object{"template_id": shop.Template("notice", "停业"), "service_notice": true})
	require.Subset(t, shop.Preflight(notice), object{"sending": 1.0, "unwilling": 0.0})

	for _, language := range []string{"en", "zh"} {
		file := shop.Try(fmt.Sprint("GET /blacklist/export?language=", language), nil).Raw
		require.Subset(t, shop.Call("POST /blacklist/import", file), object{"added": 0.0, "skipped": 1.0}, "%s", file)
	}
	require.Subset(t, shop.Call("POST /blacklist/import", []byte(number)), object{"added": 1.0})
	require.NotContains(t, shop.Items("/blacklist")[0], "rests_until")
	require.Subset(t, shop.Items("/customers")[0]["consent"], object{"status": "refused", "opted_out": true})
}
