package archive_test

import (
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestArchivingChangesNoQueryResultAndNoFigure(t *testing.T) {
	f := apptest.NewPricedFixture(t, 6)
	f.Admin.Call("POST /admin/merchants/"+f.ID.String()+"/top-ups", object{"amount": "1", "reference": "1"})
	f.SetVerdicts(map[int]gatewaytest.Verdict{2: gatewaytest.Reject}, false)
	f.AwaitOutcome(f.SendMessage(f.TemplateID, f.Audience[0]))
	campaign := f.Launch(object{"template_id": f.TemplateID})
	require.Equal(t, apptest.Counts{"accepted": 5, "failed": 1}, f.Await(campaign, "finished"))
	f.AwaitOutcome(f.SendMessage(f.TemplateID, f.Audience[1]))
	logged, exported := map[string][]object{}, map[string]string{}
	for _, query := range []string{
		"", "state=failed", "phone=" + f.Audience[0][3:], "campaign_id=" + path.Base(campaign),
		"campaign_id=" + path.Base(campaign) + "&text=N4", "from=" + url.QueryEscape(time.Now().Add(-time.Hour).Format(time.RFC3339)),
	} {
		logged[query], exported[query] = f.Items("/messages?limit=2&"+query), string(f.Try("GET /messages/export?"+query, nil).Raw)
		require.NotEmpty(t, logged[query], query)
	}
	figures := func() []any {
		found := f.Call("GET "+campaign, nil)
		delete(found, "archived_at")
		return []any{found, f.Call("GET /statistics", nil), f.Call("GET /wallet", nil), f.Items("/wallet/statement")}
	}
	before, export := figures(), f.Try("GET "+campaign+"/export", nil).Raw

	_, more, err := f.Node.Delivery.Archive.Move(t.Context(), 0, time.Now().Add(-time.Hour))
	require.NoError(t, err)
	require.False(t, more, "nothing is old yet")
	f.Node.ArchiveMessages()
	apptest.Until(t, "the campaign is archived", func() bool { return len(f.Items("/archive/campaigns")) == 1 })
	require.Empty(t, f.Items("/campaigns"))
	for _, table := range []string{"batches", "messages", "totals", "spans", "attempts"} {
		require.Zero(t, f.Node.CountDeliveryRows(table), table)
	}
	for query, messages := range logged {
		require.Equal(t, messages, f.Items("/archive/messages?limit=2&"+query), query)
		require.Equal(t, exported[query], string(f.Try("GET /archive/messages/export?"+query, nil).Raw), query)
	}
	require.Empty(t, f.Items("/archive/messages?to=2020-01-01T00:00:00Z"))
	require.Empty(t, f.Node.Shop().Items("/archive/messages"))
	require.Equal(t, before, figures())
	require.Equal(t, export, f.Try("GET "+campaign+"/export", nil).Raw)

	more, err = f.Node.Delivery.Archive.Expire(t.Context(), time.Now().Add(-time.Hour))
	require.NoError(t, err)
	require.False(t, more, "nothing is past retention yet")
	for more = true; more; {
		more, err = f.Node.Delivery.Archive.Expire(t.Context(), f.Node.ArchiveCutoff())
		require.NoError(t, err)
	}
	require.Zero(t, f.Node.CountDeliveryRows("archived_messages"))
	require.Equal(t, before, figures())
}

func TestUnfinishedBatchesAndUnknownMessagesAreNotArchived(t *testing.T) {
	f := apptest.NewFixture(t, 3)
	channel := f.Channel(f.Gateway, nil)
	f.SetVerdicts(map[int]gatewaytest.Verdict{0: gatewaytest.DropBefore}, true)
	require.Equal(t, apptest.Counts{"accepted": 2, "unknown": 1}, f.Await(f.Launch(nil), "finished"))
	require.NoError(t, f.Node.Delivery.Batches.Hold(t.Context(), f.ID))
	f.Await(f.Launch(object{"channel_ids": []any{channel["id"]}}), "sending")
	f.Node.ArchiveMessages()
	require.Len(t, f.Items("/messages"), 6)
	require.Empty(t, f.Items("/archive/messages"))
}

func TestALateReceiptOrResendIsHarmless(t *testing.T) {
	f := apptest.NewFixture(t, 2)
	channel := f.Channel(f.Gateway, nil)
	f.SetVerdicts(map[int]gatewaytest.Verdict{1: gatewaytest.Reject}, true)
	campaign := f.Launch(nil)
	f.Await(campaign, "finished")
	failed := f.Messages(campaign, "failed")[0]["id"].(string)
	f.Node.ArchiveMessages()
	apptest.Until(t, "the campaign is archived", func() bool { return f.Call("GET "+campaign, nil)["archived_at"] != nil })

	receipt := object{"receipts": []object{{"id": f.Gateway.Taken()[0].ID, "status": "undelivered"}}}
	require.Equal(t, http.StatusOK, apptest.Exchange(t, http.MethodPost, channel["callback_url"].(string), receipt).Status)
	f.Refused(http.StatusNotFound, "message_not_found", "POST /messages/"+failed+"/resend", nil)
	f.Refused(http.StatusConflict, "campaign_archived", "POST "+campaign+"/resend", nil)
	overtaken := messaging.Command{Merchant: f.ID, Batch: messaging.ParseMessageID(failed).Batch, Revision: int64(ident.New()), State: messaging.BatchOpen}
	require.NoError(t, f.Node.Delivery.Archive.Batches().Apply(t.Context(), overtaken))
	require.Equal(t, apptest.Counts{"accepted": 1, "failed": 1}, f.Await(campaign, "finished"))
	require.Len(t, f.Gateway.Taken(), 1)
}

func TestAPartlyArchivedBatchIsListedOnceErasedAndBackedUp(t *testing.T) {
	const size = 2100
	f := apptest.NewFixture(t, size)
	f.Create("/channels", object{"name": "sandbox", "kind": "sandbox"})
	campaign := f.Launch(nil)
	f.Await(campaign, "finished")
	f.Call("POST "+campaign+"/test", object{"phones": []string{"13800138000"}})
	apptest.Until(t, "the test message is sent", func() bool { return f.Items("/messages?phone=13800138000")[0]["state"] == "accepted" })
	logged := f.Items("/messages")
	f.Node.ArchivePage(0)
	require.Equal(t, 2000, f.Node.CountDeliveryRows("archived_messages"))
	require.Equal(t, logged[1:], f.Items("/archive/messages"))
	f.ErasePhone(f.Audience[1])
	f.ErasePhone(f.Audience[size-1])

	backup := filepath.Join(t.TempDir(), "backup.zip")
	_, err := admin.Backup(t.Context(), f.Node.Config, backup)
	require.NoError(t, err)
	config := apptest.EmptyConfig(t)
	_, err = admin.Restore(t.Context(), config, backup, t.Output())
	require.NoError(t, err)
	f.Node = apptest.StartWith(t, config).WithKeysReleased()
	f.URL = f.Node.URL
	f.Node.ArchiveMessages()
	require.Zero(t, f.Node.CountDeliveryRows("messages"))
	f.ErasePhone(f.Audience[0])
	for _, erased := range []int{0, 1, 2, size} { // The test message showed the first customer's name.
		logged[erased]["phone"], logged[erased]["text"] = "", ""
	}
	require.Equal(t, logged, f.Items("/archive/messages"))
}
