package campaign

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// A preflight goes out of date as customers change.
const preflightTTL = time.Hour

var errNoPreflight = problem.Define(problem.NotFound, "statement_not_found",
	"the campaign has no statement from the last hour, or has changed since; ask for one", "活动没有一小时内的预检结果，或此后已被修改，请重新预检")

// Preflight says what launching a campaign would do.
type Preflight struct {
	State    string `json:"state" enum:"running,done,failed"`
	Revision string `json:"revision" doc:"The campaign's, which it speaks of."`
	store.Findings
	// Failure is why the preflight failed. The API translates it into the reader's language.
	Failure *problem.Problem `json:"-"`
}

func presentPreflight(stored store.Preflight) Preflight {
	shown := Preflight{State: "done", Revision: stored.Revision, Findings: stored.Findings, Failure: stored.Failure}
	if stored.Failure != nil {
		shown.State = "failed"
	} else if !stored.DueAt.IsZero() {
		shown.State = "running"
	}
	return shown
}

func emptyFindings(asOf time.Time) store.Findings {
	return store.Findings{
		LeftOut: []store.LeftOut{}, Defaults: []store.Defaulted{}, Warnings: []sms.Warning{}, Samples: []store.PreflightSample{}, AsOf: asOf,
	}
}

// StartPreflight requests a preflight, which a node then runs. If one is already running for the same revision, it returns that.
func (s *Service) StartPreflight(ctx context.Context, merchant ident.Merchant, id ident.ID) (Preflight, error) {
	c, content, err := s.findWithContent(ctx, merchant, id)
	if err != nil {
		return Preflight{}, err
	}
	e := edit{Campaign: c, now: s.now()}
	if err := e.requireState(editableStates...); err != nil {
		return Preflight{}, err
	}
	if e.expired() {
		return Preflight{}, errExpired.New()
	}
	if _, err := parseContent(content); err != nil {
		return Preflight{}, err
	}
	revision := revisionOf(&c, content)
	var p store.Preflight
	err = s.deps.DB.Write(ctx, func(tx *db.Tx) (err error) {
		if _, err := store.Lock(ctx, tx, merchant, id); err != nil {
			return db.OrElse(err, errNotFound.New())
		}
		p, err = store.GetPreflight(ctx, tx, &c, revision, e.now.Add(-preflightTTL))
		if err != nil && !errors.Is(err, db.ErrNoRows) {
			return err
		}
		if !p.DueAt.IsZero() { // It is still running.
			return nil
		}
		p = store.Preflight{
			Merchant: merchant, Campaign: id, Revision: revision, CreatedAt: e.now, Run: ident.New(), DueAt: e.now,
			Findings: emptyFindings(e.now), TraceID: trace.ID(ctx),
		}
		return store.SavePreflight(ctx, tx, &p)
	})
	s.preflightDue.Notify()
	return presentPreflight(p), err
}

// GetPreflight returns a campaign's latest preflight, unless the campaign, its wording or a rule has changed since.
func (s *Service) GetPreflight(ctx context.Context, merchant ident.Merchant, id ident.ID) (Preflight, error) {
	c, content, err := s.findWithContent(ctx, merchant, id)
	if err != nil {
		return Preflight{}, err
	}
	stored, err := store.GetPreflight(ctx, s.deps.DB, &c, revisionOf(&c, content), s.now().Add(-preflightTTL))
	return presentPreflight(stored), db.OrElse(err, errNoPreflight.New())
}

func (s *Service) deleteOldPreflights(ctx context.Context) (bool, error) {
	return false, store.DeletePreflightsBefore(ctx, s.deps.DB, s.now().Add(-preflightTTL))
}
