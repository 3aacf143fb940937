package roster_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

// lastPhone reads a table whose last column has the phones, and returns the last number or the code of its problem.
func lastPhone(region roster.Region, table string) string {
	lines := strings.Split(table, "|")
	headers := roster.Headers(strings.Split(lines[0], ","))
	var rows []sheet.Row
	for _, line := range lines[1:] {
		rows = append(rows, sheet.Row{Cells: strings.Split(line, ",")})
	}
	phones := len(headers) - 1
	number, fault := region.Countries(headers, region.CountryColumn(headers, rows, phones), false, rows).ReadPhone(rows[len(rows)-1], phones)
	if fault != nil {
		return fault.Code
	}
	return string(number)
}

func TestAColumnOfCountriesIsRecognisedOrAskedAbout(t *testing.T) {
	// 15123456789 is a mobile number both in Germany and in China.
	for want, tables := range map[string][]string{
		"+4915123456789": {
			"Country Code,p|+49,15123456789", "国家代码,p|0049,15123456789", "国际区号,p|49,015123456789", "國碼,p|49.0,4915123456789",
			"国家/地区代码,p|Germany (+49),15123456789", "Phone country,p|DE,15123456789", "dial_code,p|049,15123456789",
			"区号,p|+49,15123456789", "区号,p|86,13800138000|49,15123456789", "Country,p|Deutschland,+49 151 2345 6789", "Country,p|+49,15123456789",
			"Country Code,p|86,+4915123456789", "国际区号,Country,p|,中国,13800138000|49,中国,15123456789",
		},
		"+8615123456789": {
			"Country Code,p|,15123456789", "Country Code,p|86,15123456789", "Country Code,p|49,+8615123456789", "区号,p|021,15123456789",
			"区号,p|21,15123456789", "区号,p|027,15123456789", "区号,p|27,15123456789", "国家,p|中国大陆,15123456789", "国家,p|国内,15123456789",
			"年龄,p|49,15123456789", "Language,p|DE,15123456789", "目的地,p|德国,15123456789", "地区,p|上海,15123456789", "Size,p|ML,15123456789",
			"Country,p|United Kingdom,15123456789", "Country,p|Unspecified,15123456789",
			"Member,p|no,15123456789",
		},
		"+85251234567": {"国家/地区,p|中国香港,51234567"},
		"country_column_ambiguous": {
			"Country,p|DE,15123456789", "国家,p|德国,15123456789", "Shipping Country Code,p|DEU,15123456789", "国家,p|海外,15123456789",
			"区号,p|49,15123456789", "Market,p|Germany,15123456789", "x,p|+49,15123456789",
			"地区,p|上海,13800138000|北京,13800138001|德国,15123456789", "区号,国家,p|021,德国,15123456789",
		},
		"phone_invalid":         {"Country Code,p|+44,15123456789"},
		"phone_country_unknown": {"Country Code,p|Atlantis,15123456789"},
	} {
		for _, table := range tables {
			assert.Equal(t, want, lastPhone("CN", table), table)
		}
	}
	for _, table := range []string{"State,p|DE,2015550123", "Country,p|Canada,2015550123", "Area code,p|212,2015550123"} {
		assert.Equal(t, "+12015550123", lastPhone("US", table), table)
	}
}
