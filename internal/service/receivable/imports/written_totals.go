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
	amount string
	// mayBeRowCount is set if nothing shows it to be money, so that it may be the number of rows.
	mayBeRowCount bool
}

// parseWrittenTotals finds the totals in a row's text. It skips partial totals and those of other columns, such as 逾期合计 and
// 税额合计.
func parseWrittenTotals(cells []string) (found []writtenTotal) {
	if !slices.ContainsFunc(cells, hasDigit) {
		return nil
	}
	for _, match := range totalInWords.FindAllStringSubmatch(cutNumber.ReplaceAllString(rowText(cells), "$1,$2"), len(moneyFields)) {
		label, unit, colon, counted := match[1], match[2], match[3], match[5]
		amount := strings.TrimSpace(match[4])
		if strings.HasSuffix(amount, "元") { // An amount may have only one sign.
			amount = strings.TrimLeft(amount, "人民币RMB¥ ")
		}
		bare := strings.Trim(amount, "-0123456789.,") == ""
		if bare && (counted != "" || colon == "") {
			continue
		}
		if bare && unitOf(unit) != "" {
			amount += unit
		}
		switch of := strings.TrimSpace(totalWord.ReplaceAllString(label, "")); of {
		case "", "额", "金额", "应收", "应收额", "应收账款", "人民币":
			found = append(found, writtenTotal{[]string{amountField, openField}, amount, bare && of == ""})
		default:
			if field, _ := vocabularies[Receivables].fieldOf(of); slices.Contains(moneyFields, field) {
				found = append(found, writtenTotal{[]string{field}, amount, false})
			}
		}
	}
	return found
}

// writtenChecks returns, for each total in words, its closest reading among the columns that it may be of.
func (f *file) writtenChecks(sums sums) (all []totalCheck) {
	for _, total := range f.totals.writtenTotals() {
		sign, currency := sheet.CurrencySign(total.amount), ""
		if code := f.notation.currency(sign); len(sums) > 1 && sums[code] != nil {
			currency = code
		} else if sign != "" && sign != "元" && sums[code] == nil && (len(sums) > 1 || sign != "$" && sign != "¥") {
			continue // It has been converted.
		}
		var readings []totalCheck
		for i, column := range f.notation.money {
			own := column
			if strings.HasSuffix(total.amount, "元") {
				own.zeros = 0
			}
			stated, _ := own.read(total.amount)
			sum := sums.of(i, currency)
			if !stated.given || !slices.Contains(total.fields, column.field) || total.mayBeRowCount && stated.Units() == float64(sum.rows) {
				continue
			}
			for rule := range sumRules {
				readings = append(readings, totalCheck{column, currency, rule, stated.Amount, sum, roundedBy(total.amount)})
			}
		}
		if readings != nil {
			all = append(all, slices.MinFunc(readings, compareGaps))
		}
	}
	return all
}

// roundedBy is half of the last digit of a figure such as 1.2万元, and nothing for one with no large unit.
func roundedBy(amount string) money.Amount {
	const halfUnit = 5000
	zeros := zerosOfWord(scaleForm.FindString(amount))
	if zeros == 0 {
		return 0
	}
	_, fraction, _ := strings.Cut(amount, ".")
	decimals := len(fraction) - len(strings.TrimLeft(fraction, "0123456789"))
	return money.Amount(halfUnit * math.Pow10(zeros-decimals))
}
