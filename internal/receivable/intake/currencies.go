package intake

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"

	"github.com/hongyan-sms/hongyan/internal/money"
)

const currencyWords = `人民[币幣]|美[元金]|欧元|英镑|港[币幣元]|日元|新台[币幣]|韩元|澳元|加元|新加坡元`

var (
	currencyNames = map[string]string{
		"RMB": "CNY", "元": "CNY", "人民币": "CNY", "人民幣": "CNY", "美元": "USD", "美金": "USD", "US$": "USD", "欧元": "EUR", "€": "EUR",
		"英镑": "GBP", "£": "GBP", "港币": "HKD", "港元": "HKD", "港幣": "HKD", "HK$": "HKD", "日元": "JPY", "新台币": "TWD", "新台幣": "TWD",
		"NT$": "TWD", "韩元": "KRW", "₩": "KRW", "₹": "INR", "R$": "BRL", "澳元": "AUD", "加元": "CAD", "新加坡元": "SGD", "$": "USD", "¥": "CNY",
	}
	namedCurrencies = slices.Collect(maps.Values(currencyNames))

	headerCurrency = regexp.MustCompile(`(` + currencyWords + `)|[( _]([A-Z]{3})\b|\(((?:US|HK|NT|R)?[$¥€£₩₹元])\)`)
	titleCurrency  = regexp.MustCompile(`(?:(?:[单單]位|[币幣][别別种種]|货币|(?i:currency|amounts? (?:are )?in))[为:]?|\()\s*(?:百万|[万千亿])?(` +
		currencyWords + `|[A-Z]{3})[万千亿]?元?(?:$|[^\pL])`)
)

// currency reads a code, a name or a sign. One that several currencies share is the merchant's if it can be.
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
func (n *notation) inHeader(header string) string { return n.named(headerCurrency, header) }

// inTitle returns the currency that a title names, as 单位：美元 and "Amounts in USD" do.
func (n *notation) inTitle(title string) string { return n.named(titleCurrency, title) }

func (n *notation) named(form *regexp.Regexp, text string) string {
	for _, match := range form.FindAllStringSubmatch(width.Fold.String(text), -1) {
		if code := n.currency(strings.Join(match[1:], "")); code != "ALL" && money.CheckCurrency(code) == nil { // Hardly the Albanian lek.
			return code
		}
	}
	return ""
}
