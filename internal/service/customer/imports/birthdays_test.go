package imports_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

// columnOf makes a file with a customer for each cell.
func columnOf(header string, cells ...string) []byte {
	file := "phone," + header + "\n"
	for i, cell := range cells {
		file += fmt.Sprintf("138001380%02d,%q\n", i, cell)
	}
	return []byte(file)
}

func valuesUnder(shop *apptest.Shop, name string) string {
	var values []string
	for _, customer := range storedCustomers(shop) {
		values = append(values, fmt.Sprint(customer["attributes"].(object)[name]))
	}
	return fmt.Sprint(shop.Items("/attributes")[0]["type"], ": ", strings.Join(values, "|"))
}

func TestDatesWithNoYearOrNoMarks(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	for _, c := range []struct{ header, cells, want string }{
		{"生日", "5月1日|05-01|May 1|1st May|02-29|1990-05-01|19851224|00000000", "date: 05-01|05-01|05-01|05-01|02-29|1990-05-01|1985-12-24|<nil>"},
		{"Birthday", "25/12|05/01", "date: 12-25|01-05"},
		{"DOB", "25/12/1990|05/01|01051990", "date: 1990-12-25|01-05|1990-05-01"},
		{"注册时间", "20260501103000|20260502", "date: 2026-05-01 10:30|2026-05-02"},
		{"生日", "02-30|05-01", "text: 02-30|05-01"},
		{"生日", "1990-05-01|0001-01-01 00:00:00", "date: 1990-05-01|<nil>"},
		{"生日", "5.1|12.25|10.10|5.10", "date: 05-01|12-25|10-10|05-10"},
		{"Birthday", "25.12|5.1", "date: 12-25|01-05"},
		{"生日", "0501|1225", "date: 05-01|12-25"},
		{"出生日期", "900501|851224|010203", "date: 1990-05-01|1985-12-24|2001-02-03"},
		{"出生日期", "2001|2012|200105", "number: 2001|2012|200105"},
		{"生日折扣", "8.5|9.5", "number: 8.5|9.5"},
		{"房间", "05-01|05-02", "text: 05-01|05-02"},
		{"最近消费", "5月1日", "text: 5月1日"},
		{"会员号", "19900501", "number: 1.9900501e+07"},
	} {
		shop := node.Shop()
		shop.Call(apptest.ImportCustomersRequest, columnOf(c.header, strings.Split(c.cells, "|")...))
		require.Equal(t, c.want, valuesUnder(shop, c.header))
	}
	node.Shop().Refused(http.StatusUnprocessableEntity, "date_order_ambiguous", apptest.ImportCustomersRequest, columnOf("生日", "05/01/1990", "05-01"))
}

func TestAYearThatASheetHidesIsNoYearOfBirth(t *testing.T) {
	t.Parallel()
	shop, format := apptest.Start(t).Shop(), `m"月"d"日"`
	typed := time.Date(time.Now().Year(), time.May, 1, 0, 0, 0, 0, time.UTC)
	file := editedWorkbook(t, func(book *excelize.File) error {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		require.NoError(t, err)
		return book.SetCellStyle("Sheet1", "B2", "B3", style)
	}, []any{"phone", "生日"}, []any{"13800138000", typed}, []any{"13800138001", time.Date(1990, time.May, 2, 0, 0, 0, 0, time.UTC)})
	require.Equal(t, []any{[]any{"13800138000", "05-01"}, []any{"13800138001", "1990-05-02"}}, shop.Call("POST /imports/preview", file)["rows"])
	shop.Call(apptest.ImportCustomersRequest, file)
	require.Equal(t, "date: 05-01|1990-05-02", valuesUnder(shop, "生日"))
}

func TestABirthdayThatMayHaveLostItsZeroIsNotGuessed(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	report := shop.Call(apptest.ImportCustomersRequest+"&type=date:day", editedWorkbook(t, func(*excelize.File) error { return nil }, []any{"phone", "day"},
		[]any{"13800138000", 12.25}, []any{"13800138001", 5.4}, []any{"13800138002", "5.10"}, []any{"13800138003", 2.3}, []any{"13800138004", 5.1}))
	require.Equal(t, "date: 12-25|05-04|05-10|02-03", valuesUnder(shop, "day"))
	require.Subset(t, shop.Items(fmt.Sprint("/imports/", report["id"], "/rejected-rows"))[0], object{"line": 6.0, "code": "date_ambiguous"})
}

func TestABirthdayWithNoYearHasAnAnniversaryAndNoAge(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	node.Advance(time.Until(time.Date(2031, time.February, 28, 4, 0, 0, 0, time.UTC)))
	shop.Call(apptest.ImportCustomersRequest, columnOf("生日", "02-29", "3月1日", "1990-02-28", ""))
	for rule, want := range map[string]int{
		"days_until_anniversary(生日) == 0": 2, "days_until_anniversary(生日) == 1": 1, "days_until_anniversary(生日) == nil": 1,
		"days_since(生日) > 0": 1, "days_until(生日) < 0": 1, "days_since(生日) == nil": 3, "生日 == nil": 1,
		`生日 < date("2100-01-01")`: 1, `生日 > date("1800-01-01")`: 1,
	} {
		require.Equal(t, want, shop.CountMatches(rule), rule)
	}
	path := fmt.Sprint("PATCH /customers/", customerAt(shop, "13800138003")["id"])
	require.Equal(t, object{"生日": "12-25"}, shop.Call(path, object{"attributes": object{"生日": "12月25日"}})["attributes"])
	shop.Refused(http.StatusUnprocessableEntity, "value_type", path, object{"attributes": object{"生日": "13-01"}})
}

func TestEightDigitsCanBeRetypedAsADate(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	for _, kind := range []string{"number", "text"} {
		shop := node.Shop()
		shop.Call(apptest.ImportCustomersRequest+"&type="+kind+":born", columnOf("born", "19900501", "19851224"))
		shop.Call(fmt.Sprint("PATCH /attributes/", shop.Items("/attributes")[0]["id"]), object{"type": "date"})
		require.Equal(t, 1, shop.CountMatches(`born == date("1990-05-01")`))
		require.Contains(t, string(shop.Try("GET /customers/export", nil).Raw), ",1985-12-24,")
	}
}
