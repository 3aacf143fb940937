package callback_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAnUnclearReplyHoldsMarketingUntilItIsSettled(t *testing.T) {
	f := apptest.NewFixture(t, 4)
	f.PostReplies(f.Channel(f.Gateway, nil), "退订金怎么退", "天天发，烦不烦", "請不要再發", "谢谢")
	require.Equal(t, []any{"reply_unclear", "reply_unclear", "blacklist", ""}, f.SuppressionReasons())
	require.Equal(t, []any{"unrecorded", "unrecorded", "refused", "unrecorded"}, f.ConsentStatuses())
	require.Equal(t, "accepted", f.AwaitOutcome(f.SendMessage(f.Template("notice", "x"), f.Audience[0])))

	waiting := f.Items("/replies?unclear=true")
	require.Len(t, waiting, 2)
	annoyed, question := "POST /replies/"+waiting[0]["id"].(string)+"/settle", "POST /replies/"+waiting[1]["id"].(string)+"/settle"
	for range 2 {
		require.Subset(t, f.Call(annoyed, object{"opt_out": true}), object{"opt_out": true, "unclear": false})
		f.Call(question, object{"opt_out": false})
	}
	f.Refused(http.StatusConflict, "reply_settled", annoyed, object{"opt_out": false})
	require.Empty(t, f.Items("/replies?unclear=true"))
	require.Equal(t, []any{"", "blacklist", "blacklist", ""}, f.SuppressionReasons())
}

func TestAnUnclearReplyEndsWithAnOptOutOrBecomesOneAtAnErasure(t *testing.T) {
	f := apptest.NewFixture(t, 2)
	channel := f.Channel(f.Gateway, nil)
	f.PostReplies(channel, "怎么退订", "delete my data")
	f.PostReplies(channel, "TD")
	f.PostReplies(channel, "烦")
	require.Len(t, f.Items("/replies?unclear=true"), 1)
	f.ErasePhone(f.Audience[1])
	require.Zero(t, f.Node.CountDeliveryRows("unclear_replies"))
	f.AddCustomers(2)
	require.Equal(t, []any{"blacklist", "blacklist"}, f.SuppressionReasons())
}
