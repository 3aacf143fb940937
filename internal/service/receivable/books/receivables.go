package books

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/terms"
)

var (
	errKeyTaken = problem.Define(problem.Conflict, "receivable_exists",
		"the book %s already has the number %s with this instalment", "账套 %s 中已有单号 %s 的同一期应收款")
	errNoDueDate = problem.Define(problem.Invalid, "due_date_missing",
		"give a due date, or else an invoice date and terms, its own or its debtor's", "请填写到期日，或填写开票日期及账期（本单或客户的账期）")
)

// NewReceivable is a receivable to add.
type NewReceivable struct {
	Number      string `json:"number"`
	Customer    string `json:"customer" doc:"A debtor's name. A new name adds a debtor."`
	Amount      string `json:"amount" example:"600.00" doc:"Below zero for a credit note."`
	DueDate     string `json:"due_date,omitempty" doc:"Unless given, it is derived from invoice_date and the terms."`
	Owner       string `json:"owner,omitempty" doc:"A staff code or name. That person may be added later."`
	Book        string `json:"book,omitempty" doc:"The book named default unless given."`
	Instalment  string `json:"instalment,omitempty"`
	InvoiceDate string `json:"invoice_date,omitempty"`
	Terms       string `json:"terms,omitempty" doc:"The debtor's unless given. They only serve to derive the due date."`
	Currency    string `json:"currency,omitempty" doc:"The merchant's unless given."`
	Disputed    bool   `json:"disputed,omitempty"`
}

// Add adds a receivable.
func (s *Service) Add(ctx context.Context, m store.Merchant, input NewReceivable) (Receivable, error) {
	return write(ctx, s, m, func(t writeTx) (Receivable, error) {
		debtor, err := t.findOrCreateDebtor(ctx, input.Customer)
		if err != nil {
			return Receivable{}, err
		}
		a := &account{Receivable: store.Receivable{
			ID: ident.New(), Book: input.Book, Number: input.Number, Instalment: input.Instalment, Debtor: debtor.ID, Owner: input.Owner,
			Currency: cmp.Or(input.Currency, m.Currency), Disputed: input.Disputed, ClosedOn: date.Never,
		}}
		err = cmp.Or(readAmount(&a.Amount, &input.Amount, a.Currency), readDate("invoice_date", &a.InvoicedOn, &input.InvoiceDate),
			readDate("due_date", &a.DueOn, &input.DueDate), CheckReceivable(&a.Receivable))
		if err := cmp.Or(err, t.deriveDueDate(a, cmp.Or(strings.TrimSpace(input.Terms), debtor.Terms))); err != nil {
			return Receivable{}, err
		}
		if err := t.checkKey(ctx, a); err != nil {
			return Receivable{}, err
		}
		return t.save(ctx, a)
	})
}

func (t writeTx) deriveDueDate(a *account, termsText string) error {
	agreed, err := terms.Parse(termsText)
	switch {
	case err != nil && termsText != "":
		return problem.In("terms", err)
	case a.DueOn != date.Always:
	case a.Amount < 0: // A credit note is never overdue, so it needs none.
		a.DueOn = cmp.Or(a.InvoicedOn, t.today)
	case termsText == "" || a.InvoicedOn == date.Always:
		return errNoDueDate.New().At("due_date")
	default:
		a.DueOn = agreed.Due(a.InvoicedOn)
	}
	return nil
}

func (t writeTx) checkKey(ctx context.Context, a *account) error {
	holder, err := store.FindByKey(ctx, t.tx, t.merchant, a.Receivable)
	if holder != 0 && holder != a.ID {
		return errKeyTaken.New(a.Book, a.Number).At("number").WithHint("ID %s", holder)
	}
	return err
}

// save recomputes and stores a receivable. Every change to a receivable or its payments ends with it.
func (t writeTx) save(ctx context.Context, a *account) (Receivable, error) {
	a.Settle(a.payments)
	a.Revision = t.revision
	if err := store.SaveReceivables(ctx, t.tx, t.merchant, a.Receivable); err != nil {
		return Receivable{}, fmt.Errorf("save receivable: %w", err)
	}
	if err := store.AdvanceBookDate(ctx, t.tx, t.merchant, a.Book, t.today); err != nil {
		return Receivable{}, fmt.Errorf("update book date: %w", err)
	}
	return a.view(ctx, t.tx, t.merchant, t.today)
}

// edit loads a receivable, applies a change and saves it. If the change makes it owed again, its escalation starts
// over.
func (s *Service) edit(ctx context.Context, m store.Merchant, id ident.ID, change func(writeTx, *account) error) (Receivable, error) {
	return write(ctx, s, m, func(t writeTx) (Receivable, error) {
		a, err := loadAccount(ctx, t.tx, m.ID, id)
		if err != nil {
			return Receivable{}, err
		}
		wasOwed := a.Owed()
		if err := change(t, a); err != nil {
			return Receivable{}, err
		}
		a.Settle(a.payments)
		if a.Owed() && !wasOwed {
			if err := store.RestartChases(ctx, t.tx, m.ID, []ident.ID{id}, t.today); err != nil {
				return Receivable{}, fmt.Errorf("restart escalation: %w", err)
			}
		}
		return t.save(ctx, a)
	})
}

// readDate parses a date input into to. An empty input means no date, and a nil one changes nothing.
func readDate(name string, to *date.Day, input *string) (err error) {
	if input != nil {
		*to, err = date.ParseOr(*input, date.Always)
	}
	return problem.In(name, err)
}
