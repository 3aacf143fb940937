package books

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

var (
	errNoPayment = problem.Define(problem.NotFound, "not_found", "there is no such payment", "回款记录不存在")
	errReference = problem.Define(problem.Conflict, "reference_reused",
		"this reference belongs to a payment of %s on %s", "此流水号已用于另一笔回款（金额 %s，日期 %s）")
)

// Payment is money received for one receivable.
type Payment struct {
	ID        ident.ID `json:"id"`
	Amount    string   `json:"amount"`
	Date      string   `json:"date,omitempty" doc:"Absent for what a file gave as paid from the start."`
	Reference string   `json:"reference,omitempty"`
	Imported  bool     `json:"imported"`
}

// NewPayment is a payment to record.
type NewPayment struct {
	Amount    string `json:"amount" example:"400.00" doc:"At most what is left to pay. Below zero, it is a refund, a bounced payment or the use of a credit note."`
	Date      string `json:"date,omitempty" doc:"Today unless given, and never later."`
	Reference string `json:"reference,omitempty" doc:"Such as the bank's. Given again for this receivable, it answers with the same payment."`
	Overpay   bool   `json:"overpay,omitempty" doc:"Take more than is left, and keep the excess as a credit."`
}

// PaymentResult is a payment that was recorded or removed, and how that leaves its receivable today.
type PaymentResult struct {
	Payment
	Receivable Receivable `json:"receivable"`
}

func (a *account) presentPayment(p store.Payment) Payment {
	return Payment{ID: p.ID, Amount: p.Amount.In(a.Currency), Date: p.PaidOn.String(), Reference: p.Reference, Imported: p.Imported}
}

// Pay records a payment, once for each reference.
func (s *Service) Pay(ctx context.Context, m store.Merchant, id ident.ID, input NewPayment) (result PaymentResult, err error) {
	result.Receivable, err = s.edit(ctx, m, id, func(t writeTx, a *account) error {
		p := store.Payment{ID: ident.New(), Reference: input.Reference}
		err := cmp.Or(readAmount(&p.Amount, &input.Amount, a.Currency), readDate("date", &p.PaidOn, &input.Date),
			validateOptional("reference", &p.Reference, maxNameLength), problem.In("amount", CheckAmount(p.Amount, a.Currency)))
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(a.payments, func(old store.Payment) bool { return old.Reference == p.Reference }); at >= 0 && p.Reference != "" {
			old := a.payments[at]
			result.Payment = a.presentPayment(old)
			if old.Amount != p.Amount || p.PaidOn != date.Always && p.PaidOn != old.PaidOn { // A retry may come after midnight.
				return errReference.New(result.Amount, result.Date).At("reference")
			}
			return nil
		}
		if p.PaidOn, err = date.ParseUpTo(input.Date, t.today); err != nil {
			return problem.In("date", err)
		}
		result.Payment = a.presentPayment(p)
		if err := a.addPayment(p, input.Overpay); err != nil {
			return err
		}
		return store.RecordPayment(ctx, t.tx, m.ID, id, p)
	})
	return result, err
}

// RemovePayment takes back a payment, as if it had never been recorded.
func (s *Service) RemovePayment(ctx context.Context, m store.Merchant, id, payment ident.ID) (result PaymentResult, err error) {
	result.Receivable, err = s.edit(ctx, m, id, func(t writeTx, a *account) error {
		at := slices.IndexFunc(a.payments, func(p store.Payment) bool { return p.ID == payment })
		if at < 0 {
			return errNoPayment.New()
		}
		result.Payment = a.presentPayment(a.payments[at])
		if err := a.removePayment(at); err != nil {
			return err
		}
		return store.RemovePayment(ctx, t.tx, m.ID, id, payment)
	})
	return result, err
}

// Payments lists a receivable's payments in order of date.
func (s *Service) Payments(ctx context.Context, merchant ident.Merchant, id ident.ID, request page.Request) (page.Of[Payment], error) {
	a, err := loadAccount(ctx, s.db, merchant, id)
	if err != nil {
		return page.Of[Payment]{}, err
	}
	key := func(p store.Payment) []int64 { return []int64{int64(p.PaidOn), int64(p.ID)} }
	listed, err := page.Read(request, nil, key, func(after []int64, _ int) ([]store.Payment, error) {
		return slices.DeleteFunc(a.payments, func(p store.Payment) bool { return slices.Compare(key(p), after) <= 0 }), nil
	})
	return page.Map(listed, a.presentPayment), err
}
