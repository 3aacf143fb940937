package sheet_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

func formatted(t testing.TB, stored, format string, options sheet.Options) *sheet.Table {
	row := `<row><c><v>13800138000</v></c><c s="1"><v>` + stored + `</v></c><c><v>1</v></c></row>`
	return openTable(t, zipped(t, bookParts(row, "", format)), options, landmarks)
}

const accounting = `_ "¥"* #,##0.00_ ;_ "¥"* \-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ `

var shownNumbers = []struct {
	stored, format, want string
	scale                int
}{
	{"1395.0528", "#,##0.00", "1395.05", 0},
	{"1.0049999999999999", "0.00", "1.01", 0},
	{"-2.5", "0", "-3", 0},
	{"999.995", "0.00", "1000.00", 0},
	{"-0.001", "0.00", "0.00", 0},
	{"1.5", "0.0#", "1.5", 0},
	{"1.256", "#.##", "1.26", 0},
	{"1.5E-2", "0.00", "0.02", 0},
	{"0.12345", "0.0%", "12.3%", 0},
	{"30.4", `0" days; or so"`, "30", 0},
	{"1.26", "0.0 USD", "1.3USD", 0},
	{"1.25", "# ?/?", "1.25", 0},
	{"1.25", "# ?/8", "1.25", 0},
	{"1.25", "@", "1.25", 0},
	{"1.25", "[DBNum2][$-804]G/通用格式", "1.25", 0},

	// Codes keep their digits.
	{"13800138001", "0.00E+00", "13800138001", 0},
	{"1.3800138001E10", "General", "13800138001", 0},
	{"110101199001011234", "0", "110101199001011234", 0},
	{"13800138001", `000\-0000\-0000`, "13800138001", 0},
	{"612345678", `0#"."##"."##"."##"."##`, "0612345678", 0},
	{"15123456789", `"+49 "0`, "+4915123456789", 0},
	{"123", `"VIP"00000`, "VIP00123", 0},
	{"123", `"NO-"0000"A"`, "NO-0123A", 0},
	{"5", `"RMB"00`, "RMB5", 0},
	{"7700900123", `"0"0`, "07700900123", 0},
	{"2125551234", `[<=9999999]###\-####;\(###\)\ ###\-####`, "2125551234", 0},

	// Scales and units.
	{"123456", `0\.0,`, "12.3456", 4},
	{"123400", `0!.0,`, "12.34", 4},
	{"123400", `0"."0000`, "12.3400", 4},
	{"-1234567", "#,##0,,", "-1.234567", 6},
	{"50", "#,##0.0,", "0.05", 3},
	{"123456", `0\.0,"万"`, "12.3456万", 0},
	{"123456", `"¥"0.00,"千元"`, "¥123.456千", 0},
	{"123456789", `0\.00,,"亿元"`, "1.23456789亿元", 0},
	{"12.345", `0.00"万"`, "12.35万", 0},
	{"999", `[>=10000]0\.0,"万";0`, "999", 0},
	{"123456", `0.0,"K"`, "123456", 0},
	{"18", `0"K"`, "18K", 0},
	{"1.84", `0.0"m"`, "1.8", 0},
	{"1500", `0"千克"`, "1500", 0},

	// Signs and sections.
	{"-12.345", "0.00;[Red]0.00", "-12.35", 0},
	{"-12.345", "0.00_);(0.0)", "-12.3", 0},
	{"-12", "0;;", "-12", 0},
	{"12", "-0;0", "-12", 0},
	{"-12", "-0;0", "12", 0},
	{"12", "+0;-0", "12", 0},
	{"12", `""0.00" Cr"`, "12.00 Cr", 0},
	{"0", `0.00;-0.00;"已结清"`, "0.00", 0},
	{"1.5", ";;;", "1.5", 0},
	{"0", `[=1]"是";[=0]"否";General`, "否", 0},
	{"7", `[=1]"是";[=0]"否";General`, "7", 0},

	// Currencies.
	{"-1234.5", `"$"#,##0.00_);\("$"#,##0.00\)`, "-$1234.50", 0},
	{"1234.5", `#,##0.00\ [$€-407]`, "1234.50€", 0},
	{"1234.5", `[$CHF-807]\ #,##0.00`, "CHF1234.50", 0},
	{"1234", `[$¥-411]#,##0`, "JPY1234", 0},
	{"1234", `#,##0.00\ [$zł-415]`, "1234.00PLN", 0},
	{"0", accounting, "¥0.00", 0},
	{"-5", accounting, "-¥5.00", 0},

	// Dates and times.
	{"45413", `m"月"d"日";@`, "2024-05-01", 0},
	{"45413", `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, "2024-05-01", 0},
	{"45413.5", "yyyy-mm-dd hh:mm:ss.000", "2024-05-01 12:00:00", 0},
	{"0.5", `上午/下午h"时"mm"分"`, "12:00:00", 0},
	{"1.5", "[h]:mm", "36:00:00", 0},
}

func TestANumberIsWhatItsFormatShows(t *testing.T) {
	for _, c := range shownNumbers {
		table := formatted(t, c.stored, c.format, sheet.Options{})
		require.Equal(t, c.want, table.Sample[0].Cells[1], "%s as %s", c.stored, c.format)
		require.Equal(t, c.scale, table.Scale(1), c.format)
		require.Zero(t, table.Scale(2))
	}
}

func TestAShownUnitReadsAsTheStoredAmount(t *testing.T) {
	for _, format := range []string{`0\.0,"万"`, `0.00,"千"`, `[$¥-804]0"."0000"万元"`, `0.0,,"百万"`, `0.0,,"M"`} {
		for _, mark := range []sheet.DecimalMark{sheet.Point, sheet.Comma} {
			cell := formatted(t, "-123456.78", format, sheet.Options{DecimalMark: mark}).Sample[0].Cells[1]
			amount, ok := sheet.Number(cell, mark)
			require.True(t, ok, cell)
			require.EqualValues(t, "-123456.78", amount, cell)
		}
	}
	amount, _ := sheet.Number("12.3万", sheet.Point)
	require.EqualValues(t, "123000", amount)
}

func TestAFormatThatHidesTheYearIsKnown(t *testing.T) {
	for format, want := range map[string]bool{`m"月"d"日"`: true, "d-mmm": true, "d-mmm-yy": false, "0": false} {
		require.Equal(t, want, formatted(t, "45413", format, sheet.Options{}).HidesYear(1), format)
	}
}
