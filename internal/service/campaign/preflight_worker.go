package campaign

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

const preflightWorkers = 2

var errPreflightInternal = problem.Define(problem.Internal, "internal",
	"something went wrong on the server; ask for the statement again", "服务器内部错误，请重新预检")

// runNextPreflight runs the preflight that has been due the longest, and reports whether there was one. That also
// recovers from crashes, because a preflight whose lease has expired is due again, and starts over.
func (s *Service) runNextPreflight(ctx context.Context) (more bool, err error) {
	p, err := store.NextPreflight(ctx, s.deps.DB, s.now())
	if err != nil {
		return false, db.OrElse(err, nil)
	}
	return true, trace.Follow(ctx, p.TraceID, "statement", func(ctx context.Context) error { return s.runPreflight(ctx, &p) })
}

func (s *Service) runPreflight(ctx context.Context, p *store.Preflight) error {
	ttl := s.deps.LaunchLease()
	p.Findings = emptyFindings(s.now())
	held, err := store.AcquirePreflight(ctx, s.deps.DB, p, s.now(), ttl)
	if errors.Is(err, lease.ErrUnavailable) {
		return nil
	}
	if err != nil {
		return err
	}
	workErr := s.keepLease(ctx, held, ttl, func(ctx context.Context) error {
		return s.collectFindings(ctx, p, held.Token, func(ctx context.Context) error {
			p.DueAt = s.now().Add(ttl)
			return store.UpdatePreflight(ctx, s.deps.DB, held, p)
		})
	})

	var internalErr error
	p.DueAt = time.Time{}
	switch cause := problem.From(workErr); {
	case ctx.Err() != nil: // This node is stopping, so the next node need not wait for the lease to expire.
		p.DueAt = s.now()
	case errors.Is(workErr, problem.ErrBusy):
		p.DueAt = s.now()
	case cause != nil:
		p.Failure = cause
	case workErr != nil && !errors.Is(workErr, lease.ErrLost):
		p.Failure = errPreflightInternal.New()
		internalErr = workErr
	}
	cleanup := context.WithoutCancel(ctx)
	saveErr := store.UpdatePreflight(cleanup, s.deps.DB, held, p)
	if errors.Is(saveErr, lease.ErrLost) {
		saveErr = nil
	}
	return errors.Join(internalErr, saveErr,
		s.deps.Audiences.Release(cleanup, p.Merchant, held.Token), s.deps.Audiences.Release(cleanup, p.Merchant, held.Previous))
}

// collectFindings fills in p.Findings. It freezes the audience under the given ID, and calls save after each page of it.
func (s *Service) collectFindings(ctx context.Context, p *store.Preflight, audience ident.ID, save func(context.Context) error) error {
	c, content, err := s.findWithContent(ctx, p.Merchant, p.Campaign)
	if err != nil {
		return err
	}
	if revisionOf(&c, content) != p.Revision {
		return errRevisionChanged.New()
	}
	if err := s.deps.Batches.Sync(ctx, c.Merchant, sendOptionsOf(&c, content)); err != nil {
		return fmt.Errorf("sync provider approvals: %w", err)
	}
	attributes, err := s.deps.Audiences.Attributes(ctx, c.Merchant, content.Audience)
	if err != nil {
		return fmt.Errorf("list the audience's attributes: %w", err)
	}
	p.Findings.Warnings, err = s.deps.Batches.Warnings(ctx, content.Text.Wording, attributes)
	if err != nil {
		return fmt.Errorf("check the wording: %w", err)
	}
	if included := content.Audience; len(included.Exclude) > 0 || included.SkipRefusals {
		included.Exclude, included.SkipRefusals = nil, false
		matched, err := s.deps.Audiences.Size(ctx, c.Merchant, included)
		if err != nil {
			return fmt.Errorf("count the included segments: %w", err)
		}
		p.Findings.Matched = int64(matched)
	}
	return s.evaluateAudience(ctx, &c, content, audience, &p.Findings, func() error { return save(ctx) })
}
