package imports

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

var (
	totalInWords = regexp.MustCompile(`(\p{Han}*?(?:[合总總共累][计計]|总金?额)\p{Han}*?|(?i:[a-z ]*\btotal\b[a-z ]*?))(?:\(([^)]*)\))?(:?)\s*` +
		`((?:` + currencyForms + `|¥)? ?-?\d(?:[\d.,]*\d)? ?(?:` + scaleWords + `)?(?:` + currencyForms + `|元)?)整?( ?[A-Za-z]|[\p{Han}%]?)`)
	totalWord = regexp.MustCompile(`[合总總共累][计計]|[总为]|以上|本表|小写|(?i:grand|total)`)
	// An unquoted 1,350 is cut in two by the reader.
	cutNumber = regexp.MustCompile(`(:[^\t]*\d)\t(\d{3}(?:\D|$))`)
)

// writtenTotal is a total that stands in a text, as in 合计金额：350元, and not under its column.
type writtenTotal struct {
	// fields has those that it may be the total of.
	fields []string
	figure string
	// mayCount is set if nothing shows it to be money, so that it may be the number of rows.
	mayCount bool
}

// totalsWritten passes over the totals of some part or of something else, such as 逾期合计 and 税额合计.
func totalsWritten(cells []string) (found []writtenTotal) {
	if !slices.ContainsFunc(cells, hasDigit) {
		return nil
	}
	for _, match := range totalInWords.FindAllStringSubmatch(cutNumber.ReplaceAllString(prose(cells), "$1,$2"), len(moneyFields)) {
		label, unit, colon, figure, counted := match[1], match[2], match[3], strings.TrimSpace(match[4]), match[5]
		if strings.HasSuffix(figure, "元") { // An amount may have only one sign.
			figure = strings.TrimLeft(figure, "人民币RMB¥ ")
		}
		bare := strings.Trim(figure, "-0123456789.,") == ""
		if bare && (counted != "" || colon == "") {
			continue
		} else if bare && unitOf(unit) != "" {
			figure += unit
		}
		switch of := strings.TrimSpace(totalWord.ReplaceAllString(label, "")); of {
		case "", "额", "金额", "应收", "应收额", "应收账款", "人民币":
			found = append(found, writtenTotal{[]string{amountField, openField}, figure, bare && of == ""})
		default:
			if field, _ := vocabularies[Receivables].meaning(of); slices.Contains(moneyFields, field) {
				found = append(found, writtenTotal{[]string{field}, figure, false})
			}
		}
	}
	return found
}

// writtenChecks returns, for each total in words, its closest reading among the columns that it may be of.
func (f *file) writtenChecks(sums sums) (all []check) {
	for _, total := range f.totals.inWords() {
		sign, currency := sheet.CurrencySign(total.figure), ""
		if code := f.notation.currency(sign); len(sums) > 1 && sums[code] != nil {
			currency = code
		} else if sign != "" && sign != "元" && sums[code] == nil && (len(sums) > 1 || sign != "$" && sign != "¥") {
			continue // It has been converted.
		}
		var readings []check
		for i, column := range f.notation.money {
			own := column
			if strings.HasSuffix(total.figure, "元") {
				own.zeros = 0
			}
			stated, _ := own.read(total.figure)
			sum := sums.of(i, currency)
			if !stated.given || !slices.Contains(total.fields, column.field) || total.mayCount && stated.Units() == float64(sum.rows) {
				continue
			}
			for rule := range sumRules {
				readings = append(readings, check{column, currency, rule, stated.Amount, sum, roundedBy(total.figure)})
			}
		}
		if readings != nil {
			all = append(all, slices.MinFunc(readings, closer))
		}
	}
	return all
}

// roundedBy is half of the last digit of a figure such as 1.2万元, and nothing for one with no large unit.
func roundedBy(figure string) money.Amount {
	const halfUnit = 5000
	zeros := zerosOfWord(scaleForm.FindString(figure))
	if zeros == 0 {
		return 0
	}
	_, fraction, _ := strings.Cut(figure, ".")
	decimals := len(fraction) - len(strings.TrimLeft(fraction, "0123456789"))
	return money.Amount(halfUnit * math.Pow10(zeros-decimals))
}
