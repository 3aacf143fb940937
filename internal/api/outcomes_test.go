package api_test

import (
	"bytes"
	"encoding/csv"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAnExportHasEachRecipientsOutcome(t *testing.T) {
	f := apptest.NewFixture(t, 2001) // More than one read.
	f.Channel(f.Gateway, object{"name": "=1+1", "batch_size": 500})
	f.SetVerdicts(map[int]gatewaytest.Verdict{2000: gatewaytest.Reject}, false)
	campaign := f.Launch(nil)
	f.Await(campaign, "finished")
	f.SendMessage(f.Template("code", "${code}"), f.Audience[0])
	failed := f.Messages(campaign, "failed")[0]

	rows, err := csv.NewReader(bytes.NewReader(f.Try("GET "+campaign+"/export", nil).Raw)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+len(f.Audience))
	require.Equal(t, []string{
		"\t" + f.Audience[2000], "failed", "rejected", "CODE_rejected", "1", "1", "'=1+1",
		apptest.MessageTime(failed).In(apptest.Shanghai).Format("2006-01-02T15:04:05+08:00"), "【鸿雁商城】N2000您好，拒收请回复R", failed["id"].(string),
	}, rows[2001])

	book, err := excelize.OpenReader(bytes.NewReader(f.Try("GET "+campaign+"/export?format=xlsx&state=failed", nil).Raw))
	require.NoError(t, err)
	defer book.Close()
	rows, err = book.GetRows(book.GetSheetName(0))
	require.NoError(t, err)
	require.Len(t, rows, 2)
	require.Equal(t, []string{f.Audience[2000], "=1+1"}, []string{rows[1][0], rows[1][6]})

	require.Equal(t, 422, f.Try("GET "+campaign+"/export?status=failed", nil).Status)
	f.Node.Shop().Refused(404, "campaign_not_found", "GET "+campaign+"/export", nil)
}
