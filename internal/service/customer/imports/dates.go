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
	// leapYear is given to a date with no year so that it can be parsed. It has every possible day, including 29 February.
	leapYear = "2000"
	// A spreadsheet adds the current year to a date typed as 5月1日, and hides it. A hidden year that is at least this old
	// is taken to be deliberate.
	maxTypedYearAge = 15
)

var (
	errYearlessOrder = problem.Define(problem.Invalid, "date_order_ambiguous",
		"column %q does not settle whether the day or the month comes first (line %d has %q); say which order it has",
		"无法从 %q 列判断日和月的顺序（第 %d 行为 %q）；请指定日期顺序")

	yearlyHeader = regexp.MustCompile(`(?i)birth[ _-]?(?:day|date)|of[ _-]birth|b-?day|(?:\b|_)dob(?:\b|_)|anniversary|geburts|name ?day|生日|出生日|出生月日|年月日|生辰|纪念日|紀念日|생일|誕生日`)
	dateHeader   = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:date|dt|born|birth|since|joined|expir\w*)(?:$|[^a-z])|(?-i:[a-z]Date)|[ _](?:at|on|time)$|日期|时间|時間|出生|到期|有效期|日$|日\PL`)
	bareDayMonth = regexp.MustCompile(`^(\d\d?)(?:[-/](\d\d?)|\.(\d\d?)\.)$`)
	// monthFirstRegions are those where 05-01 is the first of May.
	monthFirstRegions = strings.Fields("CN TW JP KR MN US PH HU")
)

// dateColumn holds the forms that a column's dates may take, and what has been seen in its cells.
type dateColumn struct {
	// allowsEightDigits accepts 19900501, allowsYearless a day and a month with no year, and allowsNumeric 5.10, 0501 and 900501.
	allowsEightDigits, allowsYearless, allowsNumeric bool
	// exported is set in an export, where any date may be a month and a day, such as 05-01.
	exported bool
	// hidesYear is set if the workbook's number format shows no year.
	hidesYear bool
	// dropsZeros is set if the workbook may have turned 5.10 into 5.1.
	dropsZeros bool
	// hasSixDigits is set once a date such as 900501 is seen. Five digits may then be such a date that has lost its leading
	// zero, so they are not read as a serial number.
	hasSixDigits bool
	order        sheet.DateOrder
	// ambiguousLine and ambiguousCell are the first date with no year whose order of day and month is unknown.
	ambiguousLine int
	ambiguousCell string
	// hasAmbiguousFullDate is set if a date with a year reads differently in the two orders.
	hasAmbiguousFullDate bool
}

func newDateColumn(c *column, isExport bool, known []directory.Attribute) dateColumn {
	names := []string{c.header, c.attribute}
	yearly := c.kind == field.Date || slices.ContainsFunc(names, yearlyHeader.MatchString)
	isDate := yearly || c.role == consentAt || slices.ContainsFunc(names, dateHeader.MatchString)
	kind := c.kind
	if at := indexOfAttribute(known, c.attribute); at >= 0 {
		kind = known[at].Type
	}
	numeric := yearly && (kind == field.Date || kind == "" && slices.ContainsFunc(names, isBareDateHeader))
	return dateColumn{allowsNumeric: numeric, allowsYearless: yearly, allowsEightDigits: isDate, exported: isExport}
}

// addDateSeparators adds separators to a date such as 19900501, 01051990 or 20260501103000. A date of zeros becomes blank.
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
		if separated := cell[:2] + "/" + cell[2:4] + "/" + cell[4:]; sheet.IsDate(separated) {
			return separated
		}
	}
	return cell
}

// withYear returns a date that has no year as a date in leapYear, and whether the order of its day and month is unknown. It
// returns "" for any other cell.
func (d *dateColumn) withYear(cell string) (date string, ambiguous bool) {
	if d.exported && isStoredYearless(cell) {
		return leapYear + "-" + cell, false
	}
	if !d.allowsYearless {
		return "", false
	}
	if match := bareDayMonth.FindStringSubmatch(width.Fold.String(cell)); match != nil {
		return match[1] + "/" + match[2] + match[3] + "/" + leapYear, true
	}
	if separated := d.parseNumericDayMonth(cell); separated != "" {
		return separated, true
	}
	if yearless, ok := field.ReadYearless(cell); ok {
		return leapYear + "-" + yearless.String(), false
	}
	return "", false
}

// forSurvey rewrites a cell into a form that the survey recognises as a date, and records any ambiguity in it.
func (d *dateColumn) forSurvey(line int, cell string) string {
	if date, ambiguous := d.withYear(cell); date != "" {
		if ambiguous && d.ambiguousLine == 0 {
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

// resolveDateOrder decides the order of day and month, and reports whether it fell back on the order of an earlier file. If
// only dates with no year are ambiguous, and no other column has the day first, the region's custom may decide.
func (c *column) resolveDateOrder(at int, survey *sheet.Survey, earlier sheet.DateOrder, region roster.Region) (assumed bool, err error) {
	d := &c.dates
	d.order, assumed, err = survey.DateOrderOr(earlier, at)
	if err == nil || d.ambiguousLine == 0 || d.hasAmbiguousFullDate {
		return assumed, err
	}
	if slices.Contains(monthFirstRegions, string(region)) && survey.DetectedNotation().DateOrder != sheet.DayFirst {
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

// isExportedDate reports whether a cell is a date that an export writes as text because a spreadsheet would alter it: a date
// with a time, or with no year.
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
