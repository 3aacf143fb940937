package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// These lie just before and just after the commit of a group of two or more items.
var groupSteps = []string{"ledger.group.written", "ledger.group.committed"}

// groupItem is a request, with the status that it must get if it gets any.
type groupItem struct {
	call
	kind, phone  string
	want, status int
	answer       object
}

// groupShop has sent a campaign, and one message under the key "used".
type groupShop struct {
	*apptest.Shop
	template, callbackURL string
	sent                  []gatewaytest.Message
}

// wave returns one of each kind of item, several times over.
func (s groupShop) wave(number int) (items []*groupItem) {
	const eachKind = 6
	for n := number * eachKind; n < (number+1)*eachKind; n++ {
		add := func(kind, phone string, want int, c call) {
			items = append(items, &groupItem{call: c, kind: kind, phone: phone, want: want})
		}
		keyed, unkeyed, never := fmt.Sprintf("+86137%08d", n), fmt.Sprintf("+86136%08d", n), fmt.Sprintf("+86135%08d", n)
		old := s.sent[n%len(s.sent)]
		add("keyed", keyed, http.StatusAccepted, messageCall(s.Shop, s.template, keyed, keyed))
		add("unkeyed", unkeyed, http.StatusAccepted, messageCall(s.Shop, s.template, unkeyed, ""))
		add("receipt", old.To, http.StatusOK, receiptCall(s.callbackURL, old.ID, "delivered"))
		add("opt-out", old.To, http.StatusOK, optOutCall(s.callbackURL, old.To))
		add("reused key", never, http.StatusUnprocessableEntity, messageCall(s.Shop, s.template, never, "used"))
		add("unknown template", never, http.StatusUnprocessableEntity, messageCall(s.Shop, ident.New().String(), never, never))
		add("stray receipt", never, http.StatusOK, receiptCall(s.callbackURL, noSuchMessage(old.ID), "undelivered"))
	}
	return items
}

func offerAtOnce(items []*groupItem) {
	var work []func()
	for _, item := range items {
		work = append(work, func() { item.status, item.answer = item.attempt() })
	}
	atOnce(work)
}

// requireStored checks each item that was answered.
func (s groupShop) requireStored(t *testing.T, items []*groupItem) {
	for _, item := range items {
		if item.status == 0 {
			continue
		}
		require.Equal(t, item.want, item.status, "%s: %v", item.kind, item.answer)
		listed := func(path, field string) []any {
			return apptest.Pluck(s.Items(path+"?phone="+url.QueryEscape(item.phone)), field)
		}
		switch item.kind {
		case "keyed", "unkeyed":
			require.Equal(t, []any{item.answer["id"]}, listed("/messages", "id"), item.kind)
		case "receipt":
			require.Equal(t, []any{"delivered"}, listed("/messages", "state"))
		case "opt-out":
			require.Equal(t, []any{true}, listed("/replies", "opt_out"))
			require.Equal(t, []any{"reply"}, listed("/blacklist", "source"))
		default:
			require.Empty(t, listed("/messages", "id"), item.kind)
		}
	}
}

func TestAKillAtTheCommitOfAGroup(t *testing.T) {
	t.Parallel()
	for _, step := range groupSteps {
		t.Run(step, func(t *testing.T) {
			s, gateway := newServer(t), gatewaytest.Start(t)
			s.start("")
			shop := groupShop{Shop: s.shop()}
			shop.AddCustomers(60)
			shop.callbackURL = shop.Channel(gateway, object{"lookup": true, "timeout_ms": 3000})["callback_url"].(string)
			shop.Await(shop.Launch(nil), "finished")
			shop.sent, shop.template = gateway.Taken(), shop.Template("notice", "您好")
			_, first := messageCall(shop.Shop, shop.template, "+8613400000000", "used").attempt()
			require.Equal(t, "accepted", shop.AwaitOutcome(first["id"].(string)))

			s.kill()
			s.start(step)
			var items []*groupItem
			waves := 0
			apptest.Until(t, "the server dies in a group", func() bool {
				wave := shop.wave(waves)
				offerAtOnce(wave)
				items, waves = append(items, wave...), waves+1
				return s.wasKilled()
			})
			s.start("")
			shop.requireStored(t, items)

			// A careful caller repeats all that had no answer, unless it had no key either.
			repeats := slices.DeleteFunc(slices.Clone(items), func(item *groupItem) bool { return item.status != 0 || item.kind == "unkeyed" })
			for wave := range slices.Chunk(repeats, 64) {
				offerAtOnce(wave)
			}
			require.False(t, slices.ContainsFunc(repeats, func(item *groupItem) bool { return item.status == 0 }))
			shop.requireStored(t, items)

			var recipients []string
			apptest.Until(t, "every message is sent", func() bool {
				recipients = nil
				for _, m := range shop.Items("/messages") {
					if m["state"] != "accepted" && m["state"] != "delivered" {
						return false
					}
					recipients = append(recipients, m["phone"].(string))
				}
				return true
			})
			slices.Sort(recipients)
			requireOnceEach(t, slices.Compact(recipients), gateway.Recipients())
		})
	}
}
