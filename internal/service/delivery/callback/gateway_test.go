package callback_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestAnOptOutIsStoredEvenBesideAnInvalidReceipt(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	callback := f.Channel(f.Gateway, nil)["callback_url"].(string)
	f.AwaitOutcome(f.SendMessage(f.Template("notice", "x"), "+13125550123"))
	answer := apptest.Exchange(t, http.MethodPost, callback, object{
		"receipts": []object{{"id": "x", "status": "expired"}}, "replies": []object{{"from": "13125550123", "text": "STOP"}},
	})
	require.Equal(t, "receipts[0].status", answer.Body["field"])
	require.Equal(t, "+13125550123", f.Items("/blacklist")[0]["phone"], "and not the mainland number with the same digits")
}

func TestAReceiptBeforeTheAnswerAndAgainAfter(t *testing.T) {
	f := apptest.NewFixture(t, 2)
	f.Gateway.StallAfter(0)
	channel := f.Channel(f.Gateway, nil)
	campaign := f.Launch(nil)
	apptest.Until(t, "both are taken", func() bool { return f.Gateway.Stalled() == 2 })
	post := func(url, id, status string) int {
		return apptest.Exchange(t, http.MethodPost, url, object{"receipts": []object{{"id": id, "status": status, "code": "C"}}}).Status
	}
	url, early, late := channel["callback_url"].(string), f.Gateway.Taken()[0].ID, f.Gateway.Taken()[1].ID
	require.Equal(t, http.StatusOK, post(url, early, "delivered"))
	f.Gateway.Resume()
	require.Equal(t, apptest.Counts{"delivered": 1, "accepted": 1}, f.Await(campaign, "finished"))

	stranger := f.Node.Shop().Channel(f.Gateway, nil)["callback_url"].(string)
	require.Equal(t, http.StatusOK, post(stranger, late, "delivered"), "kept as unmatched")
	require.Equal(t, http.StatusNotFound, post(url+"0", late, "delivered"))
	require.Equal(t, http.StatusUnprocessableEntity, post(url, late, "arrived"))
	for _, id := range []string{early, late, "never-sent"} {
		require.Equal(t, http.StatusOK, post(url, id, "undelivered"))
	}
	require.Equal(t, apptest.Counts{"delivered": 1, "undelivered": 1}, f.Await(campaign, "finished"))
	require.EqualValues(t, 1, f.Call("GET "+campaign, nil)["billed_parts"])
	unmatched := f.Items("/channels/" + channel["id"].(string) + "/unmatched-receipts")
	require.Len(t, unmatched, 1)
	require.Equal(t, "never-sent", unmatched[0]["message_id"])
}
