package imports

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/terms"
)

var (
	errNoDueDate = problem.Define(problem.Invalid, "due_date_missing",
		"give a due date, or else an invoice date and terms, the row's or its debtor's", "请填写到期日，或填写开票日期及账期（本行或客户的账期）")
	errSignDiffers = problem.Define(problem.Invalid, "currencies_differ",
		"the row has %s, but the invoice is in %s; give a column of currencies to change that", "本行的货币符号为 %s，而此单的币种为 %s；如需更改，请提供币种列")
	errNoCurrency = problem.Define(problem.Invalid, "currency_missing",
		"the row's amount was converted from another currency, which it does not name", "本行的原币金额与本位币金额不同，但未注明币种")
	errOtherDebtor = problem.Define(problem.Invalid, "number_taken",
		"the book has this number for another customer, amount and due date; give each invoice its own number, or its own book",
		"账套中已有此单号，但客户、金额和到期日均不同；请为每张单据使用不同的单号或账套")
	errCurrencyFixed = problem.Define(problem.Invalid, "currency_fixed",
		"payments have been recorded in %s, so the currency cannot change", "已按 %s 登记回款，不能更改币种")
)

// apply plans what an entry does to its receivable. before has no ID if the receivable is new. If apply returns a
// problem, the plan is unchanged.
func (p *plan) apply(e *entry, before store.Receivable) error {
	r := before
	payments := p.payments[before.ID]
	isNew := before.ID == 0
	if isNew {
		r = store.Receivable{ID: ident.New(), Book: p.job.Book, Number: e.number, Instalment: before.Instalment, ClosedOn: date.Never}
	}
	debtor, err := p.debtorOf(e, before)
	if err != nil {
		return err
	}
	r.Instalment = cmp.Or(e.instalment, r.Instalment)
	r.Debtor = cmp.Or(debtor.ID, r.Debtor)
	r.Owner = cmp.Or(e.owner, r.Owner)
	r.InvoicedOn = cmp.Or(e.invoiced, r.InvoicedOn)
	r.Currency = cmp.Or(e.currency, r.Currency, p.file.notation.currency(e.currencySign), p.job.Options.Merchant.Currency)
	if e.foreign && r.Currency == p.job.Options.Merchant.Currency {
		return errNoCurrency.New().At(currencyField)
	}
	sign := cmp.Or(e.currencySign, p.file.notation.sign)
	if signed := p.file.notation.currency(sign); e.currency == "" && signed != "" && signed != r.Currency && !isSharedSign(sign, r.Currency) {
		return errSignDiffers.New(sign, r.Currency).At(currencyField)
	}
	if e.disputed != nil {
		r.Disputed = *e.disputed
	}
	total, err := e.applyAmount(&r, isNew)
	if err := cmp.Or(err, p.applyDueDate(e, &r, debtor), books.CheckReceivable(&r)); err != nil {
		return err
	}
	if !isNew && r.Debtor != before.Debtor && r.DueOn != before.DueOn && cmp.Or(e.amount.Amount, e.open.Amount) != before.Amount {
		return errOtherDebtor.New().At(numberField)
	}
	if r.Currency != before.Currency && slices.ContainsFunc(payments, func(p store.Payment) bool { return !p.Imported }) {
		return errCurrencyFixed.New(before.Currency).At(currencyField)
	}
	var changed []store.Payment
	if total.given {
		if err := books.CheckAmount(total.Amount, r.Currency); err != nil {
			return problem.In(e.totalField(), err)
		}
		day := p.job.Options.AsOf
		if day == date.Always && total.Amount == r.Amount { // It was not paid in full before its paid date.
			day = e.paidOn
		}
		payments, changed = reconcilePayments(payments, total.Amount, r.Amount < 0, day)
	}
	if day := p.job.Options.AsOf; day != date.Always && slices.ContainsFunc(payments, func(p store.Payment) bool { return p.Imported && p.PaidOn > day }) {
		r.Amount = cmp.Or(before.Amount, r.Amount) // A file with a later date set the amount, so keep that.
	}
	p.applyClosing(e, &r, total)
	r.Settle(payments)

	p.reportEntry(e, r, total, payments)
	e.due = r.DueOn // It may have followed from the terms.
	p.addDebtor(debtor)
	for _, payment := range changed {
		p.paid = append(p.paid, store.ImportedPayment{Receivable: r.ID, Payment: payment})
	}
	if r != before || changed != nil {
		p.changed = append(p.changed, r)
	}
	if isNew {
		p.present = append(p.present, r.ID)
	} else if r.Owed() && !before.Owed() {
		p.reopened = append(p.reopened, r.ID)
	}
	return nil
}

func (p *plan) applyDueDate(e *entry, r *store.Receivable, debtor store.Debtor) error {
	r.DueOn = cmp.Or(e.due, r.DueOn)
	if r.DueOn != date.Always {
		return nil
	}
	agreed, err := terms.Parse(debtor.Terms)
	switch {
	case r.Amount < 0: // A credit note is never overdue, so it needs none.
		r.DueOn = cmp.Or(r.InvoicedOn, p.job.Options.Date())
	case err != nil || r.InvoicedOn == date.Always:
		return errNoDueDate.New().At(dueDateField)
	default:
		r.DueOn = agreed.Due(r.InvoicedOn)
	}
	return nil
}
