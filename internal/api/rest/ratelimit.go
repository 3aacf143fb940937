package rest

import (
	"context"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

// limit counts a request against its rate limits. A forbidden request does no heavy work, so it is not counted against
// the route's own limits, such as the merchant's exports.
func (rt *Router) limit(ctx context.Context, op *Op, c Caller, forbidden bool) error {
	by := flow.Caller{Address: ClientNetwork(ctx), Merchant: c.Merchant.ID, Actor: c.Actor.ID}
	switch {
	case c.Scopes.Has(access.Administer): // An administrator sets the limits, and must always be able to undo them.
		return nil
	case forbidden:
		return rt.deps.Flow.AdmitRequest(ctx, by)
	case op.policy.ownAccount:
		return rt.deps.Flow.AdmitLoginRequest(ctx, by)
	}
	return rt.deps.Flow.AdmitRequest(ctx, by, op.limits...)
}

// limitAnonymous counts the requests of a public route, before their bodies are read.
func (rt *Router) limitAnonymous(op *Op) middleware {
	return func(request huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(request)
		if err := rt.limit(r.Context(), op, Caller{}, false); err != nil {
			rt.WriteError(w, r, err)
			return
		}
		next(request)
	}
}

// limitFailure counts a failed request of an unknown caller against the client's network. It returns the rate limit's
// error if the limit is exceeded, and cause otherwise.
func (rt *Router) limitFailure(ctx context.Context, cause error) error {
	if err := rt.deps.Flow.AdmitRequest(ctx, flow.Caller{Address: ClientNetwork(ctx)}); err != nil {
		return err
	}
	return cause
}

// limitNotFound applies limitFailure to a not-found error, and returns any other error unchanged.
func (rt *Router) limitNotFound(ctx context.Context, err error) error {
	if cause := problem.From(err); cause != nil && cause.Kind == problem.NotFound {
		return rt.limitFailure(ctx, err)
	}
	return err
}
