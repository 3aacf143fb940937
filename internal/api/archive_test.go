package api_test

import (
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// pricedRig sends through one of the platform's channels, at 0.05 a part.
type pricedRig struct {
	*rig
	admin    *apptest.Shop
	template string
}

func newPricedRig(t *testing.T, customers int) pricedRig {
	r := newRig(t, customers)
	p := pricedRig{rig: r, admin: r.node.Admin(), template: r.Template("notice", "${name}您好")}
	channel := shareFreeChannel(p.admin, r.Shop, "http", object{"url": r.gateway.URL + "/send"})
	p.admin.Call("PATCH /admin"+channel, object{"price": "0.05"})
	r.Call("PUT /templates/"+p.template+channel, nil)
	p.admin.Call("POST /admin/reviews/"+p.admin.Items("/admin/reviews")[0]["id"].(string)+"/approve", object{})
	return p
}

// soon is late enough for all that a test has sent to count as old.
func (r *rig) soon() time.Time { return r.node.Config.Clock().Add(2 * time.Hour) }

func (r *rig) archivePage(after ident.ID) (ident.ID, bool) {
	next, more, err := r.node.Delivery.Archive.Move(r.T.Context(), after, r.soon())
	require.NoError(r.T, err)
	return next, more
}

func (r *rig) archiveAll() {
	for after, more := ident.ID(0), true; more; {
		after, more = r.archivePage(after)
	}
}

func (r *rig) database(schema db.Schema) *db.DB {
	database, err := db.Open(r.T.Context(), r.node.Config.Source(schema.Service), schema)
	require.NoError(r.T, err)
	r.T.Cleanup(func() { require.NoError(r.T, database.Close()) })
	return database
}

func (r *rig) rowsIn(table string) int {
	rows, err := db.Get[int](r.T.Context(), r.database(delivery.Schema), "SELECT COUNT(*) FROM "+table)
	require.NoError(r.T, err)
	return rows
}

func TestTheArchiveAnswersAsTheLogDidAndEveryFigureStays(t *testing.T) {
	r := newPricedRig(t, 6)
	r.admin.Call("POST /admin/merchants/"+r.ID.String()+"/top-ups", object{"amount": "1", "reference": "1"})
	r.verdicts(map[int]gatewaytest.Verdict{2: gatewaytest.Reject}, false)
	r.settled(r.send(r.template, r.audience[0]))
	campaign := r.Launch(object{"template_id": r.template})
	require.Equal(t, counts{"accepted": 5, "failed": 1}, r.Await(campaign, "finished"))
	r.settled(r.send(r.template, r.audience[1]))
	logged, exported := map[string][]object{}, map[string]string{}
	for _, query := range []string{
		"", "state=failed", "phone=" + r.audience[0][3:], "campaign_id=" + path.Base(campaign),
		"campaign_id=" + path.Base(campaign) + "&text=N4", "from=" + url.QueryEscape(time.Now().Add(-time.Hour).Format(time.RFC3339)),
	} {
		logged[query], exported[query] = r.Items("/messages?limit=2&"+query), string(r.Try("GET /messages/export?"+query, nil).Raw)
		require.NotEmpty(t, logged[query], query)
	}
	figures := func() []any {
		found := r.Call("GET "+campaign, nil)
		delete(found, "archived_at")
		return []any{found, r.Call("GET /statistics", nil), r.Call("GET /wallet", nil), r.Items("/wallet/statement")}
	}
	before, export := figures(), r.Try("GET "+campaign+"/export", nil).Raw

	_, more, err := r.node.Delivery.Archive.Move(t.Context(), 0, time.Now().Add(-time.Hour))
	require.NoError(t, err)
	require.False(t, more, "nothing is old yet")
	r.archiveAll()
	apptest.Until(t, "the campaign is archived", func() bool { return len(r.Items("/archive/campaigns")) == 1 })
	require.Empty(t, r.Items("/campaigns"))
	for _, table := range []string{"batches", "messages", "totals", "spans", "attempts"} {
		require.Zero(t, r.rowsIn(table), table)
	}
	for query, messages := range logged {
		require.Equal(t, messages, r.Items("/archive/messages?limit=2&"+query), query)
		require.Equal(t, exported[query], string(r.Try("GET /archive/messages/export?"+query, nil).Raw), query)
	}
	require.Empty(t, r.Items("/archive/messages?to=2020-01-01T00:00:00Z"))
	require.Empty(t, r.node.Shop().Items("/archive/messages"))
	require.Equal(t, before, figures())
	require.Equal(t, export, r.Try("GET "+campaign+"/export", nil).Raw)

	more, err = r.node.Delivery.Archive.Expire(t.Context(), time.Now().Add(-time.Hour))
	require.NoError(t, err)
	require.False(t, more, "nothing is past retention yet")
	for more = true; more; {
		more, err = r.node.Delivery.Archive.Expire(t.Context(), r.soon())
		require.NoError(t, err)
	}
	require.Zero(t, r.rowsIn("archived_messages"))
	require.Equal(t, before, figures())
}

func TestWhatIsUnfinishedOrInDoubtStaysInTheLedger(t *testing.T) {
	r := newRig(t, 3)
	channel := r.Channel(r.gateway, nil)
	r.verdicts(map[int]gatewaytest.Verdict{0: gatewaytest.Lose}, true)
	require.Equal(t, counts{"accepted": 2, "unknown": 1}, r.Await(r.Launch(nil), "finished"))
	require.NoError(t, r.node.Delivery.Batches.Hold(t.Context(), r.ID))
	r.Await(r.Launch(object{"channel_ids": []any{channel["id"]}}), "sending")
	r.archiveAll()
	require.Len(t, r.Items("/messages"), 6)
	require.Empty(t, r.Items("/archive/messages"))
}

func TestALateReceiptOrResendIsHarmless(t *testing.T) {
	r := newRig(t, 2)
	channel := r.Channel(r.gateway, nil)
	r.verdicts(map[int]gatewaytest.Verdict{1: gatewaytest.Reject}, true)
	campaign := r.Launch(nil)
	r.Await(campaign, "finished")
	failed := r.Messages(campaign, "failed")[0]["id"].(string)
	r.archiveAll()
	apptest.Until(t, "the campaign is archived", func() bool { return r.Call("GET "+campaign, nil)["archived_at"] != nil })

	receipt := object{"receipts": []object{{"id": r.gateway.Taken()[0].ID, "status": "undelivered"}}}
	require.Equal(t, http.StatusOK, apptest.Exchange(t, http.MethodPost, channel["callback_url"].(string), receipt).Status)
	r.Refused(http.StatusNotFound, "message_not_found", "POST /messages/"+failed+"/resend", nil)
	r.Refused(http.StatusConflict, "campaign_archived", "POST "+campaign+"/resend", nil)
	overtaken := messaging.Command{Merchant: r.ID, Batch: messaging.ParseMessageID(failed).Batch, Revision: int64(ident.New()), State: messaging.BatchOpen}
	require.NoError(t, r.node.Delivery.Archive.Batches().Apply(t.Context(), overtaken))
	require.Equal(t, counts{"accepted": 1, "failed": 1}, r.Await(campaign, "finished"))
	require.Len(t, r.gateway.Taken(), 1)
}

func TestAMoveCutShortShowsEachMessageOnceAndErasesAndBacksUpBothHalves(t *testing.T) {
	const size = 2100
	r := newRig(t, size)
	r.Create("/channels", object{"name": "sandbox", "kind": "sandbox"})
	campaign := r.Launch(nil)
	r.Await(campaign, "finished")
	r.Call("POST "+campaign+"/test", object{"phones": []string{"13800138000"}})
	apptest.Until(t, "the test is sent", func() bool { return r.Items("/messages?phone=13800138000")[0]["state"] == "accepted" })
	logged := r.Items("/messages")
	r.archivePage(0)
	require.Equal(t, 2000, r.rowsIn("archived_messages"))
	require.Equal(t, logged[1:], r.Items("/archive/messages"))
	r.erase(r.audience[1])
	r.erase(r.audience[size-1])

	backup := filepath.Join(t.TempDir(), "backup.zip")
	_, err := app.Backup(t.Context(), r.node.Config, backup)
	require.NoError(t, err)
	config := apptest.EmptyConfig(t)
	_, err = app.Restore(t.Context(), config, backup, t.Output())
	require.NoError(t, err)
	r.node = apptest.StartWith(t, config).WithKeysReleased()
	r.URL = r.node.URL
	r.archiveAll()
	require.Zero(t, r.rowsIn("messages"))
	r.erase(r.audience[0])
	for _, erased := range []int{0, 1, 2, size} { // The test showed the first customer's name.
		logged[erased]["phone"], logged[erased]["text"] = "", ""
	}
	require.Equal(t, logged, r.Items("/archive/messages"))
}
