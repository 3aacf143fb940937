package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func totalOf(shop *apptest.Shop, list string) []any {
	shop.T.Helper()
	listed := shop.Call("GET "+list+"&total=true&limit=2", nil)
	return []any{listed["total"], listed["total_capped"] == true}
}

func exactly(total float64) []any { return []any{total, false} }

func joinedIDs(items []object) string {
	return strings.Join(xslices.Map(items, func(item object) string { return item["id"].(string) }), ",")
}

// download returns the lines of an export.
func download(t *testing.T, shop *apptest.Shop, export string, headers ...string) []string {
	t.Helper()
	answer := shop.Try("GET "+export, nil, headers...)
	require.Equal(t, http.StatusOK, answer.Status, "%s", answer.Raw)
	return strings.Split(strings.TrimSuffix(strings.TrimPrefix(string(answer.Raw), "\ufeff"), "\r\n"), "\r\n")
}

func TestAllMatchingCustomersAreCountedTaggedAndExported(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	shop.AddCustomers(2500) // N0 to N2499, of which 1,111 hold N1.
	other.AddCustomers(20)
	require.Equal(t, exactly(2500), totalOf(shop, "/customers?"))
	require.Equal(t, exactly(1111), totalOf(shop, "/customers?q=N1"))
	require.Equal(t, exactly(11), totalOf(shop, "/customers?q=N249"))
	require.Equal(t, exactly(1), totalOf(shop, "/customers?q=13900000007"))
	first := shop.Call("GET /customers?limit=2&total=true", nil)
	require.Len(t, first["items"], 2)
	second := shop.Call("GET /customers?limit=2&total=true&cursor="+first["next_cursor"].(string), nil)
	require.Equal(t, "N2", second["items"].([]any)[0].(object)["name"])
	require.NotContains(t, second, "total")
	require.NotContains(t, shop.Call("GET /customers", nil), "total")

	require.EqualValues(t, 1111, shop.Call("POST /customers/tag-matches?q=N1", object{"add": []string{"ones"}})["changed"])
	require.EqualValues(t, 0, shop.Call("POST /customers/tag-matches?q=N1", object{"add": []string{"ones"}})["changed"])
	require.EqualValues(t, 11, shop.Call("POST /customers/tag-matches?tag=ones&q=N199", object{"remove": []string{"ones"}})["changed"])
	require.Equal(t, exactly(1100), totalOf(shop, "/customers?tag=ones"))
	require.Equal(t, exactly(0), totalOf(other, "/customers?tag=ones"))
	shop.Refused(422, "invalid_field", "POST /customers/tag-matches?name=N1", object{"add": []string{"all"}})
	shop.Refused(422, "no_tags_given", "POST /customers/tag-matches?q=nobody", object{})
	require.EqualValues(t, 0, shop.Call("POST /customers/tag-matches?q=13900000007&phone=13900000008", object{"add": []string{"all"}})["changed"])

	require.Len(t, download(t, shop, "/customers/export?q=N1&tag=ones"), 1+1100)
	require.Len(t, download(t, shop, "/customers/export?q=nobody"), 1)
	ticked := joinedIDs(shop.Items("/customers?q=N249")[:2])
	lines := download(t, shop, "/customers/export?ids="+ticked)
	require.Len(t, lines, 3)
	require.Contains(t, lines[1], ",N249,")
	require.Len(t, download(t, other, "/customers/export?ids="+ticked), 1)
	shop.Refused(422, "ids_and_filter", "GET /customers/export?q=N1&ids="+ticked, nil)
}

func TestTheLogIsCountedSearchedByLastDigitsAndExported(t *testing.T) {
	f := apptest.NewFixture(t, 1200)
	f.Channel(f.Gateway, object{"batch_size": 100})
	f.SetVerdicts(map[int]gatewaytest.Verdict{7: gatewaytest.Reject, 1007: gatewaytest.Reject}, true)
	campaign := f.Launch(nil)
	f.Await(campaign, "finished")
	f.AwaitOutcome(f.SendMessage(f.Template("notice", "hello"), "+8613711111007"))

	require.Equal(t, exactly(1201), totalOf(f.Shop, "/messages?"))
	require.Equal(t, exactly(1200), totalOf(f.Shop, "/messages?campaign_id="+path.Base(campaign)))
	require.Equal(t, exactly(1199), totalOf(f.Shop, "/messages?state=accepted"))
	require.Equal(t, exactly(2), totalOf(f.Shop, "/messages?state=failed"))
	require.Equal(t, []any{1000.0, true}, totalOf(f.Shop, "/messages?from=2020-01-01T00:00"))

	phones := func(shop *apptest.Shop, digits string) []any {
		return apptest.Pluck(shop.Items("/messages?limit=1&last_digits="+digits), "phone")
	}
	require.Equal(t, []any{"+8613711111007", f.Audience[1007]}, phones(f.Shop, "1007"))
	require.Equal(t, []any{f.Audience[1007]}, phones(f.Shop, url.QueryEscape("０ 1007")))
	require.Equal(t, []any{f.Audience[1007]}, phones(f.Shop, "1007&state=failed"))
	require.Empty(t, phones(f.Shop, "3900"), "digits from the middle")
	require.Empty(t, phones(f.Node.Shop(), "1007"))
	for _, bad := range []string{"007", "%25", "10_7"} {
		f.Refused(422, "invalid_last_digits", "GET /messages?last_digits="+bad, nil)
	}
	viewer := f.Member(access.Viewer)
	require.Equal(t, []any{"+86137****1007", "+86139****1007"}, phones(viewer, "1007"))
	viewer.Refused(403, "whole_phone_required", "GET /messages?last_digits=01007", nil)
	viewer.Refused(403, "whole_phone_required", "GET /archive/messages?last_digits=01007", nil)

	require.Len(t, download(t, f.Shop, "/messages/export"), 1+1201)
	lines := download(t, f.Shop, "/messages/export?last_digits=1007&state=failed&language=zh")
	require.Equal(t, "手机号,状态,原因,服务商代码,拆分条数,发送次数,通道,时间,内容,短信编号", lines[0])
	require.Len(t, lines, 2)
	require.Contains(t, lines[1], ",失败,服务商拒绝,")
	failed := joinedIDs(f.Items("/messages?state=failed"))
	lines = download(t, f.Shop, "/messages/export?ids="+failed, "Accept-Language", "zh")
	require.Equal(t, "phone,state,reason,code,parts,attempts,channel,at,text,id", lines[0])
	require.Len(t, lines, 3)
	require.Contains(t, lines[1], ",failed,rejected,")
	f.Refused(422, "text_needs_scope", "GET /messages/export?text=x", nil)
	f.Node.Shop().Refused(422, "message_not_found", "GET /messages/export?ids="+failed, nil)

	f.Node.ArchiveMessages()
	require.Equal(t, exactly(0), totalOf(f.Shop, "/messages?"))
	require.Equal(t, exactly(1199), totalOf(f.Shop, "/archive/messages?state=accepted"))
	require.Equal(t, exactly(2), totalOf(f.Shop, "/archive/messages?last_digits=1007"))
}

func TestExportsInEitherLanguageImportAgain(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	shop.Create("/customers", object{
		"phone": "13800138000", "name": "张伟", "tags": []string{"a", "b"}, "attributes": object{"state": "failed", "积分": 7},
		"consent": object{"source": "till", "at": "2026-01-02T03:04:05Z"},
	})
	invoice := object{"number": "A1", "instalment": "2", "customer": "茶厂", "owner": "王", "amount": "100", "invoice_date": "2026-04-01", "due_date": "2026-05-01"}
	disputed := shop.Create("/receivables", invoice)
	shop.Call("PATCH /receivables/"+disputed, object{"disputed": true})
	shop.Create("/receivables/"+disputed+"/payments", object{"amount": "30"})
	invoice["number"] = "A2"
	shop.Create("/receivables/"+shop.Create("/receivables", invoice)+"/payments", object{"amount": "100"})
	require.Len(t, download(t, shop, "/receivables/export?ids="+disputed), 2)

	for kind, begins := range map[string]map[string]string{
		"customers":   {"": "phone,name,tags,", "en": "Phone,Name,Tags,", "zh": "手机号,姓名,标签,"},
		"receivables": {"": "number,instalment,", "en": "Invoice number,Instalment,", "zh": "单据编号,期次,"},
	} {
		export := "/" + kind + "/export"
		want := download(t, shop, export)
		for language, header := range begins {
			require.True(t, strings.HasPrefix(download(t, shop, export+"?language="+language)[0], header), header)
			for _, format := range []string{"csv", "xlsx"} {
				copied := node.Shop()
				copied.Call("POST /imports?wait=true&kind="+kind, shop.Try("GET "+export+"?format="+format+"&language="+language, nil).Raw)
				require.ElementsMatch(t, want, download(t, copied, export), "%s in %q as %s", kind, language, format)
			}
			node.Advance(2 * time.Minute) // Past the limit on exports.
		}
	}
}

func TestReceivablesAndDebtorsAreCountedInFull(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	file := []byte("number,customer,amount,due date\n")
	for i := range 1100 {
		file = fmt.Appendf(file, "A%d,Firm %d,1,2026-05-01\n", i, i%1050)
	}
	shop.Call("POST /imports?kind=receivables&wait=true", file)
	require.Equal(t, exactly(1100), totalOf(shop, "/receivables?state=open"))
	require.Equal(t, exactly(0), totalOf(shop, "/receivables?state=settled"))
	require.Equal(t, exactly(1050), totalOf(shop, "/debtors?q=firm"))
}

func TestTheInboxAndTheBlacklistAreSearchedByLastDigitsAndCounted(t *testing.T) {
	f := apptest.NewFixture(t, 1100)
	f.Call("POST /blacklist/import", []byte(strings.Join(f.Audience, "\n")))
	f.PostReplies(f.Channel(f.Gateway, nil), "a", "b", "c")
	viewer := f.Member(access.Viewer)
	for list, total := range map[string]int{"/blacklist": 1100, "/replies": 3} {
		require.EqualValues(t, total, f.Call("GET "+list+"?total=true&limit=1", nil)["total"])
		require.Equal(t, f.Audience[2], f.Items(list + "?last_digits=000002")[0]["phone"])
		require.EqualValues(t, 1, viewer.Call("GET "+list+"?last_digits=0002&total=true", nil)["total"])
		require.GreaterOrEqual(t, viewer.Try("GET "+list+"?last_digits=00002", nil).Status, http.StatusBadRequest, "the mask hides the fifth")
	}
	require.NotContains(t, f.ConsentStatuses(), "unrecorded")
}
