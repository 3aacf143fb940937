package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAPreviewAsksUntilAFileIsSettledAndStoresNothing(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Create("/attributes", object{"name": "card", "type": "text"})
	file := []byte("姓名,a,b,Card,joined\n" + strings.Repeat("张伟,13800138000,13800138001,7,01/02/2024\n", 12))
	options := "type=number:card"
	for _, step := range [][3]string{
		{"phone_column_ambiguous", "map", "type=number:card&map=phone:b&ignore=a"},
		{"attribute_type_differs", "type", "map=phone:b&ignore=a"},
		{"date_order_ambiguous", "date_order", "map=phone:b&ignore=a&date_order=dmy"},
	} {
		asked := shop.Call("POST /imports/preview?"+options, file)
		require.Subset(t, asked["error"], object{"code": step[0], "field": step[1]})
		require.Len(t, asked["rows"], 10)
		require.Equal(t, "name", asked["columns"].([]any)[0].(object)["field"])
		options = step[2]
	}
	settled := shop.Call("POST /imports/preview?"+options, file)
	require.NotContains(t, settled, "error")
	require.Equal(t, []any{"张伟", "13800138000", "13800138001", "7", "01/02/2024"}, settled["rows"].([]any)[0])
	require.Equal(t, []any{
		object{"header": "姓名", "field": "name", "existing": false},
		object{"header": "a", "existing": false},
		object{"header": "b", "field": "phone", "existing": false},
		object{"header": "Card", "field": "Card", "type": "text", "existing": true},
		object{"header": "joined", "field": "joined", "type": "date", "existing": false},
	}, settled["columns"])
	require.Empty(t, shop.Items("/imports"))
	require.Empty(t, shop.Items("/customers"))
	require.Len(t, shop.Items("/attributes"), 1)
	shop.Refused(http.StatusUnprocessableEntity, "file_not_a_table", "POST /imports/preview", []byte("%PDF-1.7"))
	shop.Refused(http.StatusUnprocessableEntity, "file_empty", "POST /imports/preview", []byte{})
}

func TestAPreviewOffersAWorkbooksSheets(t *testing.T) {
	t.Parallel()
	shop, book := apptest.Start(t).Shop(), excelize.NewFile()
	for name, number := range map[string]string{"Sheet1": "13800138000", "会员": "13800138001"} {
		_, err := book.NewSheet(name)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetCol(name, "A1", &[]string{"phone", number}))
	}
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	asked := shop.Call("POST /imports/preview", file.Bytes())
	require.Equal(t, []any{"sheet", []any{"Sheet1", "会员"}, []any{}}, []any{asked["error"].(object)["field"], asked["sheets"], asked["columns"]})
	require.Equal(t, []any{[]any{"13800138001"}}, shop.Call("POST /imports/preview?sheet=会员", file.Bytes())["rows"])
}

func TestRejectedRowsComeInPages(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	job := "/imports/" + shop.Call(importing, []byte("phone,name\n138****8000,甲\n13800138000,乙\n1,丙\n,丁\n"))["id"].(string)
	rows := shop.Items(job + "/rejected-rows?limit=2")
	require.Equal(t, []any{2.0, 4.0, 5.0}, pluck(rows, "line"))
	require.Equal(t, []any{"138****8000", "甲"}, rows[0]["cells"])
	require.Contains(t, string(shop.Try("GET "+job+"/rejected-rows", nil, "Accept-Language", "zh").Raw), "手机号已脱敏")
	require.Empty(t, shop.Items("/imports/"+shop.Call(importing, []byte("13800138000"))["id"].(string)+"/rejected-rows"))

	shop.Refused(http.StatusConflict, "import_ended", "POST "+job+"/cancel", nil)
	other.Refused(http.StatusNotFound, "import_not_found", "POST "+job+"/cancel", nil)
	other.Refused(http.StatusNotFound, "import_not_found", "GET "+job+"/rejected-rows", nil)
}

func TestRenamingAndDeletingAttributes(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	shop.Call(importing, []byte("phone,a,b\n13800138000,x,y\n"))
	ids := pluck(shop.Items("/attributes"), "id")
	first, second := "/attributes/"+ids[0].(string), "/attributes/"+ids[1].(string)
	require.Equal(t, 1, matching(shop, `a == "x" && b == "y"`))
	shop.Refused(http.StatusConflict, "attribute_exists", "PATCH "+first, object{"name": "B"})
	shop.Refused(http.StatusUnprocessableEntity, "invalid_attribute_name", "PATCH "+first, object{"name": "phone"})
	shop.Refused(http.StatusConflict, "values_do_not_fit", "PATCH "+first, object{"name": "lost", "type": "number"})
	node.Shop().Refused(http.StatusNotFound, "attribute_not_found", "DELETE "+first, nil)

	shop.Call("PATCH "+first, object{"name": "c"})
	shop.Call("PATCH "+second, object{"name": "a"})
	shop.Call("PATCH "+first, object{"name": "b"})
	require.Equal(t, 1, matching(shop, `a == "y" && b == "x"`))

	require.Equal(t, "a", shop.Call("DELETE "+second, nil)["name"])
	shop.Refused(http.StatusNotFound, "attribute_not_found", "PATCH "+second, object{"type": "text"})
	shop.Create("/attributes", object{"name": "a", "type": "text"})
	require.Equal(t, 1, matching(shop, `a == nil && b == "x"`))
	require.Equal(t, object{"b": "x"}, shop.Items("/customers")[0]["attributes"])
}
