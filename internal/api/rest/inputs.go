package rest

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
)

// TextID is an ID in a path or a query, where huma would read an ident.ID as a decimal number.
type TextID string

// Parse returns the ID, or 0 if none was given.
func (t TextID) Parse() ident.ID {
	if t == "" {
		return 0
	}
	return ident.Parse(string(t))
}

// ByID is the input of a route that names one resource and takes nothing else.
type ByID struct {
	ID TextID `path:"id"`
}

// ByIDWithBody is the input of a route that changes one resource.
type ByIDWithBody[T any] struct {
	ID   TextID `path:"id"`
	Body T
}

// ByIDWithPage is the input of a route that lists what belongs to one resource.
type ByIDWithPage struct {
	ID TextID `path:"id"`
	page.Request
}

// WithBody is an input or an output that has only a JSON body.
type WithBody[T any] struct{ Body T }

// OnID makes a handler of a service's method that takes the caller's merchant and the ID in the path.
func OnID[Out any](call func(context.Context, ident.Merchant, ident.ID) (Out, error)) Handler[ByID, Out] {
	return func(ctx context.Context, c Caller, in *ByID) (Out, error) {
		return call(ctx, c.Merchant.ID, in.ID.Parse())
	}
}

// OnIDWithBody is OnID for a method that also takes the request's body.
func OnIDWithBody[Body, Out any](call func(context.Context, ident.Merchant, ident.ID, Body) (Out, error)) Handler[ByIDWithBody[Body], Out] {
	return func(ctx context.Context, c Caller, in *ByIDWithBody[Body]) (Out, error) {
		return call(ctx, c.Merchant.ID, in.ID.Parse(), in.Body)
	}
}

// OnIDWithPage is OnID for a method that also takes a page request.
func OnIDWithPage[Out any](call func(context.Context, ident.Merchant, ident.ID, page.Request) (Out, error)) Handler[ByIDWithPage, Out] {
	return func(ctx context.Context, c Caller, in *ByIDWithPage) (Out, error) {
		return call(ctx, c.Merchant.ID, in.ID.Parse(), in.Request)
	}
}

// OnPage makes a handler of a service's method that takes the caller's merchant and a page request.
func OnPage[Out any](call func(context.Context, ident.Merchant, page.Request) (Out, error)) Handler[page.Request, Out] {
	return func(ctx context.Context, c Caller, in *page.Request) (Out, error) {
		return call(ctx, c.Merchant.ID, *in)
	}
}
