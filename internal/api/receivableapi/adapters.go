package receivableapi

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

// AsOfDate is the part of a route's input that selects a business date.
type AsOfDate struct {
	AsOf string `query:"as_of" doc:"A date, at whose end things are shown as they stood. Today in the merchant's zone unless given."`
}

type byIDAsOfInput struct {
	ID rest.TextID `path:"id"`
	AsOfDate
}

// merchantOf returns the caller's merchant as the receivable service's own type.
func merchantOf(c rest.Caller) receivable.Merchant {
	m := c.Merchant
	return receivable.Merchant{ID: m.ID, Name: m.Name, Timezone: m.Timezone, Region: m.Region, Currency: m.Currency, FileEncoding: m.Encoding()}
}

// onBody and the functions below are like rest.OnID, for the methods that take a receivable.Merchant.
func onBody[Body, Out any](call func(context.Context, receivable.Merchant, Body) (Out, error)) rest.Handler[rest.WithBody[Body], Out] {
	return func(ctx context.Context, c rest.Caller, in *rest.WithBody[Body]) (Out, error) {
		return call(ctx, merchantOf(c), in.Body)
	}
}

func onIDWithBody[Body, Out any](call func(context.Context, receivable.Merchant, ident.ID, Body) (Out, error)) rest.Handler[rest.ByIDWithBody[Body], Out] {
	return func(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[Body]) (Out, error) {
		return call(ctx, merchantOf(c), in.ID.Parse(), in.Body)
	}
}

func onID[Out any](call func(context.Context, receivable.Merchant, ident.ID) (Out, error)) rest.Handler[rest.ByID, Out] {
	return func(ctx context.Context, c rest.Caller, in *rest.ByID) (Out, error) {
		return call(ctx, merchantOf(c), in.ID.Parse())
	}
}

// onIDAsOf also passes the date in as_of, which is today in the merchant's zone by default.
func onIDAsOf[Out any](service *books.Service, call func(context.Context, receivable.Merchant, ident.ID, date.Day) (Out, error)) rest.Handler[byIDAsOfInput, Out] {
	return func(ctx context.Context, c rest.Caller, in *byIDAsOfInput) (Out, error) {
		day, err := service.Date(merchantOf(c), in.AsOf)
		if err != nil {
			var zero Out
			return zero, err
		}
		return call(ctx, merchantOf(c), in.ID.Parse(), day)
	}
}
