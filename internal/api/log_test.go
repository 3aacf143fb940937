package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestTheLogRefusesWhatItCannotAnswer(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	customer, channel := f.CustomerID(f.Audience[0]), f.Channel(f.Gateway, nil)["id"].(string)
	require.Contains(t, f.Refused(422, "text_needs_scope", "GET /messages?text=x", nil), "campaign_id")
	require.Contains(t, f.Refused(422, "invalid_time", "GET /messages?to=today", nil), "to: ")
	f.Refused(422, "phone_and_customer", "GET /messages?phone=13800138000&customer_id="+customer, nil)
	viewer := f.Member(access.Viewer)
	viewer.Call("GET /messages?customer_id="+customer, nil)
	viewer.Refused(403, "text_search_forbidden", "GET /messages?text=139&customer_id="+customer, nil)
	stranger := f.Node.Shop()
	stranger.Refused(404, "customer_not_found", "GET /messages?customer_id="+customer, nil)
	stranger.Refused(404, "channel_not_found", "GET /messages?channel_id="+channel, nil)
}

func TestOneCustomersRepliesAndBlacklistEntry(t *testing.T) {
	f := apptest.NewFixture(t, 2)
	apptest.Exchange(t, http.MethodPost, f.Channel(f.Gateway, nil)["callback_url"].(string), object{"replies": []object{
		{"from": f.Audience[0], "text": "R"}, {"from": f.Audience[1], "text": "R"},
	}})
	for _, list := range []string{"/replies", "/blacklist"} {
		found := f.Items(list + "?customer_id=" + f.CustomerID(f.Audience[1]))
		require.Len(t, found, 1)
		require.Equal(t, f.Audience[1], found[0]["phone"])
	}
}
