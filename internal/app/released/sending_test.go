package released_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// sending is what a release knew of an installation that it stopped in the middle of its work. It lies in the folder
// sending of the release's data. The channel and the webhook are off, since nothing listens at their addresses any more.
type sending struct {
	At  time.Time `json:"at"`
	Key string    `json:"api_key"`
	// These are paths. Campaign is paused, with half of its audience sent.
	Campaign string `json:"campaign"`
	Channel  string `json:"channel"`
	Webhook  string `json:"webhook"`
	Callback string `json:"callback"`
	// Sent is what the gateway took, of which none has its receipt. No event has reached the webhook.
	Sent []gatewaytest.Message `json:"sent"`
	// Pending has the IDs of single messages from Template, by their numbers, which are also their idempotency keys.
	Template string            `json:"template"`
	Pending  map[string]string `json:"pending"`
}

const sendingAudience = 20

var storedTime = regexp.MustCompile(`\b1[78]\d{11}\b`)

// broughtForward copies the databases with their times moved by whole days, so that the record's time is not past.
// Nothing has aged then, and yet the node's clock is not behind, which would keep it from reaching a gateway.
func broughtForward(t *testing.T, folder string, at time.Time) (string, time.Time) {
	const day = 24 * time.Hour
	moved, by := t.TempDir(), max(0, time.Since(at).Truncate(day)+day)
	require.NoError(t, os.Mkdir(filepath.Join(moved, "files"), 0o700))
	for _, service := range app.Services {
		statements := storedTime.ReplaceAllFunc(read(t, filepath.Join(folder, service+".sql")), func(text []byte) []byte {
			milliseconds, _ := strconv.ParseInt(string(text), 10, 64)
			return strconv.AppendInt(nil, milliseconds+by.Milliseconds(), 10)
		})
		require.NoError(t, os.WriteFile(filepath.Join(moved, service+".sql"), statements, 0o600))
	}
	return moved, at.Add(by)
}

func TestWhatEachReleaseWasSendingIsFinished(t *testing.T) {
	eachRelease(t, func(t *testing.T, folder string, _ record) {
		var was sending
		require.NoError(t, json.Unmarshal(read(t, filepath.Join(folder, "sending", "record.json")), &was))
		folder, at := broughtForward(t, filepath.Join(folder, "sending"), was.At)
		node, gateway, hook := serve(t, folder, record{At: at}, nil), gatewaytest.Start(t), webhooktest.Start(t)
		shop := &apptest.Shop{T: t, URL: node.URL, Key: was.Key}
		require.Equal(t, apptest.Counts{"accepted": sendingAudience / 2, "pending": sendingAudience / 2}, shop.Await(was.Campaign, "paused"))
		for to, id := range was.Pending {
			repeat := shop.Call("POST /messages", object{"phone": to, "template_id": was.Template}, "Idempotency-Key", to)
			require.Equal(t, []any{id, "pending"}, []any{repeat["id"], repeat["state"]})
		}

		// The first is undelivered, and so refunded. One late receipt comes while the campaign is paused, and the rest after its end.
		receipt := func(m gatewaytest.Message, status string) {
			apptest.PostCallback(t, node.URL+was.Callback, fmt.Appendf(nil, `{"receipts": [{"id": %q, "status": %q}]}`, m.ID, status))
		}
		shop.Call("PATCH "+was.Webhook, object{"enabled": true, "config": hook.Config()})
		receipt(was.Sent[0], "undelivered")
		node.Admin().Call("PATCH /admin"+was.Channel, object{"enabled": true, "config": object{"url": gateway.URL + "/send"}})
		shop.Call("POST "+was.Campaign+"/resume", nil)
		shop.Await(was.Campaign, "finished")
		for _, id := range was.Pending {
			require.Equal(t, "accepted", shop.AwaitOutcome(id))
		}
		all := slices.Concat(was.Sent, gateway.Taken())
		for _, m := range all[1:] {
			receipt(m, "delivered")
		}

		require.Equal(t, apptest.Counts{"delivered": sendingAudience - 1, "undelivered": 1}, shop.Await(was.Campaign, "finished"))
		var sent, events []string
		for i, m := range all {
			state := map[bool]string{true: "undelivered", false: "delivered"}[i == 0]
			sent = append(sent, m.To+" "+state)
			events = append(events, m.ID+" accepted", m.ID+" "+state)
		}
		require.ElementsMatch(t, sent, apptest.Rows(shop.Items("/messages"), "phone", "state"), "each is sent once")
		require.Subset(t, shop.Call("GET /wallet", nil), object{"spent": fmt.Sprintf("%d.00", len(all)-1), "reserved": "0.00"})
		apptest.Until(t, "the webhook has every event", func() bool { return len(hook.Events()) >= len(events) })
		require.ElementsMatch(t, events, outcomesAt(t, hook))
	})
}

func outcomesAt(t *testing.T, hook *webhooktest.Receiver) (outcomes []string) {
	for _, event := range hook.Events() {
		var outcome struct{ ID, State string }
		require.NoError(t, json.Unmarshal(event.Data, &outcome))
		outcomes = append(outcomes, outcome.ID+" "+outcome.State)
	}
	return outcomes
}
