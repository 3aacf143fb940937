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

// ReportFilter is the part of a report's input that selects the date and the book.
type ReportFilter struct {
	AsOfDate
	Book string `query:"book" maxLength:"100" doc:"All books unless given."`
}

func (in ReportFilter) filter() ReportFilter { return in }

type dsoInput struct {
	ReportFilter
	PeriodDays int `query:"period_days" minimum:"1" maximum:"366" default:"90" doc:"How many days' invoicing the open amount is compared with."`
}

type listBalancesInput struct {
	page.Request
	ReportFilter
	Currency string `query:"currency" maxLength:"3" doc:"Unless given, each in turn and the merchant's first."`
}

func (h *handlers) agingRoutes() {
	reportRoute(h, "GET /receivables/aging", "get-aging", "Get the aging", h.getAging)
	reportRoute(h, "GET /receivables/dso", "get-days-sales-outstanding", "Get days sales outstanding", h.getDSO)
	reportRoute(h, "GET /receivables/by-owner", "list-balances-by-owner", "List balances by owner", h.listBalancesByOwner)
	reportRoute(h, "GET /receivables/by-customer", "list-balances-by-customer", "List balances by customer",
		h.listBalancesByCustomer)
}

func (h *handlers) getAging(ctx context.Context, c rest.Caller, extent report.Extent, _ ReportFilter) (report.Aging, error) {
	return h.Receivable.Reports.Aging(ctx, merchantOf(c), extent)
}

func (h *handlers) getDSO(ctx context.Context, c rest.Caller, extent report.Extent, in dsoInput) (report.DSO, error) {
	return h.Receivable.Reports.DSO(ctx, merchantOf(c), extent, in.PeriodDays)
}

func (h *handlers) listBalancesByOwner(ctx context.Context, c rest.Caller, extent report.Extent, in listBalancesInput) (page.Of[report.OwnerBalance], error) {
	return h.Receivable.Reports.ByOwner(ctx, merchantOf(c), extent, strings.ToUpper(in.Currency), in.Request)
}

func (h *handlers) listBalancesByCustomer(ctx context.Context, c rest.Caller, extent report.Extent, in listBalancesInput) (page.Of[report.CustomerBalance], error) {
	return h.Receivable.Reports.ByCustomer(ctx, merchantOf(c), extent, strings.ToUpper(in.Currency), in.Request)
}

// reportRoute registers a report's route, and turns the input's ReportFilter into the report's extent.
func reportRoute[In interface{ filter() ReportFilter }, Out any](h *handlers, pattern, id, summary string, call func(context.Context, rest.Caller, report.Extent, In) (Out, error)) {
	rest.Route(h.router, rest.Operation(pattern, id, summary, http.StatusOK, access.ReadReceivables), func(ctx context.Context, c rest.Caller, in *In) (Out, error) {
		filter := (*in).filter()
		day, err := h.Receivable.Books.Date(merchantOf(c), filter.AsOf)
		if err != nil {
			var zero Out
			return zero, err
		}
		return call(ctx, c, report.Extent{Date: day, Book: strings.TrimSpace(filter.Book)}, *in)
	})
}
