package imports

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

const (
	// A survey sees a date with no year in this one, which has every day.
	leapYear = "2000"
	// A spreadsheet gives 5月1日 the year in which it is typed, and hides that. An earlier year than this many ago was meant.
	maxTypedYearAge = 15
)

var (
	errYearlessOrder = problem.Define(problem.Invalid, "date_order_ambiguous",
		"column %q does not settle whether the day or the month comes first (line %d has %q); say which order it has",
		"无法从 %q 列判断日和月的顺序（第 %d 行为 %q）；请指定日期顺序")

	yearlyHeader = regexp.MustCompile(`(?i)birth[ _-]?(?:day|date)|of[ _-]birth|b-?day|(?:\b|_)dob(?:\b|_)|anniversary|geburts|name ?day|生日|出生日|出生月日|年月日|生辰|纪念日|紀念日|생일|誕生日`)
	dateHeader   = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:date|dt|born|birth|since|joined|expir\w*)(?:$|[^a-z])|(?-i:[a-z]Date)|[ _](?:at|on|time)$|日期|时间|時間|出生|到期|有效期|日$|日\PL`)
	bareDayMonth = regexp.MustCompile(`^(\d\d?)(?:[-/](\d\d?)|\.(\d\d?)\.)$`)
	// People there write 05-01 for the first of May.
	monthFirstRegions = strings.Fields("CN TW JP KR MN US PH HU")
)

// dateColumn is what a column's dates may look like, and what has been seen of them.
type dateColumn struct {
	// allowsEightDigits lets eight digits be a date, and yearly a day and a month with no year.
	allowsEightDigits, allowsYearless bool
	// exported is set in an export, where any date may be a 05-01. HidesYear is where a workbook's format shows no year.
	exported, hidesYear bool
	// allowsNumeric lets 5.10, 0501 and 900501 be dates. DropsZeros is where a workbook may have made 5.1 of 5.10, and
	// sixDigits where five may have lost a zero, and so are no serial number.
	allowsNumeric, dropsZeros, hasSixDigits bool
	order                                   sheet.DateOrder
	// The first date with no year whose order is open, and whether the order of a whole one is.
	ambiguousLine        int
	ambiguousCell        string
	hasAmbiguousFullDate bool
}

func newDateColumn(c *column, isExport bool, known []directory.Attribute) dateColumn {
	names := []string{c.header, c.attribute}
	yearly := c.kind == field.Date || slices.ContainsFunc(names, yearlyHeader.MatchString)
	headed := yearly || c.role == consentAt || slices.ContainsFunc(names, dateHeader.MatchString)
	kind := c.kind
	if at := indexOfAttribute(known, c.attribute); at >= 0 {
		kind = known[at].Type
	}
	numerals := yearly && (kind == field.Date || kind == "" && slices.ContainsFunc(names, isBareDateHeader))
	return dateColumn{allowsNumeric: numerals, allowsYearless: yearly, allowsEightDigits: headed, exported: isExport}
}

// addDateSeparators puts the marks into 19900501, 01051990 and 20260501103000, and makes their zeros blank.
func addDateSeparators(cell string) string {
	const eight, fourteen = len("20260501"), len("20260501103000")
	if len(cell) != eight && len(cell) != fourteen || strings.Trim(cell, "0123456789") != "" {
		return cell
	}
	if sheet.IsZeroDate(cell) {
		return ""
	}
	switch century := cell[4:6]; {
	case field.IsEightDigitDate(cell[:eight]) && len(cell) == fourteen:
		return addDateSeparators(cell[:eight]) + " " + cell[8:10] + ":" + cell[10:12] + ":" + cell[12:]
	case field.IsEightDigitDate(cell):
		return cell[:4] + "-" + cell[4:6] + "-" + cell[6:]
	case len(cell) == eight && (century == "19" || century == "20"):
		if marked := cell[:2] + "/" + cell[2:4] + "/" + cell[4:]; sheet.IsDate(marked) {
			return marked
		}
	}
	return cell
}

// withYear returns a date that has no year as one in leapYear, and whether its order is open.
func (d *dateColumn) withYear(cell string) (date string, open bool) {
	if d.exported && isStoredYearless(cell) {
		return leapYear + "-" + cell, false
	}
	if !d.allowsYearless {
		return "", false
	}
	if match := bareDayMonth.FindStringSubmatch(width.Fold.String(cell)); match != nil {
		return match[1] + "/" + match[2] + match[3] + "/" + leapYear, true
	}
	if marked := d.parseNumericDayMonth(cell); marked != "" {
		return marked, true
	}
	if yearless, ok := field.ReadYearless(cell); ok {
		return leapYear + "-" + yearless.String(), false
	}
	return "", false
}

// forSurvey returns a cell as a survey should see it.
func (d *dateColumn) forSurvey(line int, cell string) string {
	if date, open := d.withYear(cell); date != "" {
		if open && d.ambiguousLine == 0 {
			d.ambiguousLine, d.ambiguousCell = line, cell
		}
		return date
	}
	if d.allowsEightDigits {
		cell = addDateSeparators(d.separateSixDigits(cell))
	}
	if d.allowsYearless && !d.hasAmbiguousFullDate && cell != "" {
		d.hasAmbiguousFullDate = needsOrder(cell)
	}
	return cell
}

func needsOrder(cell string) bool {
	dayFirst, _ := sheet.Time(cell, sheet.DayFirst, time.UTC)
	monthFirst, _ := sheet.Time(cell, sheet.MonthFirst, time.UTC)
	return !dayFirst.Equal(monthFirst)
}

// resolveDateOrder reports whether it took the order of an earlier file. If only dates with no year are in doubt, and no other
// column has the day first, the custom of the region may settle them.
func (c *column) resolveDateOrder(at int, survey *sheet.Survey, earlier sheet.DateOrder, region roster.Region) (assumed bool, err error) {
	d := &c.dates
	if d.order, assumed, err = survey.DateOrderOr(earlier, at); err == nil || d.ambiguousLine == 0 || d.hasAmbiguousFullDate {
		return assumed, err
	}
	if slices.Contains(monthFirstRegions, string(region)) && survey.Shown().DateOrder != sheet.DayFirst {
		d.order = sheet.MonthFirst
		return false, nil
	}
	return false, errYearlessOrder.New(c.header, d.ambiguousLine, d.ambiguousCell).At("date_order").WithHint("give dmy or mdy")
}

// read returns a cell as a date attribute stores it.
func (d *dateColumn) read(cell string, zone *time.Location, now time.Time) (value string, fits bool) {
	if d.mayLackZero(cell) || d.hasSixDigits && len(cell) == len("90501") && strings.Trim(cell, "0123456789") == "" {
		return "", false
	}
	if date, _ := d.withYear(cell); date != "" {
		moment, ok := sheet.Time(date, d.yearlessOrder(), time.UTC)
		return field.Yearless{Month: moment.Month(), Day: moment.Day()}.String(), ok
	}
	cell = addDateSeparators(d.separateSixDigits(cell))
	moment, ok := sheet.Time(cell, d.order, zone)
	switch hour, minute, second := moment.Clock(); {
	case !ok:
		return "", sheet.IsPlaceholder(cell)
	case d.hidesYear && moment.Year() > now.Year()-maxTypedYearAge:
		return field.Yearless{Month: moment.Month(), Day: moment.Day()}.String(), true
	case hour+minute+second == 0:
		return moment.Format(time.DateOnly), true
	}
	return field.Date.Read(moment.Format(time.DateTime))
}

// isExportedDate reports whether a text is how an export writes a date that a spreadsheet would spoil: one with a time
// or with no year.
func isExportedDate(cell string) bool {
	if len(cell) <= len(time.DateOnly) || cell[len("2026")] != '-' {
		return isStoredYearless(cell)
	}
	stored, ok := field.ReadDate(cell)
	return ok && stored == cell
}

func isStoredYearless(cell string) bool {
	if len(cell) != len("05-01") || cell[len("05")] != '-' {
		return false
	}
	_, ok := field.ReadYearless(cell)
	return ok
}
