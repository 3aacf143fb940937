package books

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

var (
	errComma = problem.Define(problem.Invalid, "invalid_amount",
		"a comma in %.40q could be a decimal mark or set off thousands; write the amount as in 1,000.50",
		"%.40q 中的逗号无法确定是小数点还是千位分隔符；请写成 1,000.50 的形式")
	errCurrencyMismatch = problem.Define(problem.Invalid, "invalid_amount",
		"this amount is marked %s, but the receivable is in %s", "此金额标有 %s，但该单据的币种是 %s")

	localSigns = map[string][]string{"CNY": {"元", "RMB"}, "HKD": {"元"}, "TWD": {"元"}}
)

// readAmount parses the input named amount into to. It does nothing if the input was left out.
func readAmount(to *money.Amount, input *string, code string) (err error) {
	if input != nil {
		*to, err = parseAmount(*input, strings.ToUpper(strings.TrimSpace(code)))
	}
	return problem.In("amount", err)
}

// parseAmount reads an amount as people type or paste it, such as ￥1,000.00. Its decimal mark is a point.
func parseAmount(text, code string) (money.Amount, error) {
	amount, errPlain := money.Parse(text)
	if errPlain == nil {
		return amount, nil
	}
	unit, _ := currency.ParseISO(code) // CheckReceivable refuses an invalid code.
	symbol, narrow := fmt.Sprint(currency.Symbol(unit)), width.Fold.String(fmt.Sprint(currency.NarrowSymbol(unit)))
	typed := strings.Join(strings.Fields(strings.ToUpper(width.Fold.String(text))), " ")
	typed = strings.ReplaceAll(typed, "。", ".") // A Chinese keyboard's point.
	if sign := sheet.CurrencySign(typed); sign == "" {
		typed = strings.TrimSpace(strings.NewReplacer(code, "", symbol, "").Replace(typed))
	} else if !slices.Contains(append([]string{code, symbol, narrow}, localSigns[code]...), sign) {
		return 0, errCurrencyMismatch.New(sign, code)
	}
	if number, ok := sheet.Number(typed, sheet.Point); ok {
		return money.Parse(string(number))
	}
	if _, ok := sheet.Number(typed, sheet.Comma); ok && strings.Contains(typed, ",") {
		return 0, errComma.New(text)
	}
	return 0, errPlain
}
