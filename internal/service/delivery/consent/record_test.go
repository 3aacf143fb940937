package consent_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestTheConsentRecordListsEveryEventWithItsTime(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	channel := f.Channel(f.Gateway, nil)
	f.ImportCustomers("&consent_source=门店签名&consent_at=2023-03-01", "phone\n"+f.Audience[0])
	offer := f.Template("marketing", "八折")
	old := f.SendMessage(offer, f.Audience[0])
	f.AwaitOutcome(old)
	f.Node.Advance(time.Hour)
	apptest.Exchange(t, http.MethodPost, channel["callback_url"].(string), object{"receipts": []object{{"id": old, "status": "delivered"}}})
	f.Node.Advance(31 * 24 * time.Hour)
	f.Node.ArchiveMessages()
	require.Empty(t, f.Items("/messages"))
	f.AwaitOutcome(f.SendMessage(offer, f.Audience[0]))
	f.Node.Advance(time.Minute)
	f.PostReplies(channel, "别再发了")
	require.Equal(t, "suppressed blacklist", f.AwaitOutcome(f.SendMessage(offer, f.Audience[0])))

	var (
		events []string
		times  []time.Time
	)
	for _, e := range f.Items("/consent-record?limit=4&phone=13900000000") {
		at, err := time.Parse(time.RFC3339, e["at"].(string))
		require.NoError(t, err)
		events, times = append(events, fmt.Sprint(e["event"], " ", e["state"])), append(times, at)
	}
	require.Equal(t, []string{"consent <nil>", "text accepted", "receipt delivered", "text accepted", "reply <nil>", "opt_out <nil>"}, events)
	require.GreaterOrEqual(t, times[2].Sub(times[1]), time.Hour, "a receipt has its own time")

	file := string(f.Try("GET /consent-record/export?language=zh&phone=13900000000", nil).Raw)
	for _, part := range []string{"2023-03-01T00:00:00+08:00,同意接收,门店签名", "发送短信,,【鸿雁商城】八折", "回执,,,已送达", "退订,短信回复,别再发了"} {
		require.Contains(t, file, part)
	}
	require.Empty(t, f.Node.Shop().Items("/consent-record?phone=13900000000"))
	f.Refused(http.StatusUnprocessableEntity, "phone_required", "GET /consent-record", nil)

	f.Call("POST /blacklist", object{"phone": "13700000000", "reason": "rang up"})
	require.Subset(t, f.Items("/consent-record?phone=13700000000")[0], object{"event": "opt_out", "text": "rang up"}, "a stranger has one too")
}
