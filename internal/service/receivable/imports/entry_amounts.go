package imports

import (
	"cmp"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

var (
	errOtherCurrency = problem.Define(problem.Invalid, "currencies_differ",
		"this column is in %s and the row in %.10s; map a column in the row's currency, or ignore this one", "此列的币种为 %s，而本行为 %.10s；请改用原币列，或忽略此列")
	errOpenTooLarge = problem.Define(problem.Invalid, "more_open_than_owed",
		"this would leave more to pay than the amount of %s", "未收金额将超过应收金额 %s")
	errCreditOverused = problem.Define(problem.Invalid, "credit_overused",
		"this would use more of the credit than its amount of %s", "已抵扣的金额将超过红字金额 %s")
	errPaidButOpen = problem.Define(problem.Invalid, "paid_with_balance",
		"the row says that it is paid, and also that some is left; mend one of the two", "本行的状态为已结清，却仍有未收金额；请修正其中一项")
)

// readAmounts reads a row's amounts, once its currency and its status are known.
func (f *file) readAmounts(e *entry, cells []string) {
	credit := f.statuses.isCredit(cells)
	var advance money.Amount
	for _, column := range f.notation.money {
		cell := column.cell(cells)
		if cell == "" {
			continue
		}
		found, fault := column.read(cell)
		e.reject(column.field, fault)
		if credit {
			found.Amount = -abs(found.Amount)
		}
		switch column.field {
		case amountField:
			e.amount = found
		case openField:
			e.open = found
		case advanceField:
			advance = abs(found.Amount)
		case creditedField: // Programs differ in its sign.
			e.paid = optionalAmount{e.paid.Amount + abs(found.Amount), e.paid.given || found.Amount != 0}
		default:
			e.paid = optionalAmount{e.paid.Amount + found.Amount, e.paid.given || found.given}
		}
		digits, _ := stripCreditMark(cell)
		e.currencySign = cmp.Or(e.currencySign, sheet.CurrencySign(digits))
		if column.currency != "" && column.currency != cmp.Or(e.currency, f.notation.home) && found.Amount != 0 {
			e.reject(column.field, errOtherCurrency.New(column.currency, e.currency))
		}
	}
	if credit && f.has(amountField) && e.amount.Amount == 0 { // A receipt has its amount among the payments.
		e.paid.Amount = abs(e.paid.Amount)
	}
	if (credit || f.ledger) && f.has(amountField) && e.paid.Amount != 0 { // Its blank amount then means zero.
		e.amount.given = true
	}
	if advance != 0 && (e.open.given || !e.amount.given) {
		e.open = optionalAmount{e.open.Amount - advance, true}
	} else if advance != 0 {
		e.paid = optionalAmount{e.paid.Amount + advance, true}
	}
	if f.hasTwin && e.currency == "" && e.currencySign == "" {
		converted, _ := f.twin.read(f.twin.cell(cells))
		e.foreign = converted.Amount != 0 && abs(converted.Amount) != abs(cmp.Or(e.amount.Amount, e.open.Amount))
	}
	f.inferAmounts(e)
}

// inferAmounts infers what a row leaves out: an advance or an opening balance from a row with no amount, and the
// meaning of a blank balance. It rejects a status that the amounts contradict.
func (f *file) inferAmounts(e *entry) {
	left := e.open
	if !left.given {
		left = optionalAmount{-e.paid.Amount, e.amount.given}
	}
	switch invoiced := e.amount.Amount != 0 || !e.amount.given && left.Amount+e.paid.Amount != 0; {
	case !invoiced && left.given && left.Amount < 0: // An advance, or a receipt that no invoice has been set against.
		e.amount, e.open, e.paid = left, left, optionalAmount{}
	case !invoiced && left.Amount > 0: // A balance that was brought forward.
		e.amount = optionalAmount{}
	}
	e.blankBalance = f.hasBlankBalance && !e.open.given && !e.paid.given && e.amount.Amount != 0 && e.status == issued && e.paidOn == date.Always
	if e.blankBalance && f.blankIsPaid {
		e.open = optionalAmount{given: true}
	}
	isOpen := e.status == unpaid || e.status == partlyPaid
	if e.status == paidInFull && e.open.Amount > 0 || isOpen && e.paidOn != date.Always {
		e.reject(statusField, errPaidButOpen.New())
	}
}

func (e *entry) totalField() string {
	if e.open.given {
		return openField
	}
	return paidField
}

// applyAmount sets the receivable's amount, and returns how much of it the entry gives as paid. The open amount takes
// precedence over the paid amount, since it also reflects discounts and write-offs.
func (e *entry) applyAmount(r *store.Receivable, isNew bool) (total optionalAmount, err error) {
	wasPaid := r.Amount != 0 && r.Paid == r.Amount
	switch implied := e.open.Amount + e.paid.Amount; {
	case e.amount.given:
		r.Amount = e.amount.Amount
	case isNew && !e.open.given:
		return total, errRequired.New().At(amountField)
	case isNew, e.open.given && r.Amount >= 0 && implied > r.Amount, e.open.given && r.Amount <= 0 && implied < r.Amount:
		r.Amount = implied
	}
	signed := func(a money.Amount) money.Amount { // Some programs give only a credit note's amount its sign.
		if r.Amount < 0 {
			return -abs(a)
		}
		return a
	}
	total = optionalAmount{signed(e.paid.Amount), e.paid.given}
	switch {
	case e.paidOn != date.Always && e.paid.given && e.open.Amount == 0: // The paid date closes the rest, which was not paid.
	case e.open.given:
		total = optionalAmount{r.Amount - signed(e.open.Amount), true}
	case e.status == paidInFull && abs(total.Amount) < abs(r.Amount):
		total = optionalAmount{r.Amount, true}
	case e.status == unpaid && !total.given && wasPaid: // The payment has bounced.
		total = optionalAmount{0, true}
	}
	if r.Amount < 0 && total.Amount < r.Amount {
		return total, errCreditOverused.New(r.Amount.In(r.Currency)).At(e.totalField())
	}
	if r.Amount >= 0 && total.Amount < 0 || r.Amount < 0 && total.Amount > 0 {
		return total, errOpenTooLarge.New(r.Amount.In(r.Currency)).At(e.totalField())
	}
	return total, nil
}
