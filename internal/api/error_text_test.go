package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestOnlyProgramsGetTheFieldAndHintInAnErrorsDetail(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	owner := shop.Member(access.Owner)
	debtor := shop.Create("/debtors", object{"name": "Acme"})
	for _, c := range []struct {
		request                       string
		body                          any
		field, english, chinese, hint string
	}{
		{"POST /channels", object{"kind": "http"}, "name", "this field is required", "此字段为必填项", ""},
		{"POST /debtors", object{"name": "Acme"}, "name", "there is already a debtor named Acme", "已有名为 Acme 的欠款客户", " (ID " + debtor + ")"},
		{"POST /customers/tags", object{"customer_ids": []string{"none"}, "add": []string{"a"}}, "customer_ids[0]", "there is no such customer", "客户不存在", ""},
		{"POST /customers/tags", object{"customer_ids": []string{}}, "customer_ids", "choose at least 1", "至少需要 1 项", ""},
		{"GET /messages?limit=0", nil, "limit", "give 1 or more", "不得小于 1", ""},
		{"GET /messages?limit=x", nil, "limit", "give a whole number", "须为整数", " (invalid integer)"},
		{"GET /messages?staff=x", nil, "staff", "this value is not accepted", "取值无效", " (invalid boolean)"},
		{"GET /messages/export?format=x", nil, "format", "this is not one of the choices", "不在可选范围内", ` (expected value to be one of "csv, xlsx")`},
		{
			"PATCH /settings",
			object{"send_window": object{"start": "8am", "end": "21:00"}},
			"send_window.start", "give a time of day such as 08:00", "请填写时间，如 08:00", " (expected string to be HH:MM)",
		},
	} {
		assert.Subset(t, owner.Try(c.request, c.body).Body, object{"field": c.field, "detail": c.english})
		assert.Subset(t, owner.Try(c.request, c.body, "Accept-Language", "zh").Body, object{"field": c.field, "detail": c.chinese})
		assert.Subset(t, shop.Try(c.request, c.body).Body, object{"field": c.field, "detail": c.field + ": " + c.english + c.hint})
	}
}

func TestStoredFailuresAndRejectedRowsAreWordedForPeople(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	owner := shop.Member(access.Owner)
	const books = "POST /imports?kind=receivables&wait=true"
	shop.Refused(422, "column_missing", books, []byte("customer,amount,due date\nAcme,1,2026-05-01\n"))
	failed := "GET /imports/" + shop.Items("/imports?kind=receivables")[0]["id"].(string)
	const words = `no column was found for the number; choose one of "customer", "amount", "due date"`
	require.Equal(t, object{"code": "column_missing", "field": "map", "detail": words}, owner.Call(failed, nil)["error"])
	require.Equal(t, "map: "+words+" (give map=number:HEADER)", shop.Call(failed, nil)["error"].(object)["detail"])

	job := "/imports/" + shop.Call(books, []byte("number,customer,amount,due date\nA1,Acme,1,2026-05-01\nA2,Acme,1,soon\n"))["id"].(string)
	require.Equal(t, `due date: "soon" is not a date such as 2026-05-01`, owner.Items(job + "/rejected-rows")[0]["reason"])
	require.Contains(t, download(t, owner, job+"/rejects?language=zh")[1], "到期日：")
}

func TestRejectedRowsInChineseImportAgainOnceCorrected(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	for kind, file := range map[string]string{
		"customers":   "手机号,城市\n13800138000,上海\nxyz,北京\n",
		"receivables": "单号,客户,金额,到期日\nA1,茶厂,1,2026-05-01\nA2,茶厂,xyz,2026-05-01\n",
	} {
		start := "POST /imports?wait=true&kind=" + kind
		rejects := "/imports/" + shop.Call(start, []byte(file))["id"].(string) + "/rejects"
		require.Regexp(t, "^line,code,reason,", download(t, shop, rejects, "Accept-Language", "zh")[0])
		lines := download(t, shop, rejects+"?language=zh")
		require.Regexp(t, "^行号,错误代码,原因,", lines[0])
		corrected := strings.ReplaceAll(strings.Join(lines, "\n"), "xyz", "13800138001")
		require.EqualValues(t, 1, shop.Call(start, []byte(corrected))["created"], kind)
	}
	require.Equal(t, []any{"城市"}, apptest.Pluck(shop.Items("/attributes"), "name"))
}
