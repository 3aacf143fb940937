package rule_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/rule"
)

func assertMatches(t *testing.T, rows table, cases map[string][]int) {
	for text, want := range cases {
		parsed, err := rule.Parse(text, scope)
		require.NoError(t, err, text)
		assert.Equal(t, want, rows.matching(parsed), text)
	}
}

func TestArithmeticOnDecimalsIsExact(t *testing.T) {
	assertMatches(t, table{{"积分": "1024.10", "spend": "24.10"}, {"积分": "128.20", "spend": "28.20"}, {"积分": "9999999999999.99", "spend": "9999999999999.98"}},
		map[string][]int{
			`积分 - spend >= 1000`:                    {0},
			`积分 - spend == 100`:                     {1},
			`积分 - spend in [0.01, 100]`:             {1, 2},
			`spend * 1.1 == 26.51`:                  {0},
			`spend / 3 * 3 == spend`:                {0, 1, 2},
			`spend / 积分 * 积分 == spend && 积分 < 2000`: {0, 1},
			`0.1 + 0.2 == 0.3`:                      {0, 1, 2},
			`积分 * 积分 * 积分 > 1e30`:                   {2},
		})
}

func TestTextConstantsAreNormalized(t *testing.T) {
	assertMatches(t, append(people[:3:3], row{"phone": "+13855550100", "name": "Anna Lee", "city": "上海市"}), map[string][]int{
		`phone startsWith "138"`:                     {0},
		`phone startsWith "１３８ 00"`:                  {0},
		`phone startsWith "86139"`:                   {1},
		`phone startsWith "0044"`:                    {2},
		`phone startsWith "+1 (385)"`:                {3},
		`phone not startsWith "13"`:                  {2, 3},
		`phone endsWith "0013-8000"`:                 {0},
		`phone contains " 555 "`:                     {3},
		`phone contains "x"`:                         nil,
		`city == "上海 "`:                              {0},
		`city != "　上海"`:                              {1, 2, 3},
		`city in [" 北京", "上海 "]`:                     {0, 1},
		`city contains "上海 "`:                        {0, 3},
		`name startsWith " Ann"`:                     {1, 3},
		`name startsWith "Ann "`:                     {1},
		`name endsWith " Lee "`:                      {3},
		`name contains " "`:                          {3},
		`city == "上海，北京"`:                            nil,
		`days_until(last_order) == -30`:              {1},
		`last_order == date("2025-12-31T17:30:00Z")`: {1},
	})
}

func TestNamesAreFoundInAnInvalidRule(t *testing.T) {
	fields, tags := rule.Names(`"VIP " not in Tags && city == "new" || days_since(attr("Last Order")) > -gone && "a" in attr("tags")`)
	require.ElementsMatch(t, []string{"tags", "city", "last order", "gone", "tags"}, fields)
	require.Equal(t, []string{"vip", "a"}, tags)
}
