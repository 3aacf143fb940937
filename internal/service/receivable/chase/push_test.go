package chase_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestALinkGoesOnlyToItsRecipientAndActsOnlyOnItsDigest(t *testing.T) {
	o := newFixture(t)
	private, group := o.addChat("dingtalk_app"), o.addChat("dingtalk_robot")
	o.policy(object{"channel_ids": []string{private.id, group.id}})
	hers, other := o.invoice("A", nil), o.invoice("B", object{"owner": "boss", "customer": "Other"})
	o.scan(0)
	apptest.Until(t, "both are sent", func() bool { return len(o.Items("/receivables/digests?state=sent")) == 2 })
	require.Contains(t, group.received(), "Other, B") // Bo has no address in the app.
	require.NotContains(t, group.received(), "/digest")
	secret := linkSecret.FindStringSubmatch(private.received())[1]
	require.NotContains(t, string(o.Try("GET /messages?staff=true", nil).Raw)+o.node.Logged(), secret)

	holder := o.Stranger()
	require.Equal(t, "digest amy A", summary(holder.Call("POST /digest-links/read", object{"secret": secret})))
	act := func(path string) object {
		return object{"secret": secret, "receivable_id": strings.TrimPrefix(path, "/receivables/"), "action": "acknowledge"}
	}
	holder.Call("POST /digest-links/actions", act(hers))
	require.Subset(t, o.Items(hers + "/timeline")[0], object{"type": "acknowledge", "person": "Amy"})
	holder.Refused(http.StatusUnprocessableEntity, "receivable_not_found", "POST /digest-links/actions", act(other))
	holder.Refused(http.StatusNotFound, "link_not_found", "POST /digest-links/read", object{"secret": "x" + secret})

	for _, person := range o.Items("/staff") {
		if person["code"] == "amy" {
			o.Call("POST /staff/"+person["id"].(string)+"/hand-over", object{"successor_code": "boss"})
		}
	}
	holder.Refused(http.StatusNotFound, "link_not_found", "POST /digest-links/read", object{"secret": secret})
	require.Equal(t, []string{"digest boss A B"}, o.scan(1))
}

func TestARoleHasItsOwnChannels(t *testing.T) {
	o := newFixture(t)
	group := o.addChat("dingtalk_robot")
	o.policy(object{"role_channels": []object{{"role": "Finance", "channel_ids": []string{group.id}}}})
	o.invoice("A", nil)
	o.invoice("B", object{"owner": "fin", "customer": "Other"})
	o.scan(0)
	require.Equal(t, "amy", o.posted(1)[0]["recipient"])
	apptest.Until(t, "finance has its own", func() bool { return strings.Contains(group.received(), "Other, B") })
	require.NotContains(t, group.received(), "Acme")
}

func TestAnUnsentDigestWaitsAndIsAnnouncedBySMS(t *testing.T) {
	o := newFixture(t)
	gateway := gatewaytest.Start(t)
	o.policy(object{"channel_ids": []any{o.channel, o.Channel(gateway, nil)["id"]}})
	o.hook.SetStatus(http.StatusBadRequest)
	paid, rest := o.invoice("A", nil), o.invoice("B", nil)
	o.scan(0)
	waiting := o.await("waiting")
	require.Equal(t, true, waiting["announced"])
	apptest.Until(t, "the SMS is sent", func() bool { return len(gateway.Taken()) == 1 })
	require.Equal(t, "【shop】A digest is waiting for you. Please ask finance, or sign in to read it.", gateway.Taken()[0].Text)
	o.node.AwaitAlert(o.Shop, "/alerts", "compensation_queue")

	o.Call("POST "+paid+"/settle", nil)
	o.Call("POST "+rest+"/payments", object{"amount": "400"})
	o.hook.SetStatus(http.StatusOK)
	o.Call("POST /receivables/digests/retry", nil)
	o.await("sent")
	require.Equal(t, []string{"600.00"}, column(o.posted(1)[0], "open_amount"))
	require.Equal(t, []string{waiting["id"].(string)}, slices.Compact(o.hook.Offers()))
	require.Len(t, gateway.Taken(), 1)
}

func TestAPaymentWithdrawsAnItemFromADigestThatIsInTheLedger(t *testing.T) {
	o := newFixture(t)
	o.hook.SetStatus(http.StatusTooManyRequests)
	first, second := o.invoice("A", nil), o.invoice("B", nil)
	o.scan(0)
	o.await("sending")
	o.Call("POST "+first+"/settle", nil)
	apptest.Until(t, "one item is left", func() bool { return o.await("sending")["item_count"] == 1.0 })
	o.Call("POST "+second+"/settle", nil)
	o.await("withdrawn")
	require.Len(t, o.Items("/messages?staff=true&state=cancelled"), 2)
	require.Empty(t, o.hook.Events())
}

func TestAChannelThatComesBackGetsOnlyTheLatestDigest(t *testing.T) {
	o := newFixture(t)
	o.policy(object{"channel_ids": []string{}})
	o.invoice("A", nil)
	for _, days := range []int{-2, -1, 0} {
		o.scan(days)
	}
	require.Len(t, o.Items("/receivables/digests?state=waiting"), 3)
	o.policy(object{"channel_ids": []string{o.channel}})
	o.await("sent")
	require.Len(t, o.Items("/receivables/digests?state=superseded"), 2)
	require.Equal(t, o.in(0), o.posted(1)[0]["business_date"])
}

func TestALaterDigestOfOtherItemsSupersedesNothing(t *testing.T) {
	o := newFixture(t)
	o.policy(object{"channel_ids": []string{}})
	o.invoice("A", object{"disputed": true})
	o.scan(-1)
	o.invoice("B", nil)
	o.policy(object{"skip_disputed": true}) // So today's lists only B, as one that follows a change would.
	require.Equal(t, []string{"digest amy B"}, o.scan(0))
	o.policy(object{"channel_ids": []string{o.channel}})
	require.Empty(t, o.Items("/receivables/digests?state=superseded"))
	posted := o.posted(2)
	require.ElementsMatch(t, []string{"A", "B"}, append(column(posted[0], "number"), column(posted[1], "number")...))
}
