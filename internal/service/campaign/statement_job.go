package campaign

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

const statementsAtOnce = 2

var errStatementBroke = problem.Define(problem.Internal, "internal",
	"something went wrong on the server; ask for the statement again", "服务器内部错误，请重新预检")

// nextStatement works out the statement that is due, if any. That is also the recovery: one whose lease has run out is
// due, and is begun again.
func (s *Service) nextStatement(ctx context.Context) (more bool, err error) {
	job, err := store.DueStatement(ctx, s.deps.DB, s.now())
	if err != nil {
		return false, db.OrElse(err, nil)
	}
	return true, trace.Follow(ctx, job.TraceID, "statement", func(ctx context.Context) error { return s.takeStatement(ctx, job) })
}

func (s *Service) takeStatement(ctx context.Context, job store.Statement) error {
	abandoned := job.Run
	job.Run, job.DueAt, job.Findings = ident.New(), s.now().Add(s.deps.LaunchLease()), noFindings(s.now())
	if taken, err := store.ChangeStatement(ctx, s.deps.DB, &job, abandoned); err != nil || !taken {
		return err
	}
	held := job
	err := s.underLease(ctx, func(ctx context.Context) error { return s.workOut(ctx, &job) }, func(ctx context.Context, until time.Time) bool {
		ours, err := store.ExtendStatement(ctx, s.deps.DB, held, until)
		return ours || err != nil
	})
	job.DueAt, job.Failure = time.Time{}, problem.From(err)
	switch {
	case ctx.Err() != nil: // This node is stopping, so the next need not wait for the lease.
		job.DueAt, job.Failure, err = s.now(), nil, nil
	case job.Failure != nil, errors.Is(err, errOvertaken):
		err = nil
	case err != nil:
		job.Failure = errStatementBroke.New()
	}
	final := context.WithoutCancel(ctx)
	_, unsaved := store.ChangeStatement(final, s.deps.DB, &job, job.Run)
	return errors.Join(err, unsaved,
		s.deps.Audiences.Release(final, job.Merchant, job.Run), s.deps.Audiences.Release(final, job.Merchant, abandoned))
}

func (s *Service) workOut(ctx context.Context, job *store.Statement) error {
	c, k, err := s.findWithContent(ctx, job.Merchant, job.Campaign)
	if err != nil {
		return err
	}
	if revisionOf(&c, k) != job.Content {
		return errNotAsSeen.New()
	}
	if err := s.deps.Batches.Sync(ctx, c.Merchant, termsOf(&c, k)); err != nil {
		return err
	}
	found := &job.Findings
	attributes, err := s.deps.Audiences.Attributes(ctx, c.Merchant, k.Audience)
	if err != nil {
		return err
	}
	if found.Warnings, err = s.deps.Batches.Warnings(ctx, k.Text.Wording, attributes); err != nil {
		return err
	}
	if included := k.Audience; len(included.Exclude) > 0 || included.Willing {
		included.Exclude, included.Willing = nil, false
		matched, err := s.deps.Audiences.Size(ctx, c.Merchant, included)
		if err != nil {
			return err
		}
		found.Matched = int64(matched)
	}
	return s.survey(ctx, &c, k, job.Run, found, func() error {
		job.DueAt = s.now().Add(s.deps.LaunchLease())
		if ours, err := store.ChangeStatement(ctx, s.deps.DB, job, job.Run); err != nil || !ours {
			return cmp.Or(err, errOvertaken)
		}
		return nil
	})
}
