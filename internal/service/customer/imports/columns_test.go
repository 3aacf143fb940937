package imports_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/traditionalchinese"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// editedWorkbook is workbookOf with changes to its layout.
func editedWorkbook(t *testing.T, edit func(*excelize.File) error, rows ...[]any) []byte {
	book, err := excelize.OpenReader(strings.NewReader(string(workbookOf(t, rows...))))
	require.NoError(t, err)
	require.NoError(t, edit(book))
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	return content.Bytes()
}

func TestTheMerchantsFileEncodingReachesEveryImporter(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	require.Equal(t, "gbk", shop.Call("GET /settings", nil)["file_encoding"])
	require.Contains(t, shop.Refused(http.StatusUnprocessableEntity, "encoding_unknown", "PATCH /settings",
		object{"file_encoding": "klingon", "require_approval": true}), "file_encoding")
	require.Subset(t, shop.Call("PATCH /settings", object{"file_encoding": "Big5"}), object{"file_encoding": "big5", "require_approval": false})

	file := encoded(t, traditionalchinese.Big5, "code,phone,name\nm1,13800138000,張涵俊\n")
	for _, route := range []string{"POST /imports/preview", apptest.ImportCustomersRequest, "POST /blacklist/import", "POST /imports?kind=staff&wait=true"} {
		require.Equal(t, "big5", shop.Call(route, file)["encoding"], route)
	}
	require.Equal(t, "張涵俊", customerAt(shop, "13800138000")["name"])
	require.Equal(t, "gbk", shop.Call("POST /imports/preview?encoding=gbk", file)["encoding"])
	require.Equal(t, "gbk", shop.Call("PATCH /settings", object{"file_encoding": ""})["file_encoding"])
}

func TestHiddenRowsAreAskedAboutEveryTime(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	file := editedWorkbook(t, func(book *excelize.File) error { return book.SetRowVisible("Sheet1", 3, false) },
		[]any{"phone"}, []any{"13800138000"}, []any{"13800138001"})
	require.Subset(t, shop.Call("POST /imports/preview", file)["error"], object{"code": "rows_hidden", "field": "hidden_rows"})
	for _, route := range []string{apptest.ImportCustomersRequest, "POST /blacklist/import?scope=all"} {
		require.Subset(t, shop.Call(route+"&hidden_rows=skip", file), object{"rows": 1.0, "hidden_rows": 1.0})
		shop.Refused(http.StatusUnprocessableEntity, "rows_hidden", route, file)
		require.Subset(t, shop.Call(route+"&hidden_rows=include", file), object{"rows": 2.0, "hidden_rows": 0.0})
	}
}

func TestAColumnOfCountriesIsAskedAboutOnce(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	file := []byte("Country,Mobile\nDE,15123456789\n中国,13800138000\n")
	for answers, want := range map[[2]string]string{{"map=country_code:Country", "country"}: "+4915123456789", {"map=Country:Country", "none"}: "+8615123456789"} {
		shop := node.Shop()
		require.Contains(t, shop.Refused(http.StatusUnprocessableEntity, "country_column_ambiguous", apptest.ImportCustomersRequest, file), `"Country" has "DE" on line 2`)
		shop.Refused(http.StatusUnprocessableEntity, "country_column_ambiguous", apptest.ImportCustomersRequest+"&map=国家:Country", file)
		require.Equal(t, true, apptest.Objects(shop.Call("POST /imports/preview", file)["columns"])[0]["doubted"])
		shop.Call(apptest.ImportCustomersRequest+"&"+answers[0], file)
		require.Subset(t, shop.Call(apptest.ImportCustomersRequest, file), object{"updated": 2.0})
		require.ElementsMatch(t, []any{want, "+8613800138000"}, apptest.Pluck(shop.Items("/customers"), "phone"))
		require.Equal(t, 1, shop.CountMatches(`Country == "DE"`))

		shop.Refused(http.StatusUnprocessableEntity, "country_column_ambiguous", "POST /blacklist/import", file)
		shop.Call("POST /blacklist/import?country_column="+answers[1], file)
		require.Subset(t, shop.Call("POST /blacklist/import", file), object{"already": 2.0, "remembered": object{"country_column": answers[1]}})
		require.ElementsMatch(t, []any{want, "+8613800138000"}, apptest.Pluck(shop.Items("/blacklist"), "phone"))
		shop.Refused(http.StatusUnprocessableEntity, "country_column_ambiguous", "POST /blacklist/import?forget=true", file)
	}
}

func TestAColumnThatMayHoldRefusalsIsAskedAboutOnce(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	file := []byte("phone,Suppressed,备注\n13800138000,yes,\n13800138001,no,老客户，已拉黑\n13800138002,no,喜欢红茶\n")
	for answer, status := range map[string]string{"opt_out": "refused", "Suppressed": "unrecorded"} {
		shop := node.Shop()
		require.Contains(t, shop.Refused(http.StatusUnprocessableEntity, "refusal_column_ambiguous", apptest.ImportCustomersRequest, file), "Suppressed")
		shop.Call(apptest.ImportCustomersRequest+"&map="+answer+":Suppressed", file)
		shop.Call(apptest.ImportCustomersRequest, file)
		for number, want := range map[string]string{"13800138000": status, "13800138001": "refused", "13800138002": "unrecorded"} {
			require.Subset(t, customerAt(shop, number)["consent"], object{"status": want}, number)
		}
	}
}

func TestTheShopsExportsGiveThePhonesOwnerAName(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	for file, name := range map[string]string{
		"订单编号,买家会员名,收货人姓名,联系电话,联系手机\n1,tb_1,张伟,,'13800138000":                       "张伟",
		"订单号,收货人/提货人,收货人手机号/提货人手机号,导购手机号\n1,张伟,13800138000,13900139000":             "张伟",
		"收件人姓名,收件人电话,收件人手机\n张伟,13900139000,13800138000":                             "张伟",
		"收货人姓名,买家姓名,买家手机号\n王芳,张伟,13800138000":                                       "张伟",
		"收货人姓名,买家手机号\n王芳,13800138000":                                               "",
		"收货人姓名,姓名,收货人手机,电话\n王芳,张伟,13900139000,13800138000":                          "张伟",
		"First Name,Last Name,Phone,Default Address Phone\nAnn,Lee,,13800138000":    "Ann Lee",
		"姓,名,手机号\n张,伟,13800138000":                                                  "张伟",
		"Name,Billing Name,Shipping Name,Shipping Phone\n#1001,Bob,Ann,13800138000": "Ann",
	} {
		shop := node.Shop()
		shop.Call(apptest.ImportCustomersRequest, []byte(file))
		require.Equal(t, name, customerAt(shop, "13800138000")["name"], file)
	}
	node.Shop().Refused(http.StatusUnprocessableEntity, "phone_column_ambiguous", apptest.ImportCustomersRequest, []byte("买家手机号,收货人手机\n13800138000,13900139000\n"))
}

func TestAHeaderThatIsAFieldGoesOnFillingItsAttribute(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	file := []byte("收货人姓名,国家代码,收货人手机,是否退订\n张伟,+49,15123456789,是\n")
	fresh, old := node.Shop(), node.Shop()
	want := object{"收货人姓名": "张伟", "国家代码": "+49", "收货人手机": "15123456789", "是否退订": "是"}
	for name := range want {
		old.Create("/attributes", object{"name": name, "type": "text"})
	}
	for shop, attributes := range map[*apptest.Shop]object{fresh: {}, old: want} {
		shop.Call(apptest.ImportCustomersRequest, file)
		require.Subset(t, shop.Items("/customers")[0], object{"phone": "+4915123456789", "name": "张伟", "attributes": attributes})
		require.Len(t, shop.Items("/blacklist"), 1)
	}
}

func TestAHeaderOfTwoRowsNamesItsColumnsAsBrieflyAsIsClear(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Call(apptest.ImportCustomersRequest, []byte("序号,基本信息,,推荐人,积分,,储值,,邮件\n,手机号,城市,姓名,余额,等级,余额,次数,是否退订\n1,13800138000,上海,王芳,5,金,6,7,是\n"))
	got := customerAt(shop, "13800138000")
	require.Subset(t, got, object{"name": "", "attributes": object{
		"序号": 1.0, "城市": "上海", "推荐人 姓名": "王芳", "积分 余额": 5.0, "等级": "金", "储值 余额": 6.0, "次数": 7.0, "邮件 是否退订": "是",
	}})
	require.Subset(t, got["consent"], object{"status": "unrecorded"})
}

func TestAHeaderAndAnAttributeMayHoldAColon(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	file := []byte("Tel: home,Tel: work,Q1: age,Q1: size,Q2:\n13800138000,13800138001,7,8,9\n")
	shop.Call(apptest.ImportCustomersRequest+"&map=phone:Tel:+work&ignore=Tel:+home&map=Q1:+age:Q1:+age&type=text:Q1:+age&map=Q1:+shoe:Q1:+size&map=second:Q2:", file)
	shop.Call(apptest.ImportCustomersRequest, []byte(strings.Replace(string(file), "38001,", "38002,", 1)))
	for _, number := range []string{"13800138001", "13800138002"} {
		require.Equal(t, object{"Q1: age": "7", "Q1: shoe": 8.0, "second": 9.0}, customerAt(shop, number)["attributes"])
	}
	shop.Refused(http.StatusUnprocessableEntity, "column_not_found", apptest.ImportCustomersRequest+"&map=phone:Tel:+other", file)
	shop.Refused(http.StatusUnprocessableEntity, "given_twice", apptest.ImportCustomersRequest+"&map=phone:Tel:+home&map=phone:Tel:+work", file)
}

func TestAnExportKeepsTextAsTextInAnotherMerchant(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	values := object{
		"card": "12345", "batch": "2026-05-01", "收货人": "王芳", "Suppressed": "yes",
		"points": 12.5, "joined": "2026-05-01", "seen": "2026-05-01 10:30", "生日": "05-01",
	}
	types := map[string]string{"points": "number", "joined": "date", "seen": "date", "生日": "date", "card": "text", "batch": "text", "收货人": "text", "Suppressed": "text"}
	for name, kind := range types {
		shop.Create("/attributes", object{"name": name, "type": kind})
	}
	shop.Create("/customers", object{"phone": "13800138000", "attributes": values})
	for _, query := range []string{"format=csv", "format=xlsx", "format=csv&language=zh", "format=xlsx&language=en"} {
		other := node.Shop()
		other.Call(apptest.ImportCustomersRequest, shop.Try("GET /customers/export?"+query, nil).Raw)
		require.Equal(t, storedCustomers(shop), storedCustomers(other), query)
		for _, attribute := range other.Items("/attributes") {
			require.Equal(t, types[fmt.Sprint(attribute["name"])], attribute["type"], query)
		}
	}
}
