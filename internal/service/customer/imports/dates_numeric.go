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

	// What may follow the word for a birthday in a header of dates, and not in 生日折扣 or Birthday points.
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

// parseNumericDayMonth returns 5.10 or 0510 as a date in leapYear whose order is open, and nothing for any other cell.
func (d *dateColumn) parseNumericDayMonth(cell string) string {
	if !d.allowsNumeric || len(cell) > len("12.25") || yearOrMonth.MatchString(cell) {
		return ""
	}
	for _, form := range []*regexp.Regexp{dottedDayMonth, fourDigits} {
		if marked := form.ReplaceAllString(cell, "$1/$2/"+leapYear); marked != cell && sheet.IsDate(marked) {
			return marked
		}
	}
	return ""
}

// separateSixDigits puts the marks into 900501, and leaves any other cell as it is.
func (d *dateColumn) separateSixDigits(cell string) string {
	if !d.allowsNumeric || len(cell) != len("900501") || yearOrMonth.MatchString(cell) {
		return cell
	}
	if marked := sixDigits.ReplaceAllString(cell, "$1/$2/$3"); marked != cell && sheet.IsDate(marked) {
		d.hasSixDigits = true
		return marked
	}
	return cell
}

// mayLackZero reports whether a cell such as 5.1 is also a date with the zero that a workbook may have dropped.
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
