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

// A statement goes out of date as customers change.
const statementLifetime = time.Hour

var errNoStatement = problem.Define(problem.NotFound, "statement_not_found",
	"the campaign has no statement from the last hour, or has changed since; ask for one", "活动没有一小时内的预检结果，或此后已被修改，请重新预检")

// Statement says what launching a campaign would do.
type Statement struct {
	State    string `json:"state" enum:"running,done,failed"`
	Revision string `json:"revision" doc:"The campaign's, which it speaks of."`
	store.Findings
	// Failure is why it failed. The API words it in the reader's language.
	Failure *problem.Problem `json:"-"`
}

func presentStatement(stored store.Statement) Statement {
	shown := Statement{State: "done", Revision: stored.Content, Findings: stored.Findings, Failure: stored.Failure}
	if stored.Failure != nil {
		shown.State = "failed"
	} else if !stored.DueAt.IsZero() {
		shown.State = "running"
	}
	return shown
}

func noFindings(asOf time.Time) store.Findings {
	return store.Findings{
		LeftOut: []store.LeftOut{}, Defaults: []store.Defaulted{}, Warnings: []sms.Warning{}, Samples: []store.StatementSample{}, AsOf: asOf,
	}
}

// StartStatement has a node work out a statement, unless one of the same content is being worked out.
func (s *Service) StartStatement(ctx context.Context, merchant ident.Merchant, id ident.ID) (Statement, error) {
	c, k, err := s.findWithContent(ctx, merchant, id)
	if err != nil {
		return Statement{}, err
	}
	asked := edit{Campaign: c, now: s.now()}
	if err := asked.require(unlaunched...); err != nil {
		return Statement{}, err
	}
	if asked.expired() {
		return Statement{}, errExpired.New()
	}
	if _, err := parse(k); err != nil {
		return Statement{}, err
	}
	var job store.Statement
	err = s.deps.DB.Write(ctx, func(tx *db.Tx) (err error) {
		if _, err := store.Lock(ctx, tx, merchant, id); err != nil {
			return db.OrElse(err, errNotFound.New())
		}
		job, err = store.GetStatement(ctx, tx, &c, revisionOf(&c, k), asked.now.Add(-statementLifetime))
		if err != nil && !errors.Is(err, db.ErrNoRows) || !job.DueAt.IsZero() {
			return err
		}
		job = store.Statement{
			Merchant: merchant, Campaign: id, Content: revisionOf(&c, k), CreatedAt: asked.now, Run: ident.New(), DueAt: asked.now,
			Findings: noFindings(asked.now), TraceID: trace.ID(ctx),
		}
		return store.PutStatement(ctx, tx, &job)
	})
	s.asked.Notify()
	return presentStatement(job), err
}

// Statement returns a campaign's latest statement, unless the campaign, its wording or a rule has changed since.
func (s *Service) Statement(ctx context.Context, merchant ident.Merchant, id ident.ID) (Statement, error) {
	c, k, err := s.findWithContent(ctx, merchant, id)
	if err != nil {
		return Statement{}, err
	}
	stored, err := store.GetStatement(ctx, s.deps.DB, &c, revisionOf(&c, k), s.now().Add(-statementLifetime))
	return presentStatement(stored), db.OrElse(err, errNoStatement.New())
}

func (s *Service) forgetOldStatements(ctx context.Context) (bool, error) {
	return false, store.DeleteStatements(ctx, s.deps.DB, s.now().Add(-statementLifetime))
}
