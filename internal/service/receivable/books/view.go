package books

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

var errNoReceivable = problem.Define(problem.NotFound, "not_found", "there is no such receivable", "应收款不存在")

// Receivable is an invoice, an instalment or a credit note, as it stood at the end of a date.
type Receivable struct {
	ID         ident.ID `json:"id"`
	Book       string   `json:"book"`
	Number     string   `json:"number"`
	Instalment string   `json:"instalment"`
	DebtorID   ident.ID `json:"debtor_id"`
	Customer   string   `json:"customer"`
	Owner      string   `json:"owner" doc:"As it was given."`
	Assignee
	Currency    string `json:"currency"`
	Amount      string `json:"amount" doc:"Below zero for a credit note."`
	Paid        string `json:"paid"`
	OpenAmount  string `json:"open_amount" doc:"Below zero for a credit: a credit note, or an invoice that is overpaid."`
	InvoiceDate string `json:"invoice_date,omitempty"`
	DueDate     string `json:"due_date"`
	State       string `json:"state" enum:"open,settled,not_invoiced"`
	DaysOverdue int    `json:"days_overdue" doc:"Zero unless it is overdue."`
	SettledDate string `json:"settled_date,omitempty"`
	ClosedDate  string `json:"closed_date,omitempty" doc:"When the rest was settled with no payment: by hand, by a paid date or by a snapshot."`
	CreditNote  bool   `json:"credit_note"`
	Disputed    bool   `json:"disputed"`
	DoNotChase  bool   `json:"do_not_chase" doc:"Its debtor's switch."`
}

// Assignee is the person responsible for a receivable or a debtor: its owner, or else its debtor's owner, with a leaver
// replaced by their successor.
type Assignee struct {
	AssigneeCode string `json:"assignee_code,omitempty" doc:"Who answers for it. Absent if nobody is known."`
	AssigneeName string `json:"assignee_name,omitempty"`
}

func assigneeOf(staff *team.Team, owners ...string) Assignee {
	if person := staff.Find(owners...); person != nil {
		return Assignee{person.Code, person.Name}
	}
	return Assignee{}
}

func present(r store.Receivable, debtor store.Debtor, paid money.Amount, staff *team.Team, day date.Day) Receivable {
	view := Receivable{
		ID: r.ID, Book: r.Book, Number: r.Number, Instalment: r.Instalment, DebtorID: r.Debtor, Customer: debtor.Name, Owner: r.Owner,
		Currency: r.Currency, Amount: r.Amount.In(r.Currency), Paid: paid.In(r.Currency), OpenAmount: money.Amount(0).In(r.Currency),
		InvoiceDate: r.InvoicedOn.String(), DueDate: r.DueOn.String(), SettledDate: r.SettledOn.String(), ClosedDate: r.ClosedOn.String(),
		CreditNote: r.Amount < 0, Disputed: r.Disputed, DoNotChase: debtor.DoNotChase, Assignee: assigneeOf(staff, r.Owner, debtor.Owner),
	}
	switch {
	case r.SettledOn <= day:
		view.State = store.StateSettled
	case r.InvoicedOn > day:
		view.State = store.StateNotInvoiced
	default:
		view.State, view.OpenAmount = store.StateOpen, (r.Amount - paid).In(r.Currency)
		if r.Amount > paid {
			view.DaysOverdue = int(max(day-r.DueOn, 0))
		}
	}
	return view
}

// account is a receivable with its payments, in order of date.
type account struct {
	store.Receivable
	payments []store.Payment
}

func loadAccount(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (*account, error) {
	r, err := store.GetReceivable(ctx, q, merchant, id)
	if err != nil {
		return nil, db.OrElse(err, errNoReceivable.New())
	}
	payments, err := store.Payments(ctx, q, merchant, id)
	return &account{Receivable: r, payments: payments[id]}, err
}

func (a *account) view(ctx context.Context, q db.Querier, merchant ident.Merchant, day date.Day) (Receivable, error) {
	debtor, err := store.DebtorByID(ctx, q, merchant, a.Debtor)
	if err != nil {
		return Receivable{}, err
	}
	var paid money.Amount
	for _, payment := range a.payments {
		if payment.PaidOn <= day {
			paid += payment.Amount
		}
	}
	staff, err := team.Load(ctx, q, merchant)
	return present(a.Receivable, debtor, paid, staff, day), err
}

// Get returns a receivable as it stood at the end of a date.
func (s *Service) Get(ctx context.Context, m store.Merchant, id ident.ID, day date.Day) (view Receivable, err error) {
	err = s.db.Snapshot(ctx, func(q db.Querier) error {
		a, err := loadAccount(ctx, q, m.ID, id)
		if err != nil {
			return err
		}
		view, err = a.view(ctx, q, m.ID, day)
		return err
	})
	return view, err
}
