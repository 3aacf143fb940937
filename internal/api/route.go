package api

import (
	"context"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const (
	prefix      = "/api/v1"
	largestJSON = 1 << 20
)

// textID is an ID in a path or a query, where the framework would read an ident.ID as a decimal number.
type textID string

func (t textID) id() ident.ID {
	if t == "" {
		return 0
	}
	return ident.Parse(string(t))
}

// byID is the input of a route that names one resource and takes nothing else.
type byID struct {
	ID textID `path:"id"`
}

// withBody is the input of a route that takes only a JSON body, and the output of most.
type withBody[T any] struct{ Body T }

// operation describes a route. Its pattern is such as "GET /customers/{id}". The ID is also the action that the audit
// log stores, so it never changes once released. The caller must have every one of needs.
func operation(pattern, id, summary string, status int, needs ...access.Scope) huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	return huma.Operation{
		OperationID:   id,
		Method:        method,
		Path:          prefix + path,
		Summary:       summary,
		Tags:          []string{strings.Split(path, "/")[1]},
		DefaultStatus: status,
		MaxBodyBytes:  largestJSON,
		Metadata:      map[string]any{gateKey: &gate{needs: needs, tighter: tighterFor(needs)}},
	}
}

// describedAs gives a route a longer description than its summary.
func describedAs(op huma.Operation, description string) huma.Operation {
	op.Description = description
	return op
}

// route registers a route that needs a key or a login, and answers with a JSON body. Like the three below it is compiled
// anew for every route, so they leave all that they can to methods.
func route[In, Body any](s *server, op huma.Operation, serve func(context.Context, caller, *In) (Body, error)) {
	s.describeAnswer(&op, reflect.TypeFor[Body]())
	rawRoute(s, op, func(ctx context.Context, c caller, in *In) (*withBody[any], error) {
		body, err := serve(ctx, c, in)
		return &withBody[any]{body}, err
	})
}

// rawRoute is route for one that sets its own status or headers, or streams.
func rawRoute[In, Out any](s *server, op huma.Operation, serve func(context.Context, caller, *In) (*Out, error)) {
	s.protect(&op)
	register(s, &op, func(ctx context.Context, in *In) (out *Out, err error) {
		c := ctx.Value(callerKey{}).(caller)
		err = s.audited(ctx, c, &op, in, func() (any, error) {
			out, err = serve(ctx, c, in)
			return out, err
		})
		return out, err
	})
}

// publicRoute registers a route that needs no key.
func publicRoute[In, Out any](s *server, op huma.Operation, serve func(context.Context, *In) (*Out, error)) {
	if entrance := op.Metadata[gateKey].(*gate); entrance.audit != auditByService {
		entrance.audit = auditNever
	}
	if isCallback(op) {
		register(s, &op, func(ctx context.Context, in *In) (*Out, error) {
			out, err := serve(ctx, in)
			return out, s.paceCallback(ctx, err)
		})
		return
	}
	runFirst(&op, s.paceStrangers(op.Metadata[gateKey].(*gate)))
	register(s, &op, serve)
}

func register[In, Out any](s *server, op *huma.Operation, serve func(context.Context, *In) (*Out, error)) {
	s.sendHome(op)
	huma.Register(s.huma, *op, func(ctx context.Context, in *In) (*Out, error) {
		if err := s.screenGuesses(ctx, op, in); err != nil {
			return nil, s.explain(ctx, err)
		}
		out, err := serve(ctx, in)
		if err != nil {
			return nil, s.explain(ctx, err)
		}
		return out, nil
	})
}

func (s *server) protect(op *huma.Operation) {
	entrance := op.Metadata[gateKey].(*gate)
	op.Security = entrance.security()
	runFirst(op, s.guard(entrance))
}

func (s *server) sendHome(op *huma.Operation) {
	if s.Elsewhere != nil {
		runFirst(op, s.forward(s.home))
	}
}

func runFirst(op *huma.Operation, middleware func(huma.Context, func(huma.Context))) {
	op.Middlewares = append(huma.Middlewares{middleware}, op.Middlewares...)
}
