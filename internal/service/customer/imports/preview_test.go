package imports_test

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
