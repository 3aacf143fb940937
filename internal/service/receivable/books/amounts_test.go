package books_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

func TestAnAmountIsReadAsItIsTyped(t *testing.T) {
	kept, _ := open(t)
	ctx := t.Context()
	add := func(amount, currency string) (books.Receivable, error) {
		return kept.Add(ctx, merchant, books.NewReceivable{Number: amount + currency, Customer: "c", Amount: amount, Currency: currency, DueDate: "2026-04-01"})
	}
	for _, typed := range []string{"1,000.00", "1,000", "￥1,000", "¥ 1000", "１，０００．００", " 1 000 ", "1\u00a0000", "1000。00", "1000元", "CN¥1,000.00", "rmb 1,000", "0.1万"} {
		added := must(add(typed, ""))
		assert.Equal(t, "1000.00", added.Amount, typed)
		assert.Equal(t, "1000.00", must(kept.Change(ctx, merchant, added.ID, books.ReceivableChange{Amount: &typed})).Amount, typed)
		assert.Equal(t, "1000.00", must(kept.Pay(ctx, merchant, added.ID, books.NewPayment{Amount: typed})).Amount, typed)
	}
	for _, typed := range []string{"-$1,000", "(1,000.00)", "－1000 USD", "-US$1000"} {
		assert.Equal(t, "-1000.00", must(add(typed, "usd")).Amount, typed)
	}
	for typed, cause := range map[string]string{
		"1,00": "could be a decimal mark", "1.000,50": "could be a decimal mark", "1,0000": "could be a decimal mark",
		"$1,000": "is marked $, but the receivable is in CNY", "1,000.005": "at most 2 decimals",
		"10 00": "give an amount", "一千": "give an amount", "1.000.000": "give an amount", "￥": "give an amount",
	} {
		_, err := add(typed, "")
		assert.ErrorContains(t, err, cause, typed)
	}
}
