package receivableapi

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

// OnDate is the part of a route's input that picks a business date.
type OnDate struct {
	AsOf string `query:"as_of" doc:"A date, at whose end things are shown as they stood. Today in the merchant's zone unless given."`
}

type oneOnDate struct {
	ID rest.TextID `path:"id"`
	OnDate
}

// creditor is the caller's merchant, as the receivable service knows one.
func creditor(c rest.Caller) receivable.Merchant {
	m := c.Merchant
	return receivable.Merchant{ID: m.ID, Name: m.Name, Timezone: m.Timezone, Region: m.Region, Currency: m.Currency, FileEncoding: m.Encoding()}
}

func addToBooks[Body, Out any](serve func(context.Context, receivable.Merchant, Body) (Out, error)) func(context.Context, rest.Caller, *rest.WithBody[Body]) (Out, error) {
	return func(ctx context.Context, c rest.Caller, in *rest.WithBody[Body]) (Out, error) {
		return serve(ctx, creditor(c), in.Body)
	}
}

func changeInBooks[Body, Out any](serve func(context.Context, receivable.Merchant, ident.ID, Body) (Out, error)) func(context.Context, rest.Caller, *rest.ByIDWithBody[Body]) (Out, error) {
	return func(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[Body]) (Out, error) {
		return serve(ctx, creditor(c), in.ID.Parse(), in.Body)
	}
}

func actInBooks[Out any](serve func(context.Context, receivable.Merchant, ident.ID) (Out, error)) func(context.Context, rest.Caller, *rest.ByID) (Out, error) {
	return func(ctx context.Context, c rest.Caller, in *rest.ByID) (Out, error) {
		return serve(ctx, creditor(c), in.ID.Parse())
	}
}

func readFromBooks[Out any](kept *books.Service, serve func(context.Context, receivable.Merchant, ident.ID, date.Day) (Out, error)) func(context.Context, rest.Caller, *oneOnDate) (Out, error) {
	return func(ctx context.Context, c rest.Caller, in *oneOnDate) (Out, error) {
		date, err := kept.Date(creditor(c), in.AsOf)
		if err != nil {
			return *new(Out), err
		}
		return serve(ctx, creditor(c), in.ID.Parse(), date)
	}
}
