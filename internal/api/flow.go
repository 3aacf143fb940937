package api

import (
	"context"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

// limitedAs puts a route under a tighter limit too. An export needs no such mark, since its scope gives it away.
func limitedAs(tighter flow.Limit, op huma.Operation) huma.Operation {
	entrance := op.Metadata[gateKey].(*gate)
	entrance.tighter = append(entrance.tighter, tighter)
	return op
}

func tighterFor(needs access.Scopes) []flow.Limit {
	if slices.Contains(needs, access.Export) {
		return []flow.Limit{flow.Exports}
	}
	return nil
}

// pace counts a known caller's request. One that is forbidden does no heavy work, and so uses up nobody's exports.
func (s *server) pace(ctx context.Context, g *gate, c caller, forbidden bool) error {
	by := flow.Caller{Address: networkOf(ctx), Merchant: c.Merchant.ID, Actor: c.Actor.ID}
	switch {
	case c.Scopes.Has(access.Administer): // Who sets the limits must always be able to undo them.
		return nil
	case forbidden:
		return s.Flow.AdmitRequest(ctx, by)
	case g.personal:
		return s.Flow.AdmitLoginRequest(ctx, by)
	}
	return s.Flow.AdmitRequest(ctx, by, g.tighter...)
}

// turnAway counts a stranger's request that has failed, and returns what to answer.
func (s *server) turnAway(ctx context.Context, cause error) error {
	if err := s.Flow.AdmitRequest(ctx, flow.Caller{Address: networkOf(ctx)}); err != nil {
		return err
	}
	return cause
}

func isCallback(op huma.Operation) bool { return strings.HasPrefix(op.Path, prefix+"/callbacks/") }

// paceCallback counts only a callback with a wrong secret. A receipt that is refused may never come again.
func (s *server) paceCallback(ctx context.Context, err error) error {
	if cause := problem.From(err); cause != nil && cause.Kind == problem.NotFound {
		return s.turnAway(ctx, err)
	}
	return err
}

// paceStrangers counts the requests of a route that needs no key, before their bodies are read.
func (s *server) paceStrangers(g *gate) func(huma.Context, func(huma.Context)) {
	return func(request huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(request)
		if err := s.pace(r.Context(), g, caller{}, false); err != nil {
			s.writeError(w, r, err)
			return
		}
		next(request)
	}
}
