package receivableapi

import (
	"context"
	"net/http"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/report"
)

// OfBooks is the part of a report's input that says what it covers.
type OfBooks struct {
	OnDate
	Book string `query:"book" maxLength:"100" doc:"All books unless given."`
}

func (in OfBooks) covers() OfBooks { return in }

type dsoQuery struct {
	OfBooks
	PeriodDays int `query:"period_days" minimum:"1" maximum:"366" default:"90" doc:"How many days' invoicing the open amount is compared with."`
}

type listBalances struct {
	page.Request
	OfBooks
	Currency string `query:"currency" maxLength:"3" doc:"Unless given, each in turn and the merchant's first."`
}

func (h *handlers) agingRoutes() {
	reports := h.Receivable.Reports
	reportRoute(h, "GET /receivables/aging", "get-aging", "Get the aging", func(ctx context.Context, c rest.Caller, extent report.Extent, _ OfBooks) (report.Aging, error) {
		return reports.Aging(ctx, creditor(c), extent)
	})
	reportRoute(h, "GET /receivables/dso", "get-days-sales-outstanding", "Get days sales outstanding", func(ctx context.Context, c rest.Caller, extent report.Extent, in dsoQuery) (report.DSO, error) {
		return reports.DSO(ctx, creditor(c), extent, in.PeriodDays)
	})
	reportRoute(h, "GET /receivables/by-owner", "list-balances-by-owner", "List balances by owner",
		func(ctx context.Context, c rest.Caller, extent report.Extent, in listBalances) (page.Of[report.OwnerBalance], error) {
			return reports.ByOwner(ctx, creditor(c), extent, strings.ToUpper(in.Currency), in.Request)
		})
	reportRoute(h, "GET /receivables/by-customer", "list-balances-by-customer", "List balances by customer",
		func(ctx context.Context, c rest.Caller, extent report.Extent, in listBalances) (page.Of[report.CustomerBalance], error) {
			return reports.ByCustomer(ctx, creditor(c), extent, strings.ToUpper(in.Currency), in.Request)
		})
}

func reportRoute[In interface{ covers() OfBooks }, Out any](h *handlers, pattern, id, summary string, serve func(context.Context, rest.Caller, report.Extent, In) (Out, error)) {
	rest.Route(h.router, rest.Operation(pattern, id, summary, http.StatusOK, access.ReadReceivables), func(ctx context.Context, c rest.Caller, in *In) (Out, error) {
		asked := (*in).covers()
		date, err := h.Receivable.Books.Date(creditor(c), asked.AsOf)
		if err != nil {
			return *new(Out), err
		}
		return serve(ctx, c, report.Extent{Date: date, Book: strings.TrimSpace(asked.Book)}, *in)
	})
}
