package rule_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// It is still the 30th in UTC.
var scope = rule.Scope{
	Now: time.Date(2026, 1, 31, 1, 0, 0, 0, time.FixedZone("Shanghai", 8*60*60)), Region: "CN",
	Types: map[string]field.Type{
		"city": field.Text, "积分": field.Number, "spend": field.Number, "last_order": field.Date, "emp.var.rate": field.Number,
	},
}

type row map[string]string

// table lays rows out as columns, with one dictionary entry for each row. Tags are split at spaces.
type table []row

func (t table) blocks() int { return (len(t) + rule.BlockSize - 1) / rule.BlockSize }

func (t table) Numbers(key string) []rule.Numbers {
	blocks := make([]rule.Numbers, t.blocks())
	for i, r := range t {
		number, present := scope.Types[key].Measure(r[key])
		if !present {
			number = math.NaN()
		}
		blocks[i/rule.BlockSize][i%rule.BlockSize] = number
	}
	return blocks
}

func (t table) Texts(key string) ([]rule.Codes, rule.Dictionary) {
	blocks, texts := make([]rule.Codes, t.blocks()), dictionary{}
	for i, r := range t {
		blocks[i/rule.BlockSize][i%rule.BlockSize], texts = uint32(i), append(texts, r[key])
	}
	return blocks, texts
}

func (t table) Tags() map[string]*roaring.Bitmap {
	tags := map[string]*roaring.Bitmap{}
	for i, r := range t {
		for _, tag := range strings.Fields(r["tags"]) {
			if tags[tag] == nil {
				tags[tag] = roaring.New()
			}
			tags[tag].AddInt(i)
		}
	}
	return tags
}

type dictionary []string

func (d dictionary) Len() int                { return len(d) }
func (d dictionary) Text(code uint32) string { return d[code] }

func (t table) matching(parsed *rule.Rule) (rows []int) {
	matches := parsed.Matcher(t)
	for block := range t.blocks() {
		for i, bits := block*rule.BlockSize, matches(block); bits != 0 && i < len(t); i, bits = i+1, bits>>1 {
			if bits&1 == 1 {
				rows = append(rows, i)
			}
		}
	}
	return rows
}

var people = table{
	{"phone": "+8613800138000", "name": "张伟", "city": "上海", "积分": "500", "spend": "12.50", "last_order": "2025-12-31", "tags": "vip new"},
	{"phone": "+8613900139000", "name": "Ann", "city": "北京", "积分": "80", "spend": "0", "last_order": "2026-01-01 23:59", "tags": "new"},
	{"phone": "+447911123456", "emp.var.rate": "-1.8"},
}

func TestWhomRulesMatch(t *testing.T) {
	for text, want := range map[string][]int{
		`true`:  {0, 1, 2},
		`false`: nil,
		`city in ["上海", "北京"] && 积分 >= 500 && "vip" in tags && days_since(last_order) > 30`: {0},
		`CITY == '北京' or Attr("Emp.Var.Rate") < -1`:                                         {1, 2},
		`积分 < 500`:                                   {1},
		`积分 != 500`:                                  {1, 2},
		`!(积分 < 500)`:                                {0, 2},
		`积分 not in [80, -1]`:                         {0, 2},
		`积分 == nil`:                                  {2},
		`nil != city`:                                {0, 1},
		`city == ""`:                                 nil,
		`city in [""]`:                               nil,
		`city == name`:                               nil,
		`80 <= 积分 < 500`:                             {1},
		`spend == 12.5`:                              {0},
		`积分 / spend > 1`:                             {0},
		`积分 / spend == nil`:                          {1, 2},
		`-积分 + 2 * spend == -475`:                    {0},
		`"VIP" in tags`:                              {0},
		`"vip" not in tags`:                          {1, 2},
		`"nobody has it" not in tags`:                {0, 1, 2},
		`tags == nil`:                                {2},
		`last_order == date("2026/1/1")`:             {1},
		`last_order in [date("2025-12-31")]`:         {0},
		`days_since(last_order) == 30`:               {1},
		`name contains ""`:                           {0, 1},
		`name startsWith "张" || name endsWith "n"`:   {0, 1},
		`name not contains "A"`:                      {0, 2},
		`phone startsWith "+86"`:                     {0, 1},
		`phone == "138 0013 8000"`:                   {0},
		`phone in ["13900139000", "00447911123456"]`: {1, 2},
		strings.Repeat(`积分 == 1 || `, 150) + `积分 == 80`:  {1},
		`积分 in [` + strings.Repeat(`-1, `, 1000) + `80]`: {1},
	} {
		parsed, err := rule.Parse(text, scope)
		require.NoError(t, err, text)
		assert.Equal(t, want, people.matching(parsed), text)
	}
}

func TestAColumnWithAHugeDictionary(t *testing.T) {
	large := append(slices.Repeat(people[:1], 140_000), people[1:]...)
	parsed, err := rule.Parse(`name != "张伟"`, scope)
	require.NoError(t, err)
	require.Equal(t, []int{140_000, 140_001}, large.matching(parsed))
}

func TestFieldsAreThoseRead(t *testing.T) {
	parsed, err := rule.Parse(`City == Name && "a" in tags || days_since(attr("LAST_ORDER")) > 1`, scope)
	require.NoError(t, err)
	require.Equal(t, []string{"city", "last_order", "name", "tags"}, parsed.Fields())
}

var mistakes = map[string]string{
	` `:                               "write true for everyone",
	`pionts > 1`:                      `no field "pionts"`,
	`city == 上海`:                      "text goes in quotes",
	`city = "上海"`:                     "write == instead of = at character 6",
	`积分 <> 1`:                         "write != instead of <>",
	`积分 > 1 AND 积分 < 5`:               "write && instead of AND at character 8",
	`积分 > 1 and 积分 = 5`:               "write == instead of =",
	`积分 > 1 | 积分 < 5`:                 "write || instead of |",
	`city == “上海”`:                    `“ at character 9 is a Chinese or typographic mark; write "`,
	`city in ["上，海"，"北京"]`:            "， at character 15",
	`city == "上海`:                     "quotation mark at character 9 is not closed",
	`(积分 > 1`:                         "ends too soon",
	`积分 > 1 积分`:                       `"积分" at character 8 is not expected`,
	`积分 > "5"`:                        `积分 is a number, and cannot be compared with "5", which is text`,
	`city in ["a", 1]`:                "city is text",
	`last_order < "2026-01-01"`:       `last_order is a date, and "2026-01-01" is not; write a date as date(`,
	`last_order < 2026-01-01`:         "write a date as date(",
	`last_order < date("2026-02-30")`: `"2026-02-30" is not a date`,
	`city > "a"`:                      "city is text, which > does not take",
	`积分 contains 1`:                   "积分 is a number, which contains does not take",
	`积分 > nil`:                        "积分 is a number",
	`city + "x" == "y"`:               "city is text, which + does not take",
	`days_since(city) > 1`:            "city is text, which days_since does not take",
	`days_since() > 1`:                "days_since takes one argument",
	`attr(city) == "a"`:               "attr takes one argument",
	`积分`:                              "积分 is not a condition",
	`!积分 > 1`:                         "put brackets",
	`(积分 > 1) == true`:                "stands where a value belongs",
	`tags == "vip"`:                   `"vip" in tags`,
	`city in tags`:                    `"vip" in tags`,
	`"上" in city`:                     "list of constants",
	`city in [name]`:                  "list of constants",
	`emp.var.rate > 1`:                `attr("its name")`,
	`len(name) > 1`:                   `no function "len"`,
	`name matches "a"`:                "operator matches",
	`积分 in 1..5`:                      "operator ..",
	`let x = 1; x > 0`:                "rules do not have",

	strings.Repeat("(", 10_001):                                 "at most 10000 characters",
	strings.Repeat("!", 40) + "true":                            "nested at most 32 deep",
	strings.Repeat("积分 > 1 && ", 300) + "true":                  "at most 400 conditions",
	strings.Repeat("1<(", 30) + "1" + strings.Repeat(")<2", 30): "nested at most 32 deep",
}

func TestMistakesAreExplained(t *testing.T) {
	for text, want := range mistakes {
		_, err := rule.Parse(text, scope)
		assert.ErrorContains(t, err, want, "%.60s", text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`city in ["上海"] && 积分 / spend >= 5 || "vip" not in tags && days_since(last_order) > 30`)
	for text := range mistakes {
		f.Add(text[:min(len(text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := rule.Parse(text, scope)
		if err != nil {
			fault := problem.From(err)
			require.NotNil(t, fault)
			if !strings.ContainsAny(text, `%\`) {
				require.NotContains(t, fault.English+fault.Chinese, "%!")
			}
			return
		}
		if opposite, err := rule.Parse("!("+text+"\n)", scope); err == nil {
			require.ElementsMatch(t, []int{0, 1, 2}, append(people.matching(parsed), people.matching(opposite)...))
		}
	})
}
