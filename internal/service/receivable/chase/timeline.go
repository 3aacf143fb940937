package chase

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// These limits keep a promise from silencing a debt for good, and a link's holder from filling the database.
const maxPromiseDays, maxActions = 90, 500

var (
	errNoReceivable   = problem.Define(problem.NotFound, "receivable_not_found", "there is no such receivable", "应收账款不存在")
	errPromise        = problem.Define(problem.Invalid, "invalid_promise", "a promise needs a date from today to %s", "承诺付款日期须在今天至 %s 之间")
	errNoPromise      = problem.Define(problem.Invalid, "invalid_promise", "only a promise has a date", "只有承诺付款才需要日期")
	errNoNote         = problem.Define(problem.Invalid, "note_required", "write the note", "请填写备注")
	errTooManyActions = problem.Define(problem.Conflict, "too_many_actions", "a receivable keeps at most %d actions", "每笔应收最多保留 %d 条跟进记录")
)

// NewAction is what somebody did about a receivable. Any action restarts its escalation ladder.
type NewAction struct {
	Action string `json:"action" enum:"acknowledge,note,promise"`
	Note   string `json:"note,omitempty" maxLength:"1000"`
	Date   string `json:"date,omitempty" maxLength:"10" doc:"Of a promise to pay. The item is in no digest until that day is over."`
}

// TimelineEntry is one thing that happened to a receivable.
type TimelineEntry struct {
	Date         string   `json:"date,omitempty" format:"date" doc:"Absent for a payment that was imported with none."`
	Type         string   `json:"type" enum:"invoiced,due,digest,escalation,acknowledge,note,promise,payment,settled"`
	Person       string   `json:"person,omitempty" doc:"Who was told, or who acted."`
	Note         string   `json:"note,omitempty"`
	PromisedDate string   `json:"promised_date,omitempty" format:"date"`
	Amount       string   `json:"amount,omitempty"`
	DigestID     ident.ID `json:"digest_id,omitempty"`
	DigestState  string   `json:"digest_state,omitempty" enum:"queued,sending,sent,waiting,withdrawn,superseded"`
}

// Timeline is all that happened to a receivable, newest first.
type Timeline struct {
	Items    []TimelineEntry `json:"items" nullable:"false"`
	Currency string          `json:"currency"`
}

func entryOf(a store.Action) TimelineEntry {
	return TimelineEntry{Date: a.MadeOn.String(), Type: a.Action, Person: a.Actor, Note: a.Note, PromisedDate: a.PromisedOn.String()}
}

func (n NewAction) check(actor string, today date.Day) (store.Action, error) {
	promised, err := date.ParseOr(n.Date, date.Always)
	action := store.Action{Action: n.Action, Actor: actor, Note: strings.TrimSpace(n.Note), PromisedOn: promised, MadeOn: today}
	switch isPromise := n.Action == "promise"; {
	case err != nil:
		return action, problem.In("date", err)
	case isPromise && (promised < today || promised > today+maxPromiseDays):
		return action, errPromise.New(today + maxPromiseDays).At("date")
	case !isPromise && n.Date != "":
		return action, errNoPromise.New().At("date")
	case n.Action == "note" && action.Note == "":
		return action, errNoNote.New().At("note")
	}
	return action, nil
}

// Act records what somebody did about a receivable.
func (s *Service) Act(ctx context.Context, merchant store.Merchant, receivable ident.ID, actor string, in NewAction) (TimelineEntry, error) {
	action, err := in.check(actor, merchant.Today(s.deps.Clock()))
	if err != nil {
		return TimelineEntry{}, err
	}
	return entryOf(action), s.deps.DB.Write(ctx, func(tx *db.Tx) error {
		if _, err := store.GetReceivable(ctx, tx, merchant.ID, receivable); err != nil {
			return db.OrElse(err, errNoReceivable.New())
		}
		earlier, err := store.Actions(ctx, tx, merchant.ID, receivable)
		if err != nil {
			return fmt.Errorf("list actions: %w", err)
		}
		if len(earlier) >= maxActions {
			return errTooManyActions.New(maxActions)
		}
		return store.AddAction(ctx, tx, merchant.ID, receivable, action)
	})
}

// Timeline returns all that happened to a receivable.
func (s *Service) Timeline(ctx context.Context, merchant store.Merchant, id ident.ID) (Timeline, error) {
	state, err := s.loadStateFor(ctx, merchant)
	if err != nil {
		return Timeline{}, err
	}
	r, err := store.GetReceivable(ctx, state.db, merchant.ID, id)
	if err != nil {
		return Timeline{}, db.OrElse(err, errNoReceivable.New())
	}
	digests, err := store.DigestsWith(ctx, state.db, merchant.ID, id)
	if err != nil {
		return Timeline{}, fmt.Errorf("list digests: %w", err)
	}
	actions, err := store.Actions(ctx, state.db, merchant.ID, id)
	if err != nil {
		return Timeline{}, fmt.Errorf("list actions: %w", err)
	}
	payments, err := store.Payments(ctx, state.db, merchant.ID, id)
	if err != nil {
		return Timeline{}, fmt.Errorf("list payments: %w", err)
	}

	entries := []TimelineEntry{{Date: r.DueOn.String(), Type: "due"}}
	if r.InvoicedOn != date.Always {
		entries = slices.Insert(entries, 0, TimelineEntry{Date: r.InvoicedOn.String(), Type: "invoiced", Amount: r.Amount.In(r.Currency)})
	}
	for _, d := range digests {
		to := state.addressee(d.Person)
		entries = append(entries, TimelineEntry{Date: d.Date.String(), Type: d.Type, Person: cmp.Or(to.Name, to.Code), DigestID: d.ID, DigestState: d.State})
	}
	for _, action := range actions {
		entries = append(entries, entryOf(action))
	}
	for _, p := range payments[id] {
		entries = append(entries, TimelineEntry{Date: p.PaidOn.String(), Type: "payment", Amount: p.Amount.In(r.Currency)})
	}
	if r.SettledOn != date.Never {
		entries = append(entries, TimelineEntry{Date: r.SettledOn.String(), Type: "settled"})
	}
	slices.SortStableFunc(entries, func(a, b TimelineEntry) int { return cmp.Compare(a.Date, b.Date) })
	slices.Reverse(entries)
	return Timeline{Items: entries, Currency: r.Currency}, nil
}
