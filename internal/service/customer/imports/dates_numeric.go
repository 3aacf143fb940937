package imports

import (
	"regexp"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

var (
	errLostZero = problem.Define(problem.Invalid, "date_ambiguous",
		"%q may have been typed as %q, since a number cell drops the last zero; write the date with a dash, as in 05-01 or 05-10",
		"%q 也可能是 %q（数字单元格会去掉末尾的 0）；请写成 5月1日 或 5月10日 的形式")

	// dateHeaderSuffix is what may follow a word such as birthday in the header of a date column. It does not match the rest
	// of 生日折扣 or Birthday points.
	dateHeaderSuffix = regexp.MustCompile(`(?i)^[ _-]?(?:date|日?期|s|tag|datum)?[ *:：]*(?:[(（].*)?$`)
	dottedDayMonth   = regexp.MustCompile(`^(\d\d?)\.(\d\d?)$`)
	fourDigits       = regexp.MustCompile(`^(\d\d)(\d\d)$`)
	sixDigits        = regexp.MustCompile(`^(\d\d)(\d\d)(\d\d)$`)
	yearOrMonth      = regexp.MustCompile(`^(?:19|20)\d\d(?:0[1-9]|1[0-2])?$`)
)

func isBareDateHeader(header string) bool {
	found := yearlyHeader.FindAllStringIndex(header, -1)
	return found != nil && dateHeaderSuffix.MatchString(header[found[len(found)-1][1]:])
}

// parseNumericDayMonth returns 5.10 or 0510 as a date in leapYear, leaving the order of day and month undecided. It returns
// "" for any other cell.
func (d *dateColumn) parseNumericDayMonth(cell string) string {
	if !d.allowsNumeric || len(cell) > len("12.25") || yearOrMonth.MatchString(cell) {
		return ""
	}
	for _, form := range []*regexp.Regexp{dottedDayMonth, fourDigits} {
		if separated := form.ReplaceAllString(cell, "$1/$2/"+leapYear); separated != cell && sheet.IsDate(separated) {
			return separated
		}
	}
	return ""
}

// separateSixDigits adds separators to a date such as 900501, and returns any other cell unchanged.
func (d *dateColumn) separateSixDigits(cell string) string {
	if !d.allowsNumeric || len(cell) != len("900501") || yearOrMonth.MatchString(cell) {
		return cell
	}
	if separated := sixDigits.ReplaceAllString(cell, "$1/$2/$3"); separated != cell && sheet.IsDate(separated) {
		d.hasSixDigits = true
		return separated
	}
	return cell
}

// mayLackZero reports whether a cell such as 5.1 would also be a date with a trailing zero, which a workbook may have dropped.
func (d *dateColumn) mayLackZero(cell string) bool {
	if !d.dropsZeros || !dottedDayMonth.MatchString(cell) {
		return false
	}
	_, fits := sheet.Time(d.parseNumericDayMonth(cell+"0"), d.yearlessOrder(), time.UTC)
	return fits
}

func (d *dateColumn) yearlessOrder() sheet.DateOrder {
	if d.order == sheet.DayFirst {
		return d.order
	}
	return sheet.MonthFirst
}
