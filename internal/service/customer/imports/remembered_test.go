package imports_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// customerAt returns the customer who has a mainland number.
func customerAt(shop *apptest.Shop, national string) object {
	for _, customer := range shop.Items("/customers") {
		if customer["phone"] == "+86"+national {
			return customer
		}
	}
	shop.T.Fatalf("nobody has %s", national)
	return nil
}

// correctedRejects downloads an import's rejects, and replaces pairs of texts in them.
func correctedRejects(shop *apptest.Shop, report object, query string, pairs ...string) []byte {
	return []byte(strings.NewReplacer(pairs...).Replace(string(shop.Try(fmt.Sprint("GET /imports/", report["id"], "/rejects", query), nil).Raw)))
}

func TestAFileWithTheSameHeadersReusesThePreviousOptions(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	const answers = "&map=phone:b&map=level:c&ignore=a&date_order=dmy&tag=May&consent_source=form"
	first := []byte("a,b,c,joined\n13800138000,13800138001,gold,01/02/2024\n")
	second := []byte("Joined,C,B,A\n03/04/2024,new,13800138003,13800138002\n")

	shop.Call(apptest.ImportCustomersRequest+answers+"&dry_run=true", first)
	shop.Refused(http.StatusUnprocessableEntity, "date_order_ambiguous", apptest.ImportCustomersRequest+"&map=phone:b", first)
	shop.Refused(http.StatusUnprocessableEntity, "phone_column_ambiguous", apptest.ImportCustomersRequest, second)

	previous := shop.Call(apptest.ImportCustomersRequest+answers, first)
	require.NotContains(t, previous, "remembered")
	want := object{"import_id": previous["id"], "mended_rejects": false, "columns": []any{"C", "B", "A"}, "options": object{"date_order": "dmy"}}
	require.Equal(t, want, shop.Call("POST /imports/preview", second)["remembered"])
	require.Equal(t, want, shop.Call(apptest.ImportCustomersRequest, second)["remembered"])
	got := customerAt(shop, "13800138003")
	require.Subset(t, got, object{"tags": []any{}, "attributes": object{"level": "new", "joined": "2024-04-03"}})
	require.Subset(t, got["consent"], object{"status": "unrecorded"})
	node.Shop().Refused(http.StatusUnprocessableEntity, "phone_column_ambiguous", apptest.ImportCustomersRequest, second)

	shop.Call(apptest.ImportCustomersRequest+"&map=phone:a&ignore=b", second)
	require.Equal(t, "new", customerAt(shop, "13800138002")["attributes"].(object)["level"], "an option wins, and the rest stays")
	shop.Create("/import-mappings", object{"name": "POS", "map": object{"phone": "b"}, "date_order": "mdy"})
	shop.Call(apptest.ImportCustomersRequest+"&mapping=POS", second)
	require.Equal(t, "2024-03-04", customerAt(shop, "13800138003")["attributes"].(object)["joined"])

	shop.Refused(http.StatusUnprocessableEntity, "phone_column_ambiguous", apptest.ImportCustomersRequest+"&forget=true", second)
	shop.Call(apptest.ImportCustomersRequest+"&forget=true&map=phone:a&date_order=dmy", second)
	require.Equal(t, []any{"A"}, shop.Call(apptest.ImportCustomersRequest, second)["remembered"].(object)["columns"])
}

func TestTheFileAndTheAttributesOverrideRememberedOptions(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	values := func(query, row string) object {
		shop.Call(apptest.ImportCustomersRequest+query, []byte("phone,a,b,sum,card\n13800138000,"+row+"\n"))
		return customerAt(shop, "13800138000")["attributes"].(object)
	}
	values("&date_order=dmy&decimal_mark=comma&type=text:card", `01/02/2024,01/02/2024,"1,234",7`)
	require.Equal(t, object{"a": "2024-04-03", "b": "2024-04-03", "sum": 2.345, "card": "8"}, values("", `03/04/2024,03/04/2024,"2,345",8`))
	shop.Refused(http.StatusUnprocessableEntity, "date_order_ambiguous", apptest.ImportCustomersRequest, []byte("phone,a,b,sum,card\n13800138000,12/25/2024,03/04/2024,1,1\n"))

	card := fmt.Sprint("/attributes/", shop.Items("/attributes")[3]["id"])
	shop.Call("PATCH "+card, object{"type": "number"})
	require.Equal(t, object{"a": "2024-12-25", "b": "2024-12-25", "sum": 1234.5, "card": 9.0}, values("", `12/25/2024,12/25/2024,"1,234.5",9`))

	shop.Call("PATCH "+card, object{"type": "text"})
	values("&type=text:card", ",,,9")
	shop.Call("DELETE "+card, nil)
	require.Subset(t, values("", ",,,10"), object{"card": 10.0})
}

func TestAFileWithNoHeadersIsNotRemembered(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	file := []byte("13800138000,13800138001\n")
	shop.Call(apptest.ImportCustomersRequest+"&map=phone:column_2", file)
	shop.Refused(http.StatusUnprocessableEntity, "phone_column_ambiguous", apptest.ImportCustomersRequest, file)
}

func TestCorrectedRejectsReuseTheOptionsOfTheirImport(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	const headers = "who,tel,code,secret,joined\n"
	may := shop.Call(apptest.ImportCustomersRequest+"&map=name:who&ignore=secret&tag=May&replace_tag=true&confirm=true&consent_source=form",
		[]byte(headers+"Ann,13800138000,a,s,25/01/2024\nBob,1380013,b,s,01/02/2024\nCat,1370013,c,s,01/02/2024\n"))
	june := shop.Call(apptest.ImportCustomersRequest+"&forget=true&map=name:who&tag=June", []byte(headers+"Dan,13900139000,d,t,2024-06-01\nEve,1380013,e,t,2024-06-01\nFay,1370013,f,t,2024-06-01\n"))

	savedByExcel := strings.TrimPrefix(string(correctedRejects(shop, may, "?language=zh", "\t", "", "1380013", "13800138001")), "\ufeff")
	require.True(t, strings.HasPrefix(savedByExcel, "行号"))
	again := shop.Call(apptest.ImportCustomersRequest+"&replace_tag=true&tag=May", encoded(t, simplifiedchinese.GBK, savedByExcel))
	require.Subset(t, again, object{"created": 1.0, "rejected": 1.0, "untagged": 0.0})
	require.Subset(t, again["remembered"], object{"import_id": may["id"], "mended_rejects": true})

	require.Equal(t, "May", shop.Call(apptest.ImportCustomersRequest, correctedRejects(shop, again, "", "1370013", "13700137001"))["tag"])
	for number, code := range map[string]string{"13800138001": "b", "13700137001": "c"} {
		got := customerAt(shop, number)
		require.Subset(t, got, object{"tags": []any{"May"}, "attributes": object{"code": code, "joined": "2024-02-01"}})
		require.Subset(t, got["consent"], object{"status": "given", "source": "form"})
		require.NotEmpty(t, got["name"])
	}
	require.Equal(t, []any{"May"}, customerAt(shop, "13800138000")["tags"])
	require.Equal(t, object{"import_id": june["id"], "mended_rejects": false, "columns": []any{"who"}},
		shop.Call("POST /imports/preview", []byte(headers+"Gil,13900139001,g,t,\n"))["remembered"], "rejects teach no other file")
}

func TestRejectsThatTwoImportsMayHaveAreAskedAbout(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	file := []byte("phone\n13800138000\n1380013\n")
	may := shop.Call(apptest.ImportCustomersRequest+"&tag=May&filename=may.csv", file)
	shop.Call(apptest.ImportCustomersRequest+"&tag=May", file)
	corrected := correctedRejects(shop, may, "", "1380013", "13800138001")
	require.Equal(t, "May", shop.Call(apptest.ImportCustomersRequest+"&dry_run=true", corrected)["tag"], "both had the same options")

	shop.Call(apptest.ImportCustomersRequest+"&tag=June", file)
	require.Contains(t, shop.Refused(http.StatusUnprocessableEntity, "rejects_origin_ambiguous", apptest.ImportCustomersRequest, corrected), "may.csv")
	require.Subset(t, shop.Call("POST /imports/preview", corrected)["error"], object{"field": "rejects_of"})
	shop.Refused(http.StatusUnprocessableEntity, "rejects_origin_not_found", apptest.ImportCustomersRequest+"&rejects_of=1", corrected)
	shop.Refused(http.StatusUnprocessableEntity, "not_rejects", fmt.Sprint(apptest.ImportCustomersRequest, "&rejects_of=", may["id"]), file)
	shop.Call(apptest.ImportCustomersRequest+"&rejects_of=none", corrected)
	require.Empty(t, customerAt(shop, "13800138001")["tags"])
	shop.Call(fmt.Sprint(apptest.ImportCustomersRequest, "&rejects_of=", may["id"]), corrected)
	require.Equal(t, []any{"May"}, customerAt(shop, "13800138001")["tags"])
}

func TestRejectsOfOtherRowsGetNobodysConsent(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Call(apptest.ImportCustomersRequest+"&consent_source=form", []byte("name,phone\nAnn,1380013\n"))
	dryRun := shop.Call(apptest.ImportCustomersRequest+"&dry_run=true", []byte("name,phone\nBob,1390013\n"))
	shop.Refused(http.StatusUnprocessableEntity, "rejects_origin_ambiguous", apptest.ImportCustomersRequest, correctedRejects(shop, dryRun, "", "1390013", "13900139000"))
}

func TestRowsFromElsewhereAmongCorrectedRejectsAreAskedAbout(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	rejects := func(shop *apptest.Shop, prefix, query string, count int) []string {
		file := "phone,name,city\n"
		for i := range count {
			file += fmt.Sprintf("%s0013%04d-77777,%[1]s name %[2]d,Paris\n", prefix, i)
		}
		return strings.SplitAfter(string(correctedRejects(shop, shop.Call(apptest.ImportCustomersRequest+query, []byte(file)), "", "-77777", "")), "\n")
	}
	for _, count := range []int{1, 3, 1100} {
		shop := node.Shop()
		a, b := rejects(shop, "138", "&tag=A", count), rejects(shop, "139", "&tag=B&consent_source=shop", count)
		for name, rows := range map[string][]string{
			"both":          slices.Concat(a, b[1:]),
			"one more":      slices.Concat(b, a[count:]),
			"added by hand": slices.Concat(b, []string{",,,13700137000,Eve,Paris\n"}),
			"the last":      slices.Concat(b[:max(count, 2)], a[count:]),
		} {
			t.Log(count, name)
			require.Contains(t, shop.Refused(http.StatusUnprocessableEntity, "rejects_origin_ambiguous", apptest.ImportCustomersRequest, []byte(strings.Join(rows, ""))), "not all")
		}
		require.Equal(t, "A", shop.Call(apptest.ImportCustomersRequest+"&dry_run=true", []byte(strings.Join(a, "")))["tag"])
	}
}

func TestASavedMappingFollowsItsRenamedAttribute(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	for _, s := range []*apptest.Shop{shop, other} {
		s.Call("POST /import-mappings", object{"name": "POS", "map": object{"Points": "p"}})
	}
	shop.Call(apptest.ImportCustomersRequest+"&map=points:p", columnOf("p", "1"))
	shop.Call(fmt.Sprint("PATCH /attributes/", shop.Items("/attributes")[0]["id"]), object{"name": "score"})
	shop.Call(apptest.ImportCustomersRequest+"&mapping=POS", columnOf("p", "2"))
	require.Equal(t, object{"score": 2.0}, customerAt(shop, "13800138000")["attributes"])
	require.Equal(t, object{"Points": "p"}, other.Items("/import-mappings")[0]["map"])
}

func TestAFieldDoesNotFollowAnAttributeOfItsName(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Call("POST /customers", object{"phone": "13900139000", "attributes": object{"opt_out": "no"}})
	shop.Call("POST /import-mappings", object{"name": "POS", "map": object{"opt_out": "opt_out"}})
	shop.Call(apptest.ImportCustomersRequest+"&mapping=POS", columnOf("opt_out", "no"))
	shop.Call(fmt.Sprint("PATCH /attributes/", shop.Items("/attributes")[0]["id"]), object{"name": "note"})
	require.Equal(t, object{"opt_out": "opt_out"}, shop.Items("/import-mappings")[0]["map"])
	shop.Call(apptest.ImportCustomersRequest, columnOf("opt_out", "yes"))
	require.Len(t, shop.Items("/blacklist"), 1)
}

func TestARememberedColumnFollowsItsRenamedAttribute(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Call(apptest.ImportCustomersRequest+"&map=points:p", columnOf("p", "1"))
	for i, name := range []string{"score", "credit"} {
		shop.Call(fmt.Sprint("PATCH /attributes/", shop.Items("/attributes")[0]["id"]), object{"name": name})
		shop.Call(apptest.ImportCustomersRequest, columnOf("p", fmt.Sprint(i+2)))
		require.Equal(t, object{name: float64(i + 2)}, customerAt(shop, "13800138000")["attributes"])
	}
}
