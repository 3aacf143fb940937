package api

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// The shapes of route that hand their input straight to a service.

type pageOf struct {
	ID textID `path:"id"`
	page.Request
}

func onID[Out any](serve func(context.Context, ident.Merchant, ident.ID) (Out, error)) func(context.Context, caller, *byID) (Out, error) {
	return func(ctx context.Context, c caller, in *byID) (Out, error) {
		return serve(ctx, c.Merchant.ID, in.ID.id())
	}
}

func onIDWithBody[Body, Out any](serve func(context.Context, ident.Merchant, ident.ID, Body) (Out, error)) func(context.Context, caller, *changeOf[Body]) (Out, error) {
	return func(ctx context.Context, c caller, in *changeOf[Body]) (Out, error) {
		return serve(ctx, c.Merchant.ID, in.ID.id(), in.Body)
	}
}

func onIDWithPage[Out any](serve func(context.Context, ident.Merchant, ident.ID, page.Request) (Out, error)) func(context.Context, caller, *pageOf) (Out, error) {
	return func(ctx context.Context, c caller, in *pageOf) (Out, error) {
		return serve(ctx, c.Merchant.ID, in.ID.id(), in.Request)
	}
}

func onPage[Out any](serve func(context.Context, ident.Merchant, page.Request) (Out, error)) func(context.Context, caller, *page.Request) (Out, error) {
	return func(ctx context.Context, c caller, in *page.Request) (Out, error) {
		return serve(ctx, c.Merchant.ID, *in)
	}
}

// phone reads the input named phone.
func (c caller) phone(spelling string) (phone.Number, error) {
	number, err := phone.Parse(spelling, c.Merchant.Region)
	return number, problem.In("phone", err)
}
