package rest

import (
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

const maxJSONBytes = 1 << 20

// Op describes a route: its entry in the OpenAPI description, who may call it, and how it is limited and audited.
// Its methods return a changed copy.
type Op struct {
	huma.Operation
	policy policy
	// limits are the rate limits that the route has in addition to the limits on every request.
	limits []flow.Limit
	// audit is empty if the mode follows from the method and the scopes.
	audit             AuditMode
	limitOnlyNotFound bool
	skipRuleCheck     bool
	logOnlyFailures   bool
}

// Operation describes a route whose pattern is such as "GET /customers/{id}". The ID is also the action that the audit
// log stores, so it never changes once released. The caller must have all of the scopes.
func Operation(pattern, id, summary string, status int, scopes ...access.Scope) Op {
	method, path, _ := strings.Cut(pattern, " ")
	op := Op{policy: policy{scopes: scopes}, Operation: huma.Operation{
		OperationID:   id,
		Method:        method,
		Path:          Prefix + path,
		Summary:       summary,
		Tags:          []string{strings.Split(path, "/")[1]},
		DefaultStatus: status,
		MaxBodyBytes:  maxJSONBytes,
	}}
	if slices.Contains(scopes, access.Export) {
		return op.WithRateLimit(flow.Exports)
	}
	return op
}

// WithDescription gives the route a longer description than its summary.
func (op Op) WithDescription(description string) Op {
	op.Description = description
	return op
}

// WithAudit replaces the default, which is to audit every change and every export.
func (op Op) WithAudit(mode AuditMode) Op {
	op.audit = mode
	return op
}

// WithRateLimit adds a rate limit. A route that needs the export scope has the limit on exports already.
func (op Op) WithRateLimit(limit flow.Limit) Op {
	op.limits = append(slices.Clone(op.limits), limit)
	return op
}

// WithAlternativeScopes also admits a caller who has all of these scopes instead. It is for a route that serves two
// services, whose handler must check the scopes of the service that it calls.
func (op Op) WithAlternativeScopes(scopes ...access.Scope) Op {
	op.policy.alternative = scopes
	return op
}

// ForOwnAccount marks a route about a user's own account. It refuses API keys, and stays open while the user's merchant
// is unapproved or suspended.
func (op Op) ForOwnAccount() Op {
	op.policy.ownAccount = true
	return op
}

// LimitOnlyNotFound makes a public route count against the rate limits only the requests that it answers with 404.
func (op Op) LimitOnlyNotFound() Op {
	op.limitOnlyNotFound = true
	return op
}

// LogOnlyFailures logs a request that succeeds at the debug level, as a GET is. It is for a route that is called once
// for each message of a campaign.
func (op Op) LogOnlyFailures() Op {
	op.logOnlyFailures = true
	return op
}

// SkipRuleCheck lets a masked caller send a rule that reads phone numbers, to a route that runs the rule on no customer.
func (op Op) SkipRuleCheck() Op {
	op.skipRuleCheck = true
	return op
}

// middleware is a step that runs before a request's input is parsed.
type middleware = func(request huma.Context, next func(huma.Context))

func (op *Op) prepend(first middleware) {
	op.Middlewares = append(huma.Middlewares{first}, op.Middlewares...)
}
