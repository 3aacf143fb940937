package chase

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"unique"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/risk"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

// A digest's types.
const (
	reminder   = "digest"
	escalation = "escalation"
	staleData  = "stale"
)

const (
	// maxItemsPerDigest bounds a transaction and a webhook's body. One person's further items make another digest.
	maxItemsPerDigest = 5000
	// A debtor's usual lateness needs at least minHistory receivables that were settled in the last historyDays.
	minHistory, historyDays = 3, 730
)

// item is a receivable to list in a digest. A scan may hold a million, so it has no strings of its own.
type item struct {
	id, debtor   ident.ID
	currency     unique.Handle[string]
	open         money.Amount
	due, asOf    date.Day
	firstOverdue bool
}

// draft is a digest that is not yet stored. Its items are in order of ID.
type draft struct {
	person *store.Person
	kind   string
	asOf   date.Day
	items  []item
}

// escalationStep moves one receivable a rung up the escalation ladder.
type escalationStep struct {
	receivable ident.ID
	from, to   store.Chase
}

// plan is what a policy calls for on a date. Making one changes nothing.
type plan struct {
	*merchantState
	day       date.Day
	grader    risk.Grader
	histories map[ident.ID]store.History
	drafts    []draft
	steps     []escalationStep
}

type draftKey struct {
	person *store.Person
	kind   string
}

func (d *merchantState) plan(ctx context.Context, day date.Day, afterRevision int64) (p *plan, err error) {
	p = &plan{merchantState: d, day: day}
	if p.grader, err = d.policy.Risk.Parse(); err != nil {
		return nil, err
	}
	bookDates, err := store.BookDates(ctx, d.db, d.ID)
	if err != nil {
		return nil, fmt.Errorf("read book dates: %w", err)
	}
	lists, fallback := map[draftKey][]item{}, d.defaultPerson()
	err = store.EachDue(ctx, d.db, d.ID, day, d.policy.dueBefore(day), afterRevision, func(due *store.Due) {
		if due.PromisedOn >= day || due.Disputed && d.policy.SkipDisputed {
			return
		}
		owner := cmp.Or(d.staff.Find(due.Owner, due.DebtorOwner), fallback)
		listed := item{
			id: due.ID, debtor: due.Debtor, currency: unique.Make(due.Currency), open: due.Open, due: due.DueOn, asOf: bookDates[due.Book],
			firstOverdue: due.SinceOn == date.Always && due.DueOn < day,
		}
		lists[draftKey{owner, reminder}] = append(lists[draftKey{owner, reminder}], listed)
		if listed.asOf >= d.policy.staleBefore(day) { // Stale data never escalates, since the item may have been paid.
			for _, above := range p.escalate(due, owner) {
				lists[draftKey{above, escalation}] = append(lists[draftKey{above, escalation}], listed)
			}
		}
	})
	if err != nil {
		return nil, fmt.Errorf("read due receivables: %w", err)
	}
	if len(lists) > 0 {
		p.addDrafts(lists)
		p.histories, err = store.Histories(ctx, d.db, d.ID, day-historyDays, day)
		if err != nil {
			return nil, fmt.Errorf("read payment histories: %w", err)
		}
	}
	return p, p.warnOfStaleData(ctx)
}

// escalate plans to move a receivable one rung up if nobody has acted on it for long enough, and returns the people to
// notify. A payment since the last step restarts the ladder.
func (p *plan) escalate(due *store.Due, owner *store.Person) []*store.Person {
	rung, since := due.Rung, max(due.SinceOn, due.PromisedOn, due.DueOn)
	if due.LastPaidOn >= due.SinceOn && due.LastPaidOn <= p.day {
		rung, since = 0, max(since, due.LastPaidOn)
	}
	if p.day >= p.today { // A manual scan of a past date must not bring today's escalation forward.
		since = max(since, due.RecordedOn)
	}
	if due.SinceOn == date.Always || rung >= int64(len(p.policy.Ladder)) || p.day < since.Plus(p.policy.Ladder[rung].AfterDays) {
		return nil
	}
	p.steps = append(p.steps, escalationStep{due.ID, due.Chase, store.Chase{Rung: rung + 1, SinceOn: p.day, RecordedOn: p.today}})
	above := []*store.Person{cmp.Or(p.staff.Find(owner.SupervisorCode), p.defaultPerson())}
	if to := p.policy.Ladder[rung].To; to != supervisor {
		above = p.inRole(to)
	}
	return slices.DeleteFunc(above, func(person *store.Person) bool { return person == owner })
}

// addDrafts splits each person's list into drafts of at most maxItemsPerDigest, in a fixed order.
func (p *plan) addDrafts(lists map[draftKey][]item) {
	for _, to := range slices.SortedFunc(maps.Keys(lists), func(a, b draftKey) int {
		return cmp.Or(cmp.Compare(a.person.ID, b.person.ID), cmp.Compare(a.kind, b.kind))
	}) {
		slices.SortFunc(lists[to], func(a, b item) int { return cmp.Compare(a.id, b.id) })
		for items := range slices.Chunk(lists[to], maxItemsPerDigest) {
			oldest := slices.MinFunc(items, func(a, b item) int { return cmp.Compare(a.asOf, b.asOf) })
			p.drafts = append(p.drafts, draft{person: to.person, kind: to.kind, asOf: oldest.asOf, items: items})
		}
	}
}

func (p *plan) warnOfStaleData(ctx context.Context) error {
	asOf, err := store.OldestOpenBook(ctx, p.db, p.ID, p.policy.staleBefore(p.day))
	if err != nil {
		return fmt.Errorf("find stale books: %w", err)
	}
	if asOf == date.Never {
		return nil
	}
	for _, person := range p.inRole(team.Finance) {
		p.drafts = append(p.drafts, draft{person: person, kind: staleData, asOf: asOf})
	}
	return nil
}

// digestOf returns the digest of a draft, which is not stored yet.
func (p *plan) digestOf(d draft) store.Digest {
	return store.Digest{
		Merchant: p.ID, Person: d.person.ID, Date: p.day, AsOf: d.asOf, Type: d.kind, Revision: p.revision,
		State: store.Queued, Totals: []store.DigestTotal{},
	}
}

func (p *plan) grade(items []item) []store.DigestItem {
	graded, facts := make([]store.DigestItem, len(items)), make([]risk.Facts, len(items))
	for i, it := range items {
		history := p.histories[it.debtor]
		graded[i] = store.DigestItem{Receivable: it.id, Open: it.open}
		facts[i] = risk.Facts{
			Currency: it.currency.Value(), DaysOverdue: float64(p.day - it.due), Amount: it.open.Units(),
			UsualDaysLate: risk.Unknown, LateShare: risk.Unknown, SettledCount: float64(history.Settled),
		}
		if settled := float64(history.Settled); settled >= minHistory {
			facts[i].UsualDaysLate = math.Round(float64(history.DaysLate) / settled)
			facts[i].LateShare = float64(history.Late) / settled
			graded[i].UsualLate = new(int64(facts[i].UsualDaysLate))
		}
	}
	for i, grade := range p.grader.Grade(facts) {
		graded[i].Risk = grade
	}
	return graded
}
