package imports_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// storedCustomers returns the customers without what differs between two imports of one file.
func storedCustomers(shop *apptest.Shop) []object {
	customers := shop.Items("/customers")
	for _, customer := range customers {
		for _, field := range []string{"id", "consent", "created_at", "updated_at"} {
			delete(customer, field)
		}
	}
	return customers
}

func encoded(t *testing.T, charset encoding.Encoding, text string) []byte {
	content, err := charset.NewEncoder().Bytes([]byte(text))
	require.NoError(t, err)
	return content
}

func workbookOf(t *testing.T, rows ...[]any) []byte {
	book := excelize.NewFile()
	for i, row := range rows {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	return content.Bytes()
}

func importSummary(report object) string {
	return fmt.Sprintf("%v rows: %v created, %v updated, %v duplicates, %v rejected", report["rows"], report["created"],
		report["updated"], report["duplicates"], report["rejected"])
}

func rejectedRows(t *testing.T, shop *apptest.Shop, report object) [][]string {
	reader := csv.NewReader(bytes.NewReader(shop.Try(fmt.Sprint("GET /imports/", report["id"], "/rejects"), nil).Raw))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	require.NoError(t, err)
	return rows[1:]
}

func TestEveryWayToSaveOneTableGivesTheSameCustomers(t *testing.T) {
	t.Parallel()
	const table = "姓名,手机号,积分,最近下单,标签,卡号\n张伟,13800138000,1500,2024-05-21,vip、新客,00123\n王芳,13800138001,80.5,2023-12-03,,00456\n"
	with := func(pairs ...string) []byte { return []byte(strings.NewReplacer(pairs...).Replace(table)) }
	day := func(year, month, day int) time.Time {
		return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	}
	want := []object{
		{"phone": "+8613800138000", "name": "张伟", "tags": []any{"vip", "新客"}, "attributes": object{"积分": 1500.0, "最近下单": "2024-05-21", "卡号": "00123"}},
		{"phone": "+8613800138001", "name": "王芳", "tags": []any{}, "attributes": object{"积分": 80.5, "最近下单": "2023-12-03", "卡号": "00456"}},
	}
	node := apptest.Start(t)
	for way, content := range map[string][]byte{
		"clean":                  []byte(table),
		"a BOM":                  []byte("\ufeff" + table),
		"GBK and CRLF":           encoded(t, simplifiedchinese.GBK, string(with("\n", "\r\n"))),
		"UTF-16 and tabs":        encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), string(with(",", "\t"))),
		"CR line ends":           with("\n", "\r"),
		"semicolons, commas":     with(",", ";", "80.5", "80,5"),
		"a sep line":             append([]byte("sep=|\n"), with(",", "|")...),
		"spaces and quotes":      with(",", " , ", "张伟", `"张伟"`),
		"a title and a total":    []byte("十二月名单,,,,,\n,,,,,\n" + table + ",,,,,\n合计,,1580.5,,,\n\n"),
		"thousands and currency": with("1500", `"￥1,500"`),
		"Chinese dates":          with("2024-05-21", "2024年5月21日", "2023-12-03", "2023/12/3"),
		"day first":              with("2024-05-21", "21/05/2024", "2023-12-03", "03/12/2023"),
		"phones as decimals":     with("13800138000", "13800138000.0", "00123", `"=""00123"""`),
		"a workbook": workbookOf(t, []any{"名单"}, []any{}, []any{"姓名", "手机号", "积分", "最近下单", "标签", "卡号"},
			[]any{"张伟", 13800138000, 1500, day(2024, 5, 21), "vip、新客", "00123"}, []any{"王芳", 1.3800138001e10, 80.5, day(2023, 12, 3), nil, "00456"}),
	} {
		shop := node.Shop()
		require.Equal(t, "2 rows: 2 created, 0 updated, 0 duplicates, 0 rejected", importSummary(shop.Call(apptest.ImportCustomersRequest, content)), way)
		require.Equal(t, want, storedCustomers(shop), way)
	}

	var form bytes.Buffer
	parts := multipart.NewWriter(&form)
	file, err := parts.CreateFormFile("file", "名单.csv")
	require.NoError(t, err)
	fmt.Fprint(file, table)
	require.NoError(t, parts.Close())
	shop := node.Shop()
	require.Equal(t, "名单.csv", shop.Call(apptest.ImportCustomersRequest, form.Bytes(), "Content-Type", parts.FormDataContentType())["filename"])
	require.Equal(t, want, storedCustomers(shop))
}

func TestABadRowRejectsThatRowAlone(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	shop.Call("POST /attributes", object{"name": "points", "type": "number"})
	report := shop.Call(apptest.ImportCustomersRequest, []byte(`phone,name,points
1.38E+10,=SUM(A1),1
138****8000,B,1
18400138000-1234,C,1
,D,1
13800138001,E,many
13800138002,"F,1
13800138003,G,H,1
13800138004,First,1
138 0013 8004,Later,
`))
	require.Equal(t, "9 rows: 1 created, 0 updated, 1 duplicates, 7 rejected", importSummary(report))
	require.EqualValues(t, 1, shop.Call("POST /segments/preview", object{"rule": `name == "Later" && points == 1`})["count"])
	rows := rejectedRows(t, shop, report)
	var reasons []string
	for _, row := range rows {
		reasons = append(reasons, row[0]+" "+row[1])
	}
	require.Equal(t, []string{
		"2 phone_scientific", "3 phone_masked", "4 phone_extension", "5 phone_missing", "6 value_type", "7 quote_unclosed", "8 too_many_cells",
	}, reasons)
	require.Equal(t, []string{"\t1.38E+10", "'=SUM(A1)"}, rows[0][3:5])

	other := node.Shop()
	other.Refused(http.StatusNotFound, "import_not_found", fmt.Sprint("GET /imports/", report["id"], "/rejects"), nil)
}

func TestWhatAFileLeavesAmbiguousIsNamedAndThenSettled(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	for _, c := range []struct{ file, code, option, rule string }{
		{"phone,joined\n13800138000,01/02/2024\n", "date_order_ambiguous", "date_order=dmy", `joined == date("2024-02-01")`},
		{"phone;spend\n13800138000;1.234\n", "decimal_mark_ambiguous", "decimal_mark=comma", "spend == 1234"},
		{"phone,joined\n13800138000,45433\n", "type_ambiguous", "type=date:joined", `joined == date("2024-05-21")`},
		{"a,b\n13800138000,13800138001\n", "phone_column_ambiguous", "map=phone:B", `phone == "13800138001"`},
	} {
		shop := node.Shop()
		option, _, _ := strings.Cut(c.option, "=")
		require.Contains(t, shop.Refused(http.StatusUnprocessableEntity, c.code, apptest.ImportCustomersRequest, []byte(c.file)), option)
		require.Empty(t, shop.Items("/customers"))
		require.Empty(t, shop.Items("/attributes"))
		shop.Call(apptest.ImportCustomersRequest+"&"+c.option, []byte(c.file))
		require.EqualValues(t, 1, shop.Call("POST /segments/preview", object{"rule": c.rule})["count"], c.code)
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	book := workbookOf(t, []any{"phone"}, []any{13800138000})
	for code, content := range map[string]string{
		"file_empty":           "\n\n",
		"phone_column_missing": "a,b\nx,y\n",
		"workbook_damaged":     string(book[:len(book)/2]),
		"file_not_a_table":     "%PDF-1.7",
		"too_many_columns":     "phone" + strings.Repeat(",x", 200) + "\n13800138000\n",
		"row_too_long":         "phone,name\n13800138000,A\n13800138001," + strings.Repeat("x", 2<<20),
	} {
		shop.Refused(http.StatusUnprocessableEntity, code, apptest.ImportCustomersRequest, []byte(content))
	}
	require.Equal(t, http.StatusUnprocessableEntity, shop.Try(apptest.ImportCustomersRequest+"&dryrun=true", []byte("13800138000")).Status)
	require.Empty(t, shop.Items("/customers"))
}

func TestDryRunFillBlanksAndConsent(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Call(apptest.ImportCustomersRequest+"&consent_source=shop+form&consent_at=2025-01-02", []byte("phone,name,city\n13800138000,Ann,\n"))
	before, second := storedCustomers(shop), []byte("Phone,Name,CITY,level\n13800138000,Other,Leeds,\n13800138001,Bo,,gold\nx,y,,\n")

	dryRun := importSummary(shop.Call(apptest.ImportCustomersRequest+"&dry_run=true&tag=new", second))
	require.Equal(t, "3 rows: 1 created, 1 updated, 0 duplicates, 1 rejected", dryRun)
	require.Equal(t, before, storedCustomers(shop))
	require.Empty(t, shop.Items("/attributes"))
	require.Empty(t, shop.Items("/tags"))

	require.Equal(t, dryRun, importSummary(shop.Call(apptest.ImportCustomersRequest+"&fill_blanks=true", second)))
	ann := shop.Items("/customers")[0]
	require.Equal(t, []any{"Ann", object{"CITY": "Leeds"}, givenConsent("shop form", "2025-01-01T16:00:00Z")},
		[]any{ann["name"], ann["attributes"], ann["consent"]})
	shop.Call(apptest.ImportCustomersRequest, []byte("phone,name,city\n13800138000,Other,\n"))
	ann = shop.Items("/customers")[0]
	require.Equal(t, []any{"Other", object{"CITY": "Leeds"}}, []any{ann["name"], ann["attributes"]})
}

func TestMakingATagsMembersExactlyThisFile(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	const replacing = apptest.ImportCustomersRequest + "&tag=vip&replace_tag=true"
	shop.Call(replacing, []byte("13800138000\n13800138001\n"))
	shop.Refused(http.StatusConflict, "replace_tag_empty", replacing, []byte("phone\n"))
	damaged := []byte("phone\n13800138001\n13800138002\n1.38E+10\n")
	shop.Refused(http.StatusConflict, "replace_tag_unreadable", replacing, damaged)
	require.EqualValues(t, 1, shop.Call(replacing+"&confirm=true", damaged)["untagged"])
	members := shop.Items("/customers?tag=vip")
	require.Len(t, members, 2)
	require.Equal(t, []any{"+8613800138001", "+8613800138002"}, []any{members[0]["phone"], members[1]["phone"]})
	require.Len(t, shop.Items("/customers"), 3)
}

func TestASavedMapping(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	id := shop.Create("/import-mappings", object{
		"name": "POS", "map": object{"phone": "b", "name": "who"}, "ignore": []string{"a"}, "date_order": "mdy",
	})
	file := []byte("a,b,who,joined\n13800138000,13800138001,Ann,01/02/2024\n")
	shop.Call(apptest.ImportCustomersRequest+"&mapping=pos", file)
	require.Equal(t, []object{{"phone": "+8613800138001", "name": "Ann", "tags": []any{}, "attributes": object{"joined": "2024-01-02"}}}, storedCustomers(shop))
	require.Equal(t, "mapping", node.Shop().Try(apptest.ImportCustomersRequest+"&mapping="+id, file).Body["field"])
	shop.Call("DELETE /import-mappings/"+id, nil)
	require.Empty(t, shop.Items("/import-mappings"))
}

func TestAnExportKeepsTextAsTextAndImportsToTheSameCustomers(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	shop.Call("POST /customers", object{
		"phone": "+447400123456", "name": "=1+1", "tags": []string{"a", "b"},
		"attributes": object{"card": "00123", "note": "@x, \"y\"\nz", "spend": -12.5, "joined": "2024-05-21", "id": "110101199003071234"},
	})
	shop.Call("POST /customers", object{"phone": "13800138000", "name": "张伟"})
	export := func(format string) []byte { return shop.Try("GET /customers/export?format="+format, nil).Raw }
	require.Contains(t, string(export("csv")), "\"\t+447400123456\",'=1+1,")

	book, err := excelize.OpenReader(bytes.NewReader(export("xlsx")))
	require.NoError(t, err)
	for cell, want := range map[string]string{"A2": "+447400123456", "B2": "=1+1"} {
		value, _ := book.GetCellValue("Sheet1", cell)
		kind, _ := book.GetCellType("Sheet1", cell)
		formula, _ := book.GetCellFormula("Sheet1", cell)
		require.Equal(t, []any{want, excelize.CellTypeInlineString, ""}, []any{value, kind, formula})
	}
	savedAgain, err := book.WriteToBuffer()
	require.NoError(t, err)
	for _, content := range [][]byte{export("csv"), export("xlsx"), savedAgain.Bytes()} {
		other := node.Shop()
		other.Call(apptest.ImportCustomersRequest, content)
		require.Equal(t, storedCustomers(shop), storedCustomers(other))
	}
}
