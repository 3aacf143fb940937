package api_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// codeSender returns a new merchant, and the body of a code to one number.
func codeSender(node *apptest.Node) (*apptest.Shop, object) {
	shop := node.Shop()
	shop.Create("/channels", object{"name": "c", "kind": "sandbox"})
	return shop, object{"phone": "13800138000", "template_id": shop.Template("code", "验证码${code}"), "variables": object{"code": "1"}}
}

func sendEightAtOnce(shop *apptest.Shop, body object, headers ...string) map[int]int {
	var answers [8]apptest.Answer
	var senders sync.WaitGroup
	for i := range answers {
		senders.Go(func() { answers[i] = shop.Try("POST /messages", body, headers...) })
	}
	senders.Wait()
	statuses := map[int]int{}
	for _, answer := range answers {
		statuses[answer.Status]++
	}
	return statuses
}

func TestOneNumberCannotBeBombedWithCodes(t *testing.T) {
	t.Parallel()
	node := apptest.StartWith(t, apptest.Config(t))
	node.Admin().Call(changeFlow, object{"normal": object{"all_codes_per_minute": 4}})
	shop, code := codeSender(node)
	require.Equal(t, map[int]int{http.StatusAccepted: 3, http.StatusTooManyRequests: 5}, sendEightAtOnce(shop, code))
	require.Len(t, shop.Items("/messages"), 3)

	code["phone"] = "+86 138 0013 8000"
	requireLimited(t, shop.Try("POST /messages", code), "phone_rate_limited", "too many codes to one number: the limit is 3 a minute")
	shop.Call("POST /messages", object{"phone": code["phone"], "template_id": shop.Template("notice", "已发货")})
	code["phone"] = "13800138001"
	shop.Call("POST /messages", code)

	other, code := codeSender(node)
	other.Call("POST /messages", code)
	requireLimited(t, other.Try("POST /messages", code), "phone_rate_limited", "from all merchants")
	require.NotContains(t, node.Logged(), "13800138000")
}

func TestOnlyANewMessageCountsAgainstItsNumber(t *testing.T) {
	t.Parallel()
	node := apptest.StartWith(t, apptest.Config(t))
	shop, code := codeSender(node)
	require.Equal(t, http.StatusUnprocessableEntity, shop.Try("POST /messages", object{"phone": code["phone"], "template_id": "none"}).Status)
	for _, key := range []string{"first", "second", "the last with room", "first"} {
		require.Equal(t, map[int]int{http.StatusAccepted: 8}, sendEightAtOnce(shop, code, "Idempotency-Key", key), key)
	}
	requireLimited(t, shop.Try("POST /messages", code, "Idempotency-Key", "refused"), "phone_rate_limited", "codes to one number")
	require.Len(t, shop.Items("/messages"), 3)

	node.Admin().Call(changeFlow, object{"profile": "promotion", "promotion": object{"codes_per_minute": 4}})
	shop.Call("POST /messages", code, "Idempotency-Key", "refused")
	require.Len(t, shop.Items("/messages"), 4)
}
