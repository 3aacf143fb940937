package callback_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func inboxOf(t *testing.T, env *deliverytest.Env, of channel.Channel) provider.Inbox {
	c, err := store.ChannelOfCallback(t.Context(), env.DB, of.ID)
	require.NoError(t, err)
	return env.Callbacks.Inbox(c, slog.New(slog.DiscardHandler))
}

func stops(from, before int) (inbound provider.Inbound) {
	for i := from; i < before; i++ {
		inbound.Replies = append(inbound.Replies, provider.Reply{From: string(deliverytest.Number(i)), Text: "STOP", Reference: strconv.Itoa(i)})
	}
	return inbound
}

// refuseReusedReferences makes the database refuse a reply that has the reference of another.
func refuseReusedReferences(t *testing.T, env *deliverytest.Env) {
	_, err := env.DB.Exec(t.Context(), "CREATE UNIQUE INDEX replies_by_reference ON replies (reference)")
	require.NoError(t, err)
}

func TestOptOutsAreStoredThoughTheirCallerHangsUp(t *testing.T) {
	f := apptest.NewFixture(t, 100)
	var replies []object
	for _, number := range f.Audience {
		replies = append(replies, object{"from": number, "text": "STOP"})
	}
	body, err := json.Marshal(object{"replies": replies})
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, f.Channel(f.Gateway, nil)["callback_url"].(string), strings.NewReader(string(body)))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	socket, err := new(net.Dialer).DialContext(t.Context(), "tcp", request.URL.Host)
	require.NoError(t, err)
	defer socket.Close()
	require.NoError(t, request.Write(socket))

	// The server takes this for a hang-up, and the test can still see when the handler has ended.
	require.NoError(t, socket.(*net.TCPConn).CloseWrite())
	response, err := http.ReadResponse(bufio.NewReader(socket), request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	require.Equal(t, 100, f.Node.CountDeliveryRows("replies"))
	require.Equal(t, 100, f.Node.CountDeliveryRows("blacklist"))
}

func TestACallbackCostsTheSameQueriesAndOneEventHoweverManyOptOut(t *testing.T) {
	env, _ := deliverytest.Start(t)
	inbox := inboxOf(t, env, env.Channel(env.Merchant(), 1, false, channel.Limits{}))
	var events []int
	ledger.BlacklistChanged.Handle(env.Outbox, func(_ context.Context, changed ledger.ChangedNumbers) error {
		events = append(events, len(changed.Phones))
		return nil
	})
	queries := func(inbound provider.Inbound) int {
		return db.CountQueries(t.Context(), func(ctx context.Context) { require.NoError(t, inbox.Store(ctx, inbound)) })
	}
	few := queries(stops(0, 2))
	require.LessOrEqual(t, queries(stops(2, 302)), few)
	require.Equal(t, []int{2, 300}, events)
	counted, err := db.Get[int](t.Context(), env.DB, "SELECT opt_outs FROM opt_out_totals")
	require.NoError(t, err)
	require.Equal(t, 302, counted)
}

func TestABadReplyFailsAlone(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	inbox := inboxOf(t, env, env.Channel(merchant, 1, false, channel.Limits{}))
	campaign := env.Launch(merchant, 1)
	env.Drain(node)
	refuseReusedReferences(t, env)

	inbound := stops(0, 9)
	inbound.Replies[3].Reference = inbound.Replies[0].Reference
	inbound.Receipts = []provider.Receipt{{ID: deliverytest.MessageID(campaign, 1).String(), Delivered: true}}
	require.Error(t, inbox.Store(t.Context(), inbound), "so that the provider sends it again")
	require.Len(t, env.Blacklist(merchant), 8)
	require.NotContains(t, env.Blacklist(merchant), deliverytest.Number(3))
	require.Equal(t, "delivered", env.Message(deliverytest.MessageID(campaign, 1)).State.String())
}

func TestCallbacksAtOnceStoreEachReplyOnceForItsMerchant(t *testing.T) {
	env, node := deliverytest.Start(t)
	first, second := env.Merchant(), env.Merchant()
	inbox := inboxOf(t, env, env.SharedChannel("0", channel.Limits{}, first, second))
	env.Launch(first, 300)
	env.Drain(node)
	env.Now = env.Now.AddDate(0, 0, 1)
	env.Launch(second, 100)
	env.Drain(node)

	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { assert.NoError(t, inbox.Store(t.Context(), stops(0, 310))) })
	}
	callers.Wait()
	for merchant, want := range map[ident.Merchant][2]int{first: {200, 300}, second: {100, 100}, channel.Platform: {10, 0}} {
		replies, err := store.CountReplies(t.Context(), env.DB, merchant, store.ReplyFilter{})
		require.NoError(t, err)
		entries, err := store.CountBlacklist(t.Context(), env.DB, merchant, "")
		require.NoError(t, err)
		require.Equal(t, want, [2]int{replies, entries})
	}
}

func TestRepliesInOneCallbackEndAsIfTheyCameOneByOne(t *testing.T) {
	env, _ := deliverytest.Start(t)
	kinds := []provider.Reply{{Text: "STOP"}, {Text: "STOP", Reference: "1"}, {Text: "烦不烦"}, {Text: "烦不烦", Reference: "1"}, {Text: "谢谢"}}
	var replies []provider.Reply
	for i := range 125 { // Each number sends another three of the five.
		for _, reply := range []provider.Reply{kinds[i/25], kinds[i/5%5], kinds[i%5]} {
			reply.From = string(deliverytest.Number(i))
			replies = append(replies, reply)
		}
	}
	outcome := func(perCallback int) map[phone.Number][]string {
		merchant := env.Merchant()
		inbox := inboxOf(t, env, env.Channel(merchant, 1, false, channel.Limits{}))
		for i := 0; i < len(replies); i += perCallback {
			require.NoError(t, inbox.Store(t.Context(), provider.Inbound{Replies: replies[i : i+perCallback]}))
		}
		stored, err := store.Replies(t.Context(), env.DB, merchant, store.ReplyFilter{}, ident.New(), len(replies))
		require.NoError(t, err)
		entries, err := store.BlacklistAfter(t.Context(), env.DB, merchant, "", "", len(replies))
		require.NoError(t, err)
		byNumber := map[phone.Number][]string{}
		for _, r := range stored {
			byNumber[phone.Number(r.Phone)] = append(byNumber[phone.Number(r.Phone)], fmt.Sprint(r.Text, " unclear=", r.Unclear))
		}
		for _, e := range entries {
			byNumber[e.Phone] = append(byNumber[e.Phone], "blocked by "+e.Reason)
		}
		return byNumber
	}
	together := outcome(len(replies))
	require.Equal(t, outcome(1), together)
	require.Equal(t, []string{"STOP unclear=false", "烦不烦 unclear=false", "blocked by STOP"}, together[deliverytest.Number(2*25+0*5+2)])
	require.Equal(t, []string{"烦不烦 unclear=true"}, together[deliverytest.Number(2*25+2*5+2)])
}
