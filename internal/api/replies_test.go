package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// replyWith has the first customers each answer with a text.
func (r *rig) replyWith(channel object, texts ...string) {
	var replies []object
	for i, text := range texts {
		replies = append(replies, object{"from": r.audience[i], "text": text})
	}
	require.Equal(r.T, http.StatusOK, apptest.Exchange(r.T, http.MethodPost, channel["callback_url"].(string), object{"replies": replies}).Status)
}

func TestAnUnclearReplyHoldsMarketingUntilItIsSettled(t *testing.T) {
	r := newRig(t, 4)
	r.replyWith(r.Channel(r.gateway, nil), "退订金怎么退", "天天发，烦不烦", "請不要再發", "谢谢")
	require.Equal(t, []any{"reply_unclear", "reply_unclear", "blacklist", ""}, r.leftOut())
	require.Equal(t, []any{"unrecorded", "unrecorded", "refused", "unrecorded"}, r.consentStatuses())
	require.Equal(t, "accepted", r.settled(r.send(r.Template("notice", "x"), r.audience[0])))

	waiting := r.Items("/replies?unclear=true")
	require.Len(t, waiting, 2)
	annoyed, asking := "POST /replies/"+waiting[0]["id"].(string)+"/settle", "POST /replies/"+waiting[1]["id"].(string)+"/settle"
	for range 2 {
		require.Subset(t, r.Call(annoyed, object{"opt_out": true}), object{"opt_out": true, "unclear": false})
		r.Call(asking, object{"opt_out": false})
	}
	r.Refused(http.StatusConflict, "reply_settled", annoyed, object{"opt_out": false})
	require.Empty(t, r.Items("/replies?unclear=true"))
	require.Equal(t, []any{"", "blacklist", "blacklist", ""}, r.leftOut())
}

func TestAnUnclearReplyEndsWithAnOptOutOrBecomesOneAtAnErasure(t *testing.T) {
	r := newRig(t, 2)
	channel := r.Channel(r.gateway, nil)
	r.replyWith(channel, "怎么退订", "delete my data")
	r.replyWith(channel, "TD")
	r.replyWith(channel, "烦")
	require.Len(t, r.Items("/replies?unclear=true"), 1)
	r.erase(r.audience[1])
	require.Zero(t, r.rowsIn("unclear_replies"))
	r.AddCustomers(2)
	require.Equal(t, []any{"blacklist", "blacklist"}, r.leftOut())
}

func TestTheInboxAndTheBlacklistAreSearchedByLastDigitsAndCounted(t *testing.T) {
	r := newRig(t, 1100)
	r.Call("POST /blacklist/import", []byte(strings.Join(r.audience, "\n")))
	r.replyWith(r.Channel(r.gateway, nil), "a", "b", "c")
	viewer := r.Member(access.Viewer)
	for list, total := range map[string]int{"/blacklist": 1100, "/replies": 3} {
		require.EqualValues(t, total, r.Call("GET "+list+"?total=true&limit=1", nil)["total"])
		require.Equal(t, r.audience[2], r.Items(list + "?last_digits=000002")[0]["phone"])
		require.EqualValues(t, 1, viewer.Call("GET "+list+"?last_digits=0002&total=true", nil)["total"])
		require.GreaterOrEqual(t, viewer.Try("GET "+list+"?last_digits=00002", nil).Status, http.StatusBadRequest, "the mask hides the fifth")
	}
	require.NotContains(t, r.consentStatuses(), "unrecorded")
}

func TestTheConsentRecordHasAllThatPassedWithItsTime(t *testing.T) {
	r := newRig(t, 1)
	channel := r.Channel(r.gateway, nil)
	r.upload("&consent_source=门店签名&consent_at=2023-03-01", "phone\n"+r.audience[0])
	offer := r.Template("marketing", "八折")
	old := r.send(offer, r.audience[0])
	r.settled(old)
	r.node.Advance(time.Hour)
	apptest.Exchange(t, http.MethodPost, channel["callback_url"].(string), object{"receipts": []object{{"id": old, "status": "delivered"}}})
	r.passAMonth()
	r.archiveAll()
	require.Empty(t, r.Items("/messages"))
	r.settled(r.send(offer, r.audience[0]))
	r.node.Advance(time.Minute)
	r.replyWith(channel, "别再发了")
	require.Equal(t, "suppressed blacklist", r.settled(r.send(offer, r.audience[0])))

	var (
		events []string
		times  []time.Time
	)
	for _, e := range r.Items("/consent-record?limit=4&phone=13900000000") {
		at, err := time.Parse(time.RFC3339, e["at"].(string))
		require.NoError(t, err)
		events, times = append(events, fmt.Sprint(e["event"], " ", e["state"])), append(times, at)
	}
	require.Equal(t, []string{"consent <nil>", "text accepted", "receipt delivered", "text accepted", "reply <nil>", "opt_out <nil>"}, events)
	require.GreaterOrEqual(t, times[2].Sub(times[1]), time.Hour, "a receipt has its own time")

	file := string(r.Try("GET /consent-record/export?language=zh&phone=13900000000", nil).Raw)
	for _, part := range []string{"2023-03-01T00:00:00+08:00,同意接收,门店签名", "发送短信,,【鸿雁商城】八折", "回执,,,已送达", "退订,短信回复,别再发了"} {
		require.Contains(t, file, part)
	}
	require.Empty(t, r.node.Shop().Items("/consent-record?phone=13900000000"))
	r.Refused(http.StatusUnprocessableEntity, "phone_required", "GET /consent-record", nil)

	r.Call("POST /blacklist", object{"phone": "13700000000", "reason": "rang up"})
	require.Subset(t, r.Items("/consent-record?phone=13700000000")[0], object{"event": "opt_out", "text": "rang up"}, "a stranger has one too")
}
