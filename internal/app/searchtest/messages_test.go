//go:build cluster

package searchtest

import (
	"io"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func (r *fixture) sendCode(number string) {
	id := r.Create("/messages", object{"phone": number, "template_id": r.Template("code", "验证码${code}"), "variables": object{"code": "TOPSECRET"}})
	apptest.Until(r.T, "the code has gone", func() bool { return r.Call("GET /messages/"+id, nil)["state"] == "accepted" })
}

func TestTheIndexAnswersAsTheLedgerDoes(t *testing.T) {
	r := newFixture(t, 2100) // Three blocks.
	r.Call("POST /blacklist", object{"phone": r.audience[1501]})
	first := r.campaign()
	r.sendCode(r.audience[7])
	second := r.campaign()
	r.sendCode(r.audience[8])
	_, err := r.node.Delivery.Messages.Notify(t.Context(), r.ID, []ident.ID{ident.New()},
		messaging.Notification{Recipient: "ann@example.com", Subject: "Sign in", Text: "TOPSECRET", Confidential: true})
	require.NoError(t, err)
	all, _ := r.agrees(message.Filter{}, 1000)
	require.Len(t, all, 4202, "nothing waits for the indexer")
	r.awaitIndexing(delivery.Schema)

	seventh, between := phone.Number(r.audience[7]), all[2101].At
	for _, search := range []struct {
		message.Filter
		count int
	}{
		{message.Filter{}, 4202},
		{message.Filter{Staff: true}, 1},
		{message.Filter{Campaign: first}, 2100},
		{message.Filter{Phone: seventh}, 3},
		{message.Filter{Phone: seventh, Campaign: second}, 1},
		{message.Filter{Phone: seventh, Text: "验证码"}, 1},
		{message.Filter{State: messaging.Failed}, 42},
		{message.Filter{State: messaging.Pending}, 0},
		{message.Filter{Reason: messaging.Blacklisted}, 2},
		{message.Filter{Channel: ident.Parse(r.channel)}, 4200},
		{message.Filter{From: between}, 2102},
		{message.Filter{To: between, State: messaging.Failed}, 21},
		{message.Filter{Campaign: first, Text: "优惠"}, 840},
		{message.Filter{Campaign: first, Text: "𠮷"}, 420},
		{message.Filter{Campaign: first, Text: "】优惠20"}, 23},
		{message.Filter{Campaign: first, Text: "9您好"}, 210},
		{message.Filter{Campaign: first, Text: "Ann 14"}, 23},
		{message.Filter{Campaign: first, Text: "ann"}, 0},
		{message.Filter{Campaign: first, Text: "*"}, 0},
		{message.Filter{Campaign: second, Text: "拒收", State: messaging.Failed}, 21},
	} {
		r.indexAnswers(search.Filter, search.count)
	}
	require.Empty(t, r.node.Shop().Items("/messages"))
	written := r.drain(&r.written)
	require.Contains(t, written, "优惠")
	require.NotContains(t, written, "TOPSECRET")
	require.NotContains(t, written, "example.com")

	r.sendCode(r.audience[7])
	apptest.Until(t, "the two sides share a page", func() bool {
		all, named := r.agrees(message.Filter{Phone: seventh}, 2)
		require.Len(t, all, 4)
		return named >= 3
	})
}

func TestIndexingCatchesUpAfterAnOutageAndAWipe(t *testing.T) {
	r := newFixture(t, 200)
	r.campaign()
	r.awaitIndexing(delivery.Schema)

	r.setDown(true)
	r.campaign()
	all, named := r.agrees(message.Filter{State: messaging.Failed}, 3)
	require.Equal(t, []int{4, 0}, []int{len(all), named})
	r.setDown(false)
	r.indexAnswers(message.Filter{}, 400)

	r.wipe()
	r.indexAnswers(message.Filter{}, 400)
	require.Empty(t, r.node.Admin().Items("/admin/dead-work"))
}

func TestAWriteToAWipedIndexRebuildsIt(t *testing.T) {
	r := newFixture(t, 10)
	r.campaign()
	r.awaitIndexing(delivery.Schema)
	r.wipe()
	r.campaign()
	r.awaitIndexing(delivery.Schema)
	require.Equal(t, 20, r.inIndex("*"))
}

func TestReindexMendsAnIndexThatHasLostDocuments(t *testing.T) {
	r := newFixture(t, 200)
	r.campaign()
	r.awaitIndexing(delivery.Schema)
	apptest.Exchange(t, http.MethodPost, r.indices+"messages.*/_delete_by_query?refresh=true&q=state:failed", nil)
	apptest.Until(t, "the answer is the index's", func() bool { return len(r.Items("/messages?state=failed")) == 0 })

	require.NoError(t, r.node.Reindex(t.Context()))
	r.indexAnswers(message.Filter{State: messaging.Failed}, 2)
	require.Equal(t, 200, r.inIndex("*"), "the old index is gone")
	require.ErrorContains(t, r.plain.Reindex(t.Context()), "--search")
}

func TestWhatWasSentWithoutTheFlagIsIndexedLater(t *testing.T) {
	r := newFixture(t, 10)
	r.campaign()
	r.awaitIndexing(delivery.Schema)
	for _, search := range []string{"", r.node.Config.Search} {
		r.node.Config.Search = search
		r.node.Restart()
		r.campaign()
	}
	r.awaitIndexing(delivery.Schema)
	r.indexAnswers(message.Filter{}, 30)
}

func TestARestoreDoesNotBelieveTheIndex(t *testing.T) {
	r := newFixture(t, 10)
	r.campaign()
	r.awaitIndexing(delivery.Schema)
	backup := filepath.Join(t.TempDir(), "backup.zip")
	_, err := admin.Backup(t.Context(), r.node.Config, backup)
	require.NoError(t, err)
	r.campaign()
	r.awaitIndexing(delivery.Schema)
	r.node.Stop()

	config := apptest.EmptyConfig(t)
	config.Search, config.S3 = r.node.Config.Search, ""
	_, err = admin.Restore(t.Context(), config, backup, io.Discard)
	require.NoError(t, err)
	r.node = apptest.StartWith(t, config)
	r.awaitIndexing(delivery.Schema)
	require.Equal(t, 10, r.inIndex("*"))
}
