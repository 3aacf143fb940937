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
	// maxOwnerSpellings keeps a query's list of owners short.
	maxOwnerSpellings = 2048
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

// search is a validated filter. SQL can only narrow the rows down by their owner texts, so matchesAssignee makes the
// final check.
type search struct {
	store.Selection
	merchant        ident.Merchant
	staff           *team.Team
	matchesAssignee func(assignee *store.Person) bool
	mask            phone.SearchMask
}

func (s *Service) newSearch(ctx context.Context, m store.Merchant, f Filter) (*search, error) {
	date, err := s.Date(m, f.AsOf)
	if err != nil {
		return nil, err
	}
	found := &search{merchant: m.ID, mask: phone.SearchMaskFor(ctx, f.Text), Selection: store.Selection{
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
	found.matchesAssignee = func(assignee *store.Person) bool {
		return (owner == nil || assignee == owner) && (!f.Unassigned || assignee == nil)
	}
	if owner != nil {
		spellings := spellingsOf(found.staff, func(p *store.Person) bool { return p == owner })
		// SQLite lowers only ASCII letters, so it would miss a spelling that has another capital.
		if len(spellings) <= maxOwnerSpellings && !slices.ContainsFunc(spellings, hasCaseBeyondASCII) {
			found.AnyOwner = append([]string{}, spellings...)
		}
	}
	if f.Unassigned {
		spellings := spellingsOf(found.staff, func(p *store.Person) bool { return p != nil })
		found.NoOwner = spellings[:min(len(spellings), maxOwnerSpellings)]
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

// read returns at least minRows receivables after a key, if there are that many.
func (s *search) read(ctx context.Context, q db.Querier, after store.ListKey, minRows int) (found []store.Listed, _ error) {
	for limit := minRows; len(found) < minRows; limit = max(limit, rowsPerRead) {
		rows, err := store.ListReceivables(ctx, q, s.merchant, s.Selection, after, limit)
		for _, row := range rows {
			after = row.Key()
			if s.matchesAssignee(s.staff.Find(row.Owner, row.Customer.Owner)) && s.mask.Allows(row.Number, row.Customer.Name) {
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
	return present(row.Receivable, row.Customer, row.PaidAsOf, s.staff, s.Date)
}

// List lists receivables: the open ones by due date, the settled ones latest first, and otherwise the newest first.
func (s *Service) List(ctx context.Context, m store.Merchant, f Filter, request page.Request) (page.Of[Receivable], error) {
	found, err := s.newSearch(ctx, m, f)
	if err != nil {
		return page.Of[Receivable]{}, err
	}
	listed, err := page.Read(request, store.ListKey{}, store.Listed.Key, func(after store.ListKey, limit int) ([]store.Listed, error) {
		return found.read(ctx, s.db, after, limit)
	})
	if err == nil && f.Owner == "" && !f.Unassigned && found.mask.HidesNothing() { // SQL cannot resolve assignees, so it cannot count by them.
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
