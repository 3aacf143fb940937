package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

const (
	importReceivables = "POST /imports?kind=receivables&wait=true"
	receivablesHeader = "number,customer,amount,due_date,owner\n"
)

func TestReceivablesArriveByTheSameRoutesAsCustomers(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	require.Subset(t, shop.Call("POST /imports?kind=staff&wait=true", []byte("code,name\nm1,张三\n")), object{"kind": "staff", "created": 1.0})
	job := shop.Call(importReceivables+"&book=east&map=owner:rep", []byte("number,customer,amount,due_date,rep\n"+
		"A,Acme,100,2024-05-01,张三\nB,Acme,250,2024-05-01,m9\nC,Acme,ten,2024-05-01,\n"))
	require.Subset(t, job, object{"state": "done", "book": "east", "mode": "upsert", "rows": 3.0, "created": 2.0, "closed": 0.0, "unknown_owners": 1.0})
	path := "/imports/" + job["id"].(string)
	require.Equal(t, job, shop.Call("GET "+path, nil))
	require.Equal(t, []object{job}, shop.Items("/imports?kind=receivables"))
	require.Empty(t, shop.Items("/imports"))
	require.Contains(t, string(shop.Try("GET "+path+"/rejects", nil).Raw), "4,invalid_amount,")
	require.Subset(t, shop.Items(path + "/rejected-rows")[0], object{"line": 4.0})
	shop.Refused(http.StatusConflict, "import_ended", "POST "+path+"/cancel", nil)

	const snapshot = importReceivables + "&book=east&mode=snapshot&as_of=2024-05-14"
	cutShort := []byte(receivablesHeader + "A,Acme,100,2024-05-01,\n")
	trial := shop.Call(snapshot+"&dry_run=true", cutShort)
	require.Equal(t, []any{"B"}, trial["closed_numbers"])
	require.Equal(t, trial["needs_confirm"].(object)["detail"], shop.Refused(http.StatusConflict, "snapshot_closes_many", snapshot, cutShort))
	require.Subset(t, shop.Call(snapshot+"&confirm=true", cutShort), object{"closed": 1.0, "as_of": "2024-05-14"})
	require.Subset(t, shop.Items("/receivables/books")[0], object{"name": "east"})
}

func TestAnExportOfReceivablesImportsToTheSame(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	shop.Call(importReceivables, []byte("number,customer,amount,paid,due_date,owner,disputed,currency\n"+
		"007,=Acme,1000,400,2024-05-01,m1,yes,USD\nC,Bolt,50,,2024-05-14,,,\nC,Bolt,70,,2024-05-30,,,\nD,Bolt,-9,,2024-05-15,,,\n"))
	listed := func(shop *apptest.Shop) []object {
		items := shop.Items("/receivables")
		for _, item := range items {
			delete(item, "id")
			delete(item, "debtor_id")
		}
		return items
	}
	require.Len(t, listed(shop), 4)
	for _, format := range []string{"csv", "xlsx"} {
		other := node.Shop()
		other.Call(importReceivables, shop.Try("GET /receivables/export?format="+format, nil).Raw)
		require.ElementsMatch(t, listed(shop), listed(other), format)
	}
}

func TestAnOptionOfAnotherKindIsRefused(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	for query, want := range map[string]object{
		"kind=receivables&tag=vip":          {"code": "option_not_for_kind", "field": "tag"},
		"kind=staff&mode=snapshot":          {"code": "option_not_for_kind", "field": "mode"},
		"book=east":                         {"code": "option_not_for_kind", "field": "book"},
		"kind=receivables&map=phone:number": {"code": "unknown_field", "field": "map"},
		"kind=receivables&as_of=14/5/2024":  {"code": "invalid_date", "field": "as_of"},
		"kind=receivables&as_of=2162-05-14": {"code": "future_date", "field": "as_of"},
	} {
		require.Subset(t, shop.Try("POST /imports?"+query, []byte(receivablesHeader)).Body, want, query)
	}
}

func TestEachKindOfImportNeedsItsOwnScopes(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	marketer, finance, viewer := shop.Member(access.Marketer), shop.Member(access.Finance), shop.Member(access.Viewer)
	program := shop.Stranger()
	program.Key = shop.Call("POST /keys", object{"name": "k", "scopes": []string{"receivables:read", "receivables:write"}})["key"].(string)
	file := []byte(receivablesHeader + "A,Acme,ten,2024-05-01,\n")
	debts := "/imports/" + finance.Call(importReceivables, file)["id"].(string)
	staff := "/imports/" + program.Call("POST /imports?kind=staff&wait=true", []byte("code,phone\nm1,13800138000\n"))["id"].(string)
	customers := "/imports/" + marketer.Call(apptest.ImportCustomersRequest, []byte("phone\nnone\n"))["id"].(string)

	for who, requests := range map[*apptest.Shop][]string{
		marketer: {importReceivables, "POST /imports?kind=staff", "GET /imports?kind=staff", "GET " + debts, "GET " + debts + "/rejects", "POST " + debts + "/cancel"},
		finance:  {apptest.ImportCustomersRequest, "POST " + customers + "/cancel"},
		viewer:   {importReceivables, "GET " + debts + "/rejects", "GET " + staff + "/rejected-rows", "GET " + customers + "/rejected-rows"},
		program:  {apptest.ImportCustomersRequest, "GET /imports", "GET " + customers, "GET " + customers + "/rejected-rows"},
	} {
		for _, request := range requests {
			who.Refused(http.StatusForbidden, "forbidden", request, nil)
		}
	}
	require.Len(t, viewer.Items(debts+"/rejected-rows"), 1)
	require.Len(t, program.Items("/imports?kind=receivables"), 1)
	require.Equal(t, http.StatusOK, finance.Try("GET "+staff+"/rejects", nil).Status)
	for _, request := range []string{"GET " + debts, "GET " + debts + "/rejects", "GET " + debts + "/rejected-rows", "POST " + debts + "/cancel"} {
		node.Shop().Refused(http.StatusNotFound, "import_not_found", request, nil)
	}
}

func TestAnImportGoesOnAfterItsAnswerAndIsItsMerchantsAlone(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	answer := shop.Try("POST /imports", []byte("phone,joined\n13800138000,01/02/2024\n"))
	require.Equal(t, http.StatusAccepted, answer.Status)
	job := fmt.Sprint("GET /imports/", answer.Body["id"])
	apptest.Until(t, "the import fails", func() bool { return shop.Call(job, nil)["state"] == "failed" })
	require.Contains(t, shop.Call(job, nil, "Accept-Language", "zh")["error"].(object)["detail"], "date_order: 无法")
	require.Equal(t, http.StatusCreated, shop.Try(apptest.ImportCustomersRequest, []byte("13800138000")).Status)

	jobs := shop.Items("/imports")
	require.Len(t, jobs, 2)
	require.Equal(t, answer.Body["id"], jobs[1]["id"])
	require.Empty(t, other.Items("/imports"))
	other.Refused(http.StatusNotFound, "import_not_found", job, nil)
	require.Equal(t, 1, strings.Count(string(other.Try("GET /customers/export", nil).Raw), "\n"))
}

func TestRejectedRowsComeInPages(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	job := "/imports/" + shop.Call(apptest.ImportCustomersRequest, []byte("phone,name\n138****8000,甲\n13800138000,乙\n1,丙\n,丁\n"))["id"].(string)
	rows := shop.Items(job + "/rejected-rows?limit=2")
	require.Equal(t, []any{2.0, 4.0, 5.0}, apptest.Pluck(rows, "line"))
	require.Equal(t, []any{"138****8000", "甲"}, rows[0]["cells"])
	require.Contains(t, string(shop.Try("GET "+job+"/rejected-rows", nil, "Accept-Language", "zh").Raw), "手机号已脱敏")
	require.Empty(t, shop.Items("/imports/"+shop.Call(apptest.ImportCustomersRequest, []byte("13800138000"))["id"].(string)+"/rejected-rows"))

	shop.Refused(http.StatusConflict, "import_ended", "POST "+job+"/cancel", nil)
	other.Refused(http.StatusNotFound, "import_not_found", "POST "+job+"/cancel", nil)
	other.Refused(http.StatusNotFound, "import_not_found", "GET "+job+"/rejected-rows", nil)
}
