package rest

import (
	"cmp"
	"context"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
)

// The generic functions in this file are compiled once for every route, so they leave as much as they can to methods.

// Handler answers an authenticated request.
type Handler[In, Out any] = func(ctx context.Context, c Caller, in *In) (Out, error)

// Route registers a route that needs an API key or a login, and answers with a JSON body.
func Route[In, Body any](rt *Router, op Op, handle Handler[In, Body]) {
	rt.describeResponse(&op, reflect.TypeFor[Body]())
	RawRoute(rt, op, func(ctx context.Context, c Caller, in *In) (*WithBody[any], error) {
		body, err := handle(ctx, c, in)
		return &WithBody[any]{body}, err
	})
}

// RawRoute is Route for a handler that sets its own status or headers, or streams.
func RawRoute[In, Out any](rt *Router, op Op, handle Handler[In, *Out]) {
	rt.prepareAuthenticated(&op)
	register(rt, &op, func(ctx context.Context, in *In) (out *Out, err error) {
		c := callerOf(ctx)
		err = rt.withAudit(ctx, c, &op, in, func() (any, error) {
			out, err = handle(ctx, c, in)
			return out, err
		})
		return out, err
	})
}

// PublicRoute registers a route that needs neither an API key nor a login.
func PublicRoute[In, Out any](rt *Router, op Op, handle func(context.Context, *In) (*Out, error)) {
	rt.preparePublic(&op)
	register(rt, &op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if op.limitOnlyNotFound {
			err = rt.limitNotFound(ctx, err)
		}
		return out, err
	})
}

func register[In, Out any](rt *Router, op *Op, handle func(context.Context, *In) (*Out, error)) {
	rt.prepareAny(op)
	huma.Register(rt.huma, op.Operation, func(ctx context.Context, in *In) (*Out, error) {
		if err := rt.checkEnumeration(ctx, op, in); err != nil {
			return nil, rt.toProblem(ctx, err)
		}
		out, err := handle(ctx, in)
		if err != nil {
			return nil, rt.toProblem(ctx, err)
		}
		return out, nil
	})
}

func (rt *Router) describeResponse(op *Op, body reflect.Type) {
	if !rt.deps.DescribeResponses {
		return
	}
	schema := rt.OpenAPI().Components.Schemas.Schema(body, true, "")
	response := &huma.Response{Content: map[string]*huma.MediaType{jsonType: {Schema: schema}}}
	op.Responses = map[string]*huma.Response{strconv.Itoa(op.DefaultStatus): response}
}

func (rt *Router) prepareAuthenticated(op *Op) {
	op.audit = cmp.Or(op.audit, defaultAuditMode(op))
	op.Security = op.policy.security()
	op.prepend(rt.requireCaller(op))
}

func (rt *Router) preparePublic(op *Op) {
	op.audit = cmp.Or(op.audit, AuditNever)
	if !op.limitOnlyNotFound {
		op.prepend(rt.limitAnonymous(op))
	}
}

func (rt *Router) prepareAny(op *Op) {
	op.Metadata = map[string]any{auditModeKey: op.audit}
	rt.quiet[op.Method+" "+op.Path] = op.logOnlyFailures
	if rt.deps.Remote != nil && rt.locate != nil {
		op.prepend(rt.forward)
	}
}
