package books

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

const (
	rowsPerRead = 1000
	// mostSpellings keeps a query's list of owners short.
	mostSpellings = 2048
)

// Filter picks receivables as they stood on a date.
type Filter struct {
	AsOf       string `query:"as_of" doc:"A date, at whose end things are shown as they stood. Today in the merchant's zone unless given."`
	State      string `query:"state" enum:"open,settled,not_invoiced"`
	Overdue    bool   `query:"overdue" doc:"Only the overdue."`
	Disputed   bool   `query:"disputed" doc:"Only the disputed."`
	DebtorID   string `query:"debtor_id"`
	Owner      string `query:"owner" maxLength:"100" doc:"Only those that the person with this code or name answers for."`
	Unassigned bool   `query:"unassigned" doc:"Only those with no known owner."`
	Book       string `query:"book" maxLength:"100"`
	Number     string `query:"number" maxLength:"100" doc:"A whole number, with all of its instalments."`
	Text       string `query:"q" maxLength:"200" doc:"A part of the number or of the customer's name."`
}

// search is a filter that is ready to run. The database narrows it down by owner, and passes has the last word.
type search struct {
	store.Selection
	merchant ident.Merchant
	staff    *team.Team
	passes   func(assignee *store.Person) bool
	sight    phone.SearchMask
}

func (s *Service) prepare(ctx context.Context, m store.Merchant, f Filter) (*search, error) {
	date, err := s.Date(m, f.AsOf)
	if err != nil {
		return nil, err
	}
	found := &search{merchant: m.ID, sight: phone.SearchMaskFor(ctx, f.Text), Selection: store.Selection{
		Date: date, State: f.State, Overdue: f.Overdue, Disputed: f.Disputed,
		Book: strings.TrimSpace(f.Book), Number: strings.TrimSpace(f.Number), Text: strings.TrimSpace(f.Text),
	}}
	if f.DebtorID != "" {
		found.Debtor = ident.Parse(f.DebtorID)
		if _, err := store.DebtorByID(ctx, s.db, m.ID, found.Debtor); err != nil {
			return nil, problem.In("debtor_id", db.OrElse(err, errNoDebtor.New()))
		}
	}
	if found.staff, err = team.Load(ctx, s.db, m.ID); err != nil {
		return nil, err
	}
	owner := found.staff.Named(f.Owner)
	if f.Owner != "" && owner == nil {
		return nil, problem.In("owner", errNoPerson.New())
	}
	found.passes = func(assignee *store.Person) bool {
		return (owner == nil || assignee == owner) && (!f.Unassigned || assignee == nil)
	}
	if owner != nil {
		spellings := spellingsOf(found.staff, func(p *store.Person) bool { return p == owner })
		// SQLite lowers only ASCII letters, so it would miss a spelling that has another capital.
		if len(spellings) <= mostSpellings && !slices.ContainsFunc(spellings, hasCaseBeyondASCII) {
			found.AnyOwner = append([]string{}, spellings...)
		}
	}
	if f.Unassigned {
		spellings := spellingsOf(found.staff, func(p *store.Person) bool { return p != nil })
		found.NoOwner = spellings[:min(len(spellings), mostSpellings)]
	}
	return found, nil
}

// spellingsOf returns, in lower case, the codes and names that lead to some of the staff.
func spellingsOf(staff *team.Team, wanted func(*store.Person) bool) (spellings []string) {
	for _, person := range staff.Staff() {
		for _, spelling := range []string{person.Code, person.Name} {
			if wanted(staff.Find(spelling)) {
				spellings = append(spellings, field.Key(spelling))
			}
		}
	}
	return spellings
}

func hasCaseBeyondASCII(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.ToUpper(r) != r })
}

// read returns at least some number of receivables after a place, if there are that many.
func (s *search) read(ctx context.Context, q db.Querier, after store.ListKey, least int) (found []store.Listed, _ error) {
	for limit := least; len(found) < least; limit = max(limit, rowsPerRead) {
		rows, err := store.ListReceivables(ctx, q, s.merchant, s.Selection, after, limit)
		for _, row := range rows {
			if after = row.Key(); s.passes(s.staff.Find(row.Owner, row.Customer.Owner)) && s.sight.Allows(row.Number, row.Customer.Name) {
				found = append(found, row)
			}
		}
		if err != nil || len(rows) < limit {
			return found, err
		}
	}
	return found, nil
}

func (s *search) present(row store.Listed) Receivable {
	return present(row.Receivable, row.Customer, row.PaidThen, s.staff, s.Date)
}

// List lists receivables: the open ones by due date, the settled ones latest first, and otherwise the newest first.
func (s *Service) List(ctx context.Context, m store.Merchant, f Filter, request page.Request) (page.Of[Receivable], error) {
	found, err := s.prepare(ctx, m, f)
	if err != nil {
		return page.Of[Receivable]{}, err
	}
	listed, err := page.Read(request, store.ListKey{}, store.Listed.Key, func(after store.ListKey, limit int) ([]store.Listed, error) {
		return found.read(ctx, s.db, after, limit)
	})
	if err == nil && f.Owner == "" && !f.Unassigned && found.sight.HidesNothing() { // The database alone cannot tell who answers for one.
		err = listed.Count(func() (int, error) { return store.CountReceivables(ctx, s.db, m.ID, found.Selection) })
	}
	return page.Map(listed, found.present), err
}

// Book is a set of receivables that is brought up to date as one.
type Book struct {
	Name string `json:"name"`
	AsOf string `json:"as_of" doc:"The date that it was last brought up to."`
}

// Books lists a merchant's books by name.
func (s *Service) Books(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Book], error) {
	listed, err := page.Read(request, "", func(b store.BookDate) string { return b.Name }, func(after string, limit int) ([]store.BookDate, error) {
		return store.ListBooks(ctx, s.db, merchant, after, limit)
	})
	return page.Map(listed, func(b store.BookDate) Book { return Book{Name: b.Name, AsOf: b.AsOf.String()} }), err
}
