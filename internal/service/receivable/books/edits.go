package books

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

var (
	errBelowPaid = problem.Define(problem.Conflict, "below_paid",
		"%s %s has been paid, which this amount does not cover; remove a payment first", "已回款 %s %s，超出此金额；请先删除回款记录")
	errHasPayments = problem.Define(problem.Conflict, "has_payments", "it has payments in %s; remove those first", "已有 %s 回款记录，请先删除")
	errNotClosed   = problem.Define(problem.Conflict, "paid_in_full", "its payments settle it; remove one to open it again", "此单已由回款结清，如需重新打开请删除回款记录")
)

// ReceivableChange changes a receivable. What it leaves out stays as it is.
type ReceivableChange struct {
	Number      *string `json:"number,omitempty"`
	Instalment  *string `json:"instalment,omitempty"`
	Book        *string `json:"book,omitempty"`
	Customer    *string `json:"customer,omitempty" doc:"A debtor's name. A new name adds a debtor."`
	Owner       *string `json:"owner,omitempty"`
	Amount      *string `json:"amount,omitempty"`
	Currency    *string `json:"currency,omitempty"`
	InvoiceDate *string `json:"invoice_date,omitempty" doc:"An empty date removes it."`
	DueDate     *string `json:"due_date,omitempty" doc:"An empty date derives it from the debtor's terms."`
	Disputed    *bool   `json:"disputed,omitempty"`
}

// Settlement closes what is left of a receivable.
type Settlement struct {
	Date string `json:"date,omitempty" doc:"Today unless given, and never later."`
}

// Change changes a receivable.
func (s *Service) Change(ctx context.Context, m store.Merchant, id ident.ID, change ReceivableChange) (Receivable, error) {
	return s.edit(ctx, m, id, func(t writeTx, a *account) error {
		before := a.Receivable
		debtor, err := store.DebtorByID(ctx, t.tx, m.ID, a.Debtor)
		if change.Customer != nil {
			debtor, err = t.findOrCreateDebtor(ctx, *change.Customer)
		}
		if err := cmp.Or(err, change.apply(&a.Receivable)); err != nil {
			return err
		}
		a.Debtor = debtor.ID
		if a.DueOn == date.Always {
			if err := t.deriveDueDate(a, debtor.Terms); err != nil {
				return err
			}
		}
		if err := cmp.Or(a.validateAgainstPayments(before), t.checkKey(ctx, a)); err != nil {
			return err
		}
		if a.Book == before.Book {
			return nil
		}
		// Save the move first, so that the old book is seen to be empty.
		if err := store.SaveReceivables(ctx, t.tx, m.ID, a.Receivable); err != nil {
			return fmt.Errorf("save receivable: %w", err)
		}
		return store.DeleteBookIfEmpty(ctx, t.tx, m.ID, before.Book)
	})
}

func (c ReceivableChange) apply(r *store.Receivable) error {
	set(&r.Number, c.Number)
	set(&r.Instalment, c.Instalment)
	set(&r.Book, c.Book)
	set(&r.Owner, c.Owner)
	set(&r.Currency, c.Currency)
	set(&r.Disputed, c.Disputed)
	return cmp.Or(readAmount(&r.Amount, c.Amount, r.Currency), readDate("invoice_date", &r.InvoicedOn, c.InvoiceDate),
		readDate("due_date", &r.DueOn, c.DueDate), CheckReceivable(r))
}

func (a *account) validateAgainstPayments(before store.Receivable) error {
	switch {
	case a.Currency != before.Currency && len(a.payments) > 0:
		return errHasPayments.New(before.Currency).At("currency")
	case a.Amount != before.Amount && (a.Paid > max(a.Amount, 0) || a.Paid < min(a.Amount, 0)):
		return errBelowPaid.New(a.Paid.In(a.Currency), a.Currency).At("amount")
	}
	return nil
}

// Settle closes what is left of a receivable on a date, with no payment. A repeat with no date changes nothing.
func (s *Service) Settle(ctx context.Context, m store.Merchant, id ident.ID, input Settlement) (Receivable, error) {
	return s.edit(ctx, m, id, func(t writeTx, a *account) (err error) {
		if input.Date == "" && a.SettledOn <= t.today {
			return nil
		}
		a.ClosedOn, err = date.ParseUpTo(input.Date, t.today)
		a.Vanished, a.ClosedByFile = false, false
		return problem.In("date", err)
	})
}

// Reopen undoes a closing, whether by hand, by a paid date or by a snapshot.
func (s *Service) Reopen(ctx context.Context, m store.Merchant, id ident.ID) (Receivable, error) {
	return s.edit(ctx, m, id, func(_ writeTx, a *account) error {
		a.undoClosing()
		a.Settle(a.payments)
		if a.SettledOn != date.Never {
			return errNotClosed.New()
		}
		return nil
	})
}

func (a *account) undoClosing() { a.ClosedOn, a.Vanished, a.ClosedByFile = date.Never, false, false }

// Delete deletes a receivable and its payments, from past dates too.
func (s *Service) Delete(ctx context.Context, m store.Merchant, id ident.ID) (Receivable, error) {
	return write(ctx, s, m, func(t writeTx) (Receivable, error) {
		a, err := loadAccount(ctx, t.tx, m.ID, id)
		if err != nil {
			return Receivable{}, err
		}
		if err := store.RemoveReceivable(ctx, t.tx, m.ID, id); err != nil {
			return Receivable{}, fmt.Errorf("delete receivable: %w", err)
		}
		if err := store.AdvanceBookDate(ctx, t.tx, m.ID, a.Book, t.today); err != nil {
			return Receivable{}, fmt.Errorf("update book date: %w", err)
		}
		if err := store.DeleteBookIfEmpty(ctx, t.tx, m.ID, a.Book); err != nil {
			return Receivable{}, fmt.Errorf("delete empty book: %w", err)
		}
		return a.view(ctx, t.tx, m.ID, t.today)
	})
}
