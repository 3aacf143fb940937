package imports_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// linesFile returns a file in which each "|" of the text is a line break.
func linesFile(text string) []byte { return []byte(strings.ReplaceAll(text, "|", "\n")) }

// importedAs imports a file for a new merchant. It returns the problem code if the import is refused, and otherwise
// the codes of the rejected rows and the customers with their refusals.
func importedAs(node *apptest.Node, query string, file []byte) string {
	shop := node.Shop()
	answer := shop.Try(apptest.ImportCustomersRequest+query, file)
	if answer.Status != http.StatusCreated {
		return fmt.Sprint(shop.Call("POST /imports/preview?"+query, file)["error"].(object)["code"])
	}
	var all []string
	for _, reject := range shop.Items(fmt.Sprintf("/imports/%s/rejected-rows", answer.Body["id"])) {
		all = append(all, fmt.Sprint(reject["code"]))
	}
	for _, c := range shop.Items("/customers") {
		refused := map[any]string{"refused": " refused"}[c["consent"].(object)["status"]]
		all = append(all, fmt.Sprint(c["name"], c["phone"], refused))
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func TestSomebodyElsesPhoneIsNeverTakenForTheCustomers(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	for want, files := range map[string][]string{
		"phone_masked": {
			"收货人姓名,收货人电话,骑手电话|张三,138****8001,13900139001", "收件人手机,发件人手机|138****8001,13900139001",
			"买家手机号,分销员手机号|138****8001,13900139001", "Shipping Phone,Vendor Phone|138****8001,13900139001",
		},
		"phone_extension":      {"收货人手机,业务员手机|13800138001-1234,13900139001"},
		"phone_column_missing": {"姓名,会员号码,导购电话|张三,,13900139001"},
		"phone_column_ambiguous": {
			"会员号码,导购电话|138****8001,13900139001", "收货人手机,导购手机|,13900139001", "买家手机号,收货人手机|138****8001,13900139001",
			"姓名,手机号,收货人手机|张三,,13900139001", "姓名,电话,姓名,电话|王五,13900139001,张三,13800138001",
			"姓名,电话,姓名,手机|王五,13900139001,张三,13800138001", "客户,,导购,|称呼,号码,姓名,手机号|张三,13800138001,王五,13900139001",
			",,导购,|称呼,号码,姓名,手机号|张三,13800138001,王五,13900139001", "13800138001，13800138002、13800138003",
			"收货人,收货人手机,快递员,手机号|张三,138****8001,王骑,13900139001", "收货人,收货人电话,跑腿,联系电话|张三,13800138001,王骑,13900139001",
			"姓名,顾客电话,配送员,手机号|张三,138****8001,王骑,13900139001", "姓名,电话,骑手,手机|张三,13800138001,王骑,13900139001",
		},
		"+8613800138001": {"会员手机号,收货人,收货人手机|13800138001,王五,13900139001"},
		"张三+8613800138001": {
			"姓名,手机,电话|张三,13800138001,021-62345678", "姓名,手机,备用手机|张三,13800138001,13900139001", "司机姓名,司机手机|张三,13800138001",
			"姓名,手机,收货人手机|张三,13800138001,139****9001", "姓名,账号,身份证|张三,13800138001,310101********1234",
			"姓名,导购,手机号|张三,王五,13800138001", "姓名,电话,地址,手机|张三,13900139001,上海,13800138001",
			"收货人,收货人电话,地址,手机号|张三,021-62345678,上海,13800138001",
			"推荐人,,会员,|姓名,手机,姓名,手机|王五,13900139001,张三,13800138001", "门店,上海店,,|姓名,手机,城市,等级|张三,13800138001,上海,金",
			"<table><tr><th colspan=2>推荐人<th colspan=2>会员<tr><th>姓名<th>手机<th>姓名<th>手机<tr><td>王五<td>13900139001<td>张三<td>13800138001</table>",
			"商户号,手机号,姓名,金额|`1900000109,`13800138001,`张三,`12.50|总交易单数,应结订单总金额|`1,`12.50",
		},
	} {
		for _, file := range files {
			assert.Equal(t, want, importedAs(node, "", linesFile(file)), file)
		}
	}
	twins := linesFile("姓名,电话,姓名,电话|王五,13900139001,张三,13800138001")
	assert.Equal(t, "张三+8613800138001", importedAs(node, "&map=phone:电话_2", twins))
	shop := node.Shop()
	shop.Call("POST /blacklist/import?column=电话_2", twins)
	assert.Equal(t, []any{"+8613800138001"}, apptest.Pluck(shop.Items("/blacklist"), "phone"))
}

func TestARefusalIsReadFromGroupsCodesAndNames(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	const want = "张三+8613800138001, 李四+8613800138002 refused"
	for file, query := range map[string]string{
		"姓名,手机,退订,|,,邮件,短信|张三,13800138001,是,否|李四,13800138002,否,是":       "",
		"基本信息,,是否退订,|姓名,手机,邮件,短信|张三,13800138001,是,否|李四,13800138002,否,是": "",
		"姓名,手机,是否同意营销,|,,是,否|张三,13800138001,√,|李四,13800138002,,√":       "",
		"姓名,手机,状态（1:正常，2:黑名单）|张三,13800138001,1|李四,13800138002,2":        "",
		"姓名,手机,营销短信(1接收 2拒收)|张三,13800138001,1|李四,13800138002,2":         "&map=agrees:营销短信(1接收%202拒收)",
		"姓名,手机,短信状态|张三,13800138001,1|李四,13800138002,2":                  "&map=agrees:短信状态",
		"姓名,手机,触达状态|张三,13800138001,可触达|李四,13800138002,不可触达":             "&map=agrees:触达状态",
	} {
		if query != "" {
			assert.Equal(t, "refusal_column_ambiguous", importedAs(node, "", linesFile(file)), file)
		}
		assert.Equal(t, want, importedAs(node, query, linesFile(file)), file)
	}
	ticks := editedWorkbook(t, func(book *excelize.File) error {
		require.NoError(t, book.MergeCell("Sheet1", "A1", "A2"))
		require.NoError(t, book.MergeCell("Sheet1", "B1", "B2"))
		return book.MergeCell("Sheet1", "C1", "D1")
	}, []any{"姓名", "手机", "是否退订"}, []any{"", "", "是", "否"}, []any{"张三", "13800138001", "", "√"}, []any{"李四", "13800138002", "√"})
	assert.Equal(t, want, importedAs(node, "", ticks))
	assert.Equal(t, "张三（已退订）+8613800138001 refused", importedAs(node, "", linesFile("姓名,手机|张三（已退订）,13800138001")))
}

func TestABlacklistTakesEachNumberThatIsStillBlocked(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	// Each number is given by its last digit.
	for file, want := range map[string]string{
		"手机号,状态,原因|#1,已拉黑,|#2,已解除,客户退订|#3,已移出黑名单,|#4,正常,|#5,,": "15",
		"手机号,状态|#1,正常|#2,已解除":        "1",
		"手机号,状态(1正常 2黑名单)|#1,1|#2,2": "2",
		"手机号,屏蔽状态|#1,有效":             "1",
		"手机号,屏蔽|#1,是|#2,否":           "1",
		"手机号,是否解除|#1,是|#2,否":         "2",
		"手机号,合同状态|#1,已解除":            "1",
		"#1，#2、#3":                   "123",
		"#1 #2 #3":                   "123",
		"#1、#2|#3":                   "123",
		"手机号,原因|#1/#2,投诉":            "12",
	} {
		shop := node.Shop()
		done := shop.Call("POST /blacklist/import", linesFile(strings.ReplaceAll(file, "#", "1380013800")))
		var blocked []any
		for _, digit := range want {
			blocked = append(blocked, "+861380013800"+string(digit))
		}
		assert.ElementsMatch(t, blocked, apptest.Pluck(shop.Items("/blacklist"), "phone"), file)
		assert.Zero(t, done["rejected"], file)
	}
	node.Shop().Refused(http.StatusUnprocessableEntity, "country_column_ambiguous", "POST /blacklist/import", linesFile("49,15123456789|86,13800138001"))
}
