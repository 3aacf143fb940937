package books

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

const maxPayments = 1000

var (
	errZeroPayment = problem.Define(problem.Invalid, "invalid_amount", "a payment cannot be zero", "回款金额不能为零")
	errReversal    = problem.Define(problem.Invalid, "invalid_amount",
		"this takes back more than had been paid by its date", "退款或退票金额超过了截至该日期的已收金额")
	errCreditSign = problem.Define(problem.Invalid, "invalid_amount",
		"the use or refund of a credit note is below zero", "红字单据的抵扣或退款须小于零")
	errOverpaid = problem.Define(problem.Conflict, "overpayment",
		"only %s %s is left to pay; if more was really paid, keep the excess as a credit", "未付金额仅剩 %s %s；如确实多收，请选择将多出的部分记为多收款")
	errOverused = problem.Define(problem.Conflict, "overpayment", "only %s %s of this credit note is left", "此红字单据仅剩 %s %s 可用")
	errReversed = problem.Define(problem.Conflict, "payment_reversed",
		"a later entry takes this payment back; remove that one first", "此笔回款已有对应的退款或退票记录，请先删除该记录")
	errTooManyPayments = problem.Define(problem.Conflict, "too_many_payments", "a receivable may have at most %d payments", "每笔应收款最多登记 %d 笔回款")
)

// signed negates an amount for a credit note, so that the rules for invoices apply to credit notes too.
func (a *account) signed(amount money.Amount) money.Amount {
	if a.Amount < 0 {
		return -amount
	}
	return amount
}

// hasNegativePaid reports whether refunds exceed payments at the end of any date.
func (a *account) hasNegativePaid() bool {
	var paid money.Amount
	for i, p := range a.payments {
		paid += a.signed(p.Amount)
		endsDay := i == len(a.payments)-1 || a.payments[i+1].PaidOn != p.PaidOn
		if endsDay && paid < 0 {
			return true
		}
	}
	return false
}

// addPayment validates a payment and adds it in order of date. It refuses more than the open amount unless overpay is set,
// since that is usually a typing mistake or a duplicate.
func (a *account) addPayment(p store.Payment, overpay bool) error {
	left, paying := a.signed(a.Amount-a.Paid), a.signed(p.Amount)
	switch {
	case paying == 0:
		return errZeroPayment.New().At("amount")
	case a.Amount < 0 && paying > max(left, 0):
		return errOverused.New(max(left, 0).In(a.Currency), a.Currency).At("amount")
	case paying > max(left, 0) && !overpay:
		return errOverpaid.New(max(left, 0).In(a.Currency), a.Currency).At("amount").WithHint("overpay=true keeps it")
	case len(a.payments) >= maxPayments:
		return errTooManyPayments.New(maxPayments)
	}
	a.payments = append(a.payments, p)
	slices.SortStableFunc(a.payments, func(x, y store.Payment) int { return cmp.Compare(x.PaidOn, y.PaidOn) })
	if paying < 0 && a.hasNegativePaid() {
		if a.Amount < 0 {
			return errCreditSign.New().At("amount")
		}
		return errReversal.New().At("amount")
	}
	a.reopenAfter(paying)
	return problem.In("amount", CheckAmount(a.Paid+p.Amount, a.Currency))
}

func (a *account) removePayment(at int) error {
	paying := a.signed(a.payments[at].Amount)
	a.payments = slices.Delete(a.payments, at, at+1)
	if paying > 0 && a.hasNegativePaid() {
		return errReversed.New()
	}
	a.reopenAfter(-paying)
	return nil
}

// reopenAfter reopens a closed receivable if a change in its payments leaves a debt or a credit, which the closing
// would hide.
func (a *account) reopenAfter(change money.Amount) {
	left := a.signed(a.Amount-a.Paid) - change
	if change < 0 && left > 0 || change > 0 && left < 0 {
		a.undoClosing()
	}
}
