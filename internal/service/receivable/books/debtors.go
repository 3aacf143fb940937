package books

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/report"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

var (
	errNoDebtor  = problem.Define(problem.NotFound, "not_found", "there is no such debtor", "欠款客户不存在")
	errInUse     = problem.Define(problem.Conflict, "debtor_in_use", "%s has receivables; delete those first", "%s 名下还有应收款，请先删除")
	errNameTaken = problem.Define(problem.Conflict, "debtor_exists", "there is already a debtor named %s", "已有名为 %s 的欠款客户")
)

// Debtor is a customer who owes.
type Debtor struct {
	ID         ident.ID `json:"id"`
	Name       string   `json:"name"`
	Owner      string   `json:"owner"`
	Terms      string   `json:"terms"`
	DoNotChase bool     `json:"do_not_chase"`
	Assignee
	Balances []report.OpenBalance `json:"balances" nullable:"false" doc:"What is open, in each currency."`
}

// NewDebtor is a debtor to add ahead of its receivables.
type NewDebtor struct {
	Name       string `json:"name" doc:"Unique in any letter case, width and spacing."`
	Owner      string `json:"owner,omitempty" doc:"A staff code or name, for those of its receivables that name nobody known."`
	Terms      string `json:"terms,omitempty" doc:"Such as 30 days or 月结30天."`
	DoNotChase bool   `json:"do_not_chase,omitempty"`
}

// DebtorChange changes a debtor. What it leaves out stays as it is.
type DebtorChange struct {
	Name       *string `json:"name,omitempty" doc:"Unique in any letter case, width and spacing."`
	Owner      *string `json:"owner,omitempty" doc:"A staff code or name, for those of its receivables that name nobody known."`
	Terms      *string `json:"terms,omitempty" doc:"Such as 30 days or 月结30天. Due dates that were derived before stay."`
	DoNotChase *bool   `json:"do_not_chase,omitempty"`
}

func presentDebtors(ctx context.Context, q db.Querier, m store.Merchant, day date.Day, debtors page.Of[store.Debtor]) (page.Of[Debtor], error) {
	staff, err := team.Load(ctx, q, m.ID)
	if err != nil {
		return page.Of[Debtor]{}, err
	}
	ids := xslices.Map(debtors.Items, func(d store.Debtor) ident.ID { return d.ID })
	owed, err := report.OfDebtors(ctx, q, m, report.Extent{Date: day, Debtors: ids})
	return page.Map(debtors, func(d store.Debtor) Debtor {
		return Debtor{
			ID: d.ID, Name: d.Name, Owner: d.Owner, Terms: d.Terms, DoNotChase: d.DoNotChase, Assignee: assigneeOf(staff, d.Owner),
			Balances: append([]report.OpenBalance{}, owed[d.ID]...),
		}
	}), err
}

func debtorOn(ctx context.Context, q db.Querier, m store.Merchant, id ident.ID, day date.Day) (Debtor, error) {
	d, err := store.DebtorByID(ctx, q, m.ID, id)
	if err != nil {
		return Debtor{}, db.OrElse(err, errNoDebtor.New())
	}
	one, err := presentDebtors(ctx, q, m, day, page.Of[store.Debtor]{Items: []store.Debtor{d}})
	if err != nil {
		return Debtor{}, err
	}
	return one.Items[0], nil
}

// Debtor returns a debtor, with what it owed at the end of a date.
func (s *Service) Debtor(ctx context.Context, m store.Merchant, id ident.ID, day date.Day) (Debtor, error) {
	return debtorOn(ctx, s.db, m, id, day)
}

// Debtors lists by name the debtors whose names hold a text.
func (s *Service) Debtors(ctx context.Context, m store.Merchant, text string, day date.Day, request page.Request) (page.Of[Debtor], error) {
	key := func(d store.Debtor) string { return field.Key(d.Name) }
	mask := phone.SearchMaskFor(ctx, text)
	shown := func(d store.Debtor) bool { return mask.Allows(d.Name) }
	listed, err := page.Read(request, "", key, page.Filter(shown, key, func(after string, limit int) ([]store.Debtor, error) {
		return store.ListDebtors(ctx, s.db, m.ID, field.Key(text), after, limit)
	}))
	if err != nil {
		return page.Of[Debtor]{}, fmt.Errorf("list debtors: %w", err)
	}
	if mask.HidesNothing() {
		if err := listed.Count(func() (int, error) { return store.CountDebtors(ctx, s.db, m.ID, text) }); err != nil {
			return page.Of[Debtor]{}, fmt.Errorf("count debtors: %w", err)
		}
	}
	return presentDebtors(ctx, s.db, m, day, listed)
}

// AddDebtor adds a debtor.
func (s *Service) AddDebtor(ctx context.Context, m store.Merchant, input NewDebtor) (Debtor, error) {
	return write(ctx, s, m, func(t writeTx) (Debtor, error) {
		d := store.Debtor{ID: ident.New(), Name: input.Name, Owner: input.Owner, Terms: input.Terms, DoNotChase: input.DoNotChase}
		if err := t.saveDebtor(ctx, &d); err != nil {
			return Debtor{}, err
		}
		return debtorOn(ctx, t.tx, m, d.ID, t.today)
	})
}

// DeleteDebtor deletes a debtor that has no receivables.
func (s *Service) DeleteDebtor(ctx context.Context, m store.Merchant, id ident.ID) (Debtor, error) {
	return write(ctx, s, m, func(t writeTx) (Debtor, error) {
		d, err := debtorOn(ctx, t.tx, m, id, t.today)
		if err != nil {
			return d, err
		}
		removed, err := store.DeleteDebtorIfUnused(ctx, t.tx, m.ID, id)
		if err != nil {
			return d, fmt.Errorf("delete debtor: %w", err)
		}
		if !removed {
			return d, errInUse.New(d.Name)
		}
		return d, nil
	})
}

// ChangeDebtor changes a debtor.
func (s *Service) ChangeDebtor(ctx context.Context, m store.Merchant, id ident.ID, change DebtorChange) (Debtor, error) {
	return write(ctx, s, m, func(t writeTx) (Debtor, error) {
		before, err := store.DebtorByID(ctx, t.tx, m.ID, id)
		if err != nil {
			return Debtor{}, db.OrElse(err, errNoDebtor.New())
		}
		d := before
		set(&d.Name, change.Name)
		set(&d.Owner, change.Owner)
		set(&d.Terms, change.Terms)
		set(&d.DoNotChase, change.DoNotChase)
		if err := t.saveDebtor(ctx, &d); err != nil {
			return Debtor{}, err
		}
		if d.Owner != before.Owner || d.DoNotChase != before.DoNotChase {
			if err := store.MarkDebtorChanged(ctx, t.tx, m.ID, id, t.today, t.revision); err != nil {
				return Debtor{}, fmt.Errorf("mark receivables changed: %w", err)
			}
		}
		return debtorOn(ctx, t.tx, m, id, t.today)
	})
}

func (t writeTx) saveDebtor(ctx context.Context, d *store.Debtor) error {
	if err := CheckDebtor(d); err != nil {
		return err
	}
	named, err := store.DebtorsNamed(ctx, t.tx, t.merchant, []string{store.MatchKey(d.Name)})
	if err != nil {
		return fmt.Errorf("find debtors by name: %w", err)
	}
	// Two existing debtors may share a MatchKey. Each can still be edited, unless it takes the other's spelling.
	keepsMatchKey := slices.ContainsFunc(named, func(other store.Debtor) bool { return other.ID == d.ID })
	if other, found := store.Closest(named, d.Name); found && other.ID != d.ID && (!keepsMatchKey || field.Key(other.Name) == field.Key(d.Name)) {
		return errNameTaken.New(other.Name).At("name").WithHint("ID %s", other.ID)
	}
	return store.SaveDebtors(ctx, t.tx, t.merchant, *d)
}

// findOrCreateDebtor returns the debtor with a name, who is added if there is none.
func (t writeTx) findOrCreateDebtor(ctx context.Context, name string) (store.Debtor, error) {
	if err := validateRequired("customer", &name, maxCustomerLength); err != nil {
		return store.Debtor{}, err
	}
	named, err := store.DebtorsNamed(ctx, t.tx, t.merchant, []string{store.MatchKey(name)})
	if err != nil {
		return store.Debtor{}, fmt.Errorf("find debtors by name: %w", err)
	}
	if d, found := store.Closest(named, name); found {
		return d, nil
	}
	added := store.Debtor{ID: ident.New(), Name: name}
	return added, store.SaveDebtors(ctx, t.tx, t.merchant, added)
}
