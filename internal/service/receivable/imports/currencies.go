package imports

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

const (
	currencyWords = `人民[币幣]|美[元金]|[欧歐]元|英[镑鎊]|港[币幣元]|日[元币圆]|新台[币幣]|韩元|澳[元币]|加元|新加坡元|澳门元|泰铢|卢布|瑞士法郎`
	// currencyForms matches every way in which a title may name a currency.
	currencyForms      = currencyWords + `|` + unspecifiedForeign + `|(?:US|HK|NT)?\$|[€£]|(?i:\bUS dollars?\b|\beuros\b)|\b[A-Z]{3}\b`
	unspecifiedForeign = "外币"
)

var (
	errCurrencyUnclear = problem.Define(problem.Invalid, "currency_unclear",
		"the file says %q, which leaves the currency of its amounts in doubt; say which it is, or add a column of currencies if they differ",
		"文件中写有 %q，无法确定金额的币种；请说明币种，如各行币种不同，请增加币种列")
	noteCurrency = problem.Define(problem.Invalid, "from_headings",
		"not a column of the file: the amounts are in %s, since it says %q", "并非文件中的列：金额的币种为 %s，因为文件中写有 %q")
	noteAnswered = problem.Define(problem.Invalid, "from_answer", "not a column of the file: the currency that was chosen", "并非文件中的列：所选的币种")

	currencyNames = map[string]string{
		"RMB": "CNY", "元": "CNY", "人民币": "CNY", "人民幣": "CNY", "美元": "USD", "美金": "USD", "US$": "USD", "欧元": "EUR", "€": "EUR",
		"英镑": "GBP", "£": "GBP", "港币": "HKD", "港元": "HKD", "港幣": "HKD", "HK$": "HKD", "日元": "JPY", "新台币": "TWD", "新台幣": "TWD",
		"NT$": "TWD", "韩元": "KRW", "₩": "KRW", "₹": "INR", "R$": "BRL", "澳元": "AUD", "加元": "CAD", "新加坡元": "SGD", "$": "USD", "¥": "CNY",
		"歐元": "EUR", "英鎊": "GBP", "日币": "JPY", "日圆": "JPY", "澳币": "AUD", "澳门元": "MOP", "泰铢": "THB", "卢布": "RUB", "瑞士法郎": "CHF",
		"US DOLLAR": "USD", "US DOLLARS": "USD", "EUROS": "EUR",
	}
	namedCurrencies = slices.Collect(maps.Values(currencyNames))

	headerCurrency = regexp.MustCompile(`(` + currencyWords + `)|[( _]([A-Z]{3})\b|\(((?:US|HK|NT|R)?[$¥€£₩₹元])\)`)
	currencyForm   = regexp.MustCompile(currencyForms)
	// A label may be followed by a currency that no list has.
	otherCurrency = regexp.MustCompile(`[币幣][别別种種]:\s*(\p{Han}+)(:?)`)
	noCurrency    = regexp.MustCompile(`本位?[币幣]|全部|所有|综合|不限|^元$`)
)

// currency returns the code for a currency's code, name or sign. A shared sign such as $ means the merchant's currency
// if that currency uses it.
func (n *notation) currency(cell string) string {
	if cell == "" || cell == n.home {
		return cell
	}
	code := strings.ToUpper(width.Fold.String(cell))
	if isSharedSign(code, n.home) {
		return n.home
	}
	return cmp.Or(currencyNames[code], code)
}

// isSharedSign reports whether $, ¥ or 元 may stand for a currency.
func isSharedSign(sign, code string) bool {
	unit, _ := currency.ParseISO(code)
	return (sign == "$" || sign == "¥") && width.Fold.String(fmt.Sprint(currency.NarrowSymbol(unit))) == sign || sign == "元" && code == "TWD"
}

// inHeader returns the currency that a header names, as 金额(万美元) and Amount USD do.
func (n *notation) inHeader(header string) string {
	for _, match := range headerCurrency.FindAllStringSubmatch(normalizeSpacing(header), -1) {
		if code := n.currency(strings.Join(match[1:], "")); isLikelyCode(code) {
			return code
		}
	}
	return ""
}

func isLikelyCode(code string) bool { return code != "ALL" && money.CheckCurrency(code) == nil } // ALL is more likely the word than the Albanian lek.

func isKnownCurrency(word string) bool {
	return word == unspecifiedForeign || currencyNames[strings.ToUpper(word)] != "" || slices.Contains(namedCurrencies, word)
}

// currencyNamed returns the code that a mention names, or unspecifiedForeign.
func (n *notation) currencyNamed(word string) string {
	if code := n.currency(currencyForm.FindString(word)); code == unspecifiedForeign || isLikelyCode(code) {
		return code
	}
	return ""
}

// unknownCurrencyIn finds a labelled currency that no list has, as in 币别：林吉特.
func unknownCurrencyIn(text string) []mention {
	match := otherCurrency.FindStringSubmatch(text)
	if match == nil || noCurrency.MatchString(match[1]) || currencyForm.MatchString(match[1]) || match[2] != "" {
		return nil
	}
	return []mention{{word: unspecifiedForeign, phrase: match[0], confidence: labelled}}
}

// inHeading returns the currency that a heading gives the rows below it.
func (n *notation) inHeading(cells []string) string {
	for _, m := range rowMentions(cells) {
		if code := n.headingOf(m); code != "" {
			return code
		}
	}
	return ""
}

func (n *notation) headingOf(m mention) string {
	if code := n.currencyNamed(m.word); m.confidence > mentioned && !m.listed && code != unspecifiedForeign && !strings.Contains(m.phrase, "以上") {
		return code
	}
	return ""
}

// resolveCurrency decides the currency of the rows that name none, from the option or the titles and footers. It returns
// an error that asks for the currency if those are ambiguous. The currency gets a column, so that rejected rows keep
// it.
func (r *run) resolveCurrency(f *file, hints *fileHints) error {
	o, n := &r.job.Options, f.notation
	best, certain := hints.currencies.strongest(n.home)
	n.sign = o.Sign
	switch {
	case !hints.titlesApply:
		best, certain = hint{}, true
	case best.value != "" || hints.yuan == "":
	case n.currency("元") == n.home:
		n.sign = "元"
	default:
		best, certain = hint{phrase: hints.yuan}, false
	}
	n.fileCurrency = o.Currency
	note := noteAnswered.New()
	certain = certain && best.value != unspecifiedForeign
	switch {
	case certain && n.fileCurrency == "":
		n.fileCurrency, note = best.value, noteCurrency.New(best.value, best.phrase)
	case !certain && hints.hasRowWithoutCurrency:
		n.fileCurrency = r.answer("currency", o.Currency, best.phrase)
		if n.fileCurrency == "" && !r.job.Writing {
			return errCurrencyUnclear.New(best.phrase).At("currency").WithHint("give a code such as %s", n.home)
		}
	}
	switch {
	case n.fileCurrency == "":
	case !f.has(currencyField):
		f.addColumn(currencyField, note)
	case hints.titlesApply && !hints.lastRowInSection:
		f.notes[f.of[currencyField]] = note
	}
	return nil
}

// signOf returns the sign beside the first of a row's amounts that has one.
func signOf(cells []string, columns []int) string {
	for _, at := range columns {
		if at < len(cells) {
			digits, _ := stripCreditMark(cells[at])
			if sign := sheet.CurrencySign(digits); sign != "" {
				return sign
			}
		}
	}
	return ""
}

// currencyOfRow returns a row's own currency, or else writes the file's currency into the row and returns that. A sign
// that contradicts the file's currency, such as € in a file of dollars, takes precedence.
func (f *file) currencyOfRow(row *sheet.Row) string {
	n := f.notation
	if own := n.currency(textOrBlank(f.cell(row.Cells, currencyField))); own != "" || n.fileCurrency == "" {
		return cmp.Or(own, n.headerCurrency)
	}
	if sign := signOf(row.Cells, n.moneyAt); sign != "" && sign != "元" && n.currency(sign) != n.fileCurrency && !isSharedSign(sign, n.fileCurrency) {
		return n.currency(sign)
	}
	if !isMalformed(*row) {
		row.Cells = append(row.Cells, make([]string, max(0, len(f.names)-len(row.Cells)))...)
		row.Cells[f.of[currencyField]] = n.fileCurrency
	}
	return n.fileCurrency
}
