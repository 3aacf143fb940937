package alerting

import (
	"context"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

// Operator is the recipient of what concerns no one merchant.
const Operator ident.Merchant = 0

// Alert is a current or past fault, as the API shows it.
type Alert struct {
	ID            ident.ID         `json:"id"`
	Kind          alert.Kind       `json:"kind"`
	Subject       string           `json:"subject" doc:"Tells the alerts of one kind apart, such as a channel's ID."`
	Severity      alert.Severity   `json:"severity" enum:"warning,critical"`
	State         store.AlertState `json:"state" enum:"open,silenced,resolved"`
	Text          string           `json:"text" doc:"What is wrong and what to do."`
	Times         int64            `json:"times" doc:"How often it was raised. One that comes back within an hour is the same alert."`
	RaisedAt      time.Time        `json:"raised_at"`
	ResolvedAt    time.Time        `json:"resolved_at,omitzero" required:"false"`
	SilencedUntil time.Time        `json:"silenced_until,omitzero" required:"false"`
}

func presentIn(language problem.Language) func(store.Alert) Alert {
	return func(a store.Alert) Alert {
		shown := Alert{
			ID: a.ID, Kind: a.Kind, Subject: a.Subject, Severity: a.Severity, State: store.Open, Times: a.Times,
			Text: (&problem.Problem{English: a.English, Chinese: a.Chinese}).Detail(language), RaisedAt: a.RaisedAt, ResolvedAt: a.ResolvedAt,
		}
		if !a.Open() {
			shown.State = store.Resolved
		} else if !a.SilencedUntil.IsZero() {
			shown.State = store.Silenced
			shown.SilencedUntil = a.SilencedUntil
		}
		return shown
	}
}

// Query asks for a page of alerts.
type Query struct {
	page.Request
	State store.AlertState `query:"state" enum:"open,silenced,resolved"`
	Kind  alert.Kind       `query:"kind" maxLength:"64"`
}

// List returns a recipient's alerts, newest first.
func (s *Service) List(ctx context.Context, merchant ident.Merchant, query Query, language problem.Language) (page.Of[Alert], error) {
	if query.Kind != "" {
		if err := checkKind(query.Kind); err != nil {
			return page.Of[Alert]{}, err
		}
	}
	found, err := page.Read(query.Request, ident.ID(math.MaxInt64), func(a store.Alert) ident.ID { return a.ID },
		func(before ident.ID, limit int) ([]store.Alert, error) {
			return store.AlertsBefore(ctx, s.deps.DB, merchant, store.AlertFilter{State: query.State, Kind: query.Kind}, s.now(), before, limit)
		})
	return page.Map(found, presentIn(language)), err
}

// AlertCounts counts the unresolved alerts.
type AlertCounts struct {
	Open     int64 `json:"open"`
	Critical int64 `json:"critical" doc:"Of those that are open."`
	Silenced int64 `json:"silenced"`
}

// Counts counts a recipient's unresolved alerts.
func (s *Service) Counts(ctx context.Context, merchant ident.Merchant) (counts AlertCounts, err error) {
	live, err := store.LiveAlertsOf(ctx, s.deps.DB, merchant, s.now())
	for _, a := range live {
		switch {
		case !a.Open():
		case !a.SilencedUntil.IsZero():
			counts.Silenced++
		case a.Severity == alert.Critical:
			counts.Open++
			counts.Critical++
		default:
			counts.Open++
		}
	}
	return counts, err
}
