package api

import (
	"cmp"
	"context"
	"maps"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

// OnDate is the part of a route's input that picks a business date.
type OnDate struct {
	AsOf string `query:"as_of" doc:"A date, at whose end things are shown as they stood. Today in the merchant's zone unless given."`
}

type oneOnDate struct {
	ID textID `path:"id"`
	OnDate
}

type listReceivables struct {
	page.Request
	books.Filter
}

type exportReceivables struct {
	InFormat
	Ticked
	books.Filter
}

type paymentOfReceivable struct {
	ID      textID `path:"id"`
	Payment textID `path:"payment_id"`
}

func (s *server) receivableRoutes() {
	kept := s.Receivable.Books
	route(s, withAudit(auditUsersOnly, operation("POST /receivables", "create-receivable", "Create a receivable", http.StatusCreated, access.WriteReceivables)), addToBooks(kept.Add))
	route(s, describedAs(operation("GET /receivables", "list-receivables", "List receivables", http.StatusOK, access.ReadReceivables),
		"Open ones come by due date, after any that have been settled since as_of. Settled ones come latest first, and any other list newest first."),
		func(ctx context.Context, c caller, in *listReceivables) (page.Of[books.Receivable], error) {
			return kept.List(ctx, c.creditor(), in.Filter, in.Request)
		})
	route(s, operation("GET /receivables/books", "list-books", "List books", http.StatusOK, access.ReadReceivables), onPage(kept.Books))
	route(s, operation("GET /receivables/{id}", "get-receivable", "Get a receivable", http.StatusOK, access.ReadReceivables), readFromBooks(kept, kept.Get))
	route(s, operation("PATCH /receivables/{id}", "change-receivable", "Change a receivable", http.StatusOK, access.WriteReceivables), changeInBooks(kept.Change))
	route(s, operation("DELETE /receivables/{id}", "delete-receivable", "Delete a receivable", http.StatusOK, access.WriteReceivables), actInBooks(kept.Delete))
	route(s, operation("POST /receivables/{id}/settle", "settle-receivable", "Settle a receivable", http.StatusOK, access.WriteReceivables),
		func(ctx context.Context, c caller, in *changeOf[*books.Settlement]) (books.Receivable, error) {
			return kept.Settle(ctx, c.creditor(), in.ID.id(), *cmp.Or(in.Body, &books.Settlement{}))
		})
	route(s, operation("POST /receivables/{id}/reopen", "reopen-receivable", "Reopen a receivable", http.StatusOK, access.WriteReceivables), actInBooks(kept.Reopen))

	words := maps.Clone(receivableWords)
	words["book="+books.DefaultBook] = sheet.Words{"(default)", "（默认）"}
	export := s.withExport(operation("GET /receivables/export", "export-receivables", "Export receivables", http.StatusOK, access.ReadReceivables, access.Export))
	export.RejectUnknownQueryParameters = true // A filter that is not understood must not export everything.
	rawRoute(s, export, func(ctx context.Context, c caller, in *exportReceivables) (*huma.StreamResponse, error) {
		table, err := kept.Export(ctx, c.creditor(), in.Filter, in.ids(), in.writer(words))
		if err != nil {
			return nil, err
		}
		return s.export(ctx, c, in.InFormat, "receivables", table)
	})

	route(s, operation("POST /receivables/{id}/payments", "record-payment", "Record a payment", http.StatusCreated, access.WriteReceivables), changeInBooks(kept.Pay))
	route(s, operation("GET /receivables/{id}/payments", "list-payments", "List payments", http.StatusOK, access.ReadReceivables), onIDWithPage(kept.Payments))
	route(s, operation("DELETE /receivables/{id}/payments/{payment_id}", "remove-payment", "Remove a payment", http.StatusOK, access.WriteReceivables),
		func(ctx context.Context, c caller, in *paymentOfReceivable) (books.PaymentResult, error) {
			return kept.RemovePayment(ctx, c.creditor(), in.ID.id(), in.Payment.id())
		})
	s.agingRoutes()
	s.debtorRoutes()
	s.staffRoutes()
}

// creditor is the caller's merchant, as the receivable service knows one.
func (c caller) creditor() receivable.Merchant {
	m := c.Merchant
	return receivable.Merchant{ID: m.ID, Name: m.Name, Timezone: m.Timezone, Region: m.Region, Currency: m.Currency, FileEncoding: m.Encoding()}
}

func addToBooks[Body, Out any](serve func(context.Context, receivable.Merchant, Body) (Out, error)) func(context.Context, caller, *withBody[Body]) (Out, error) {
	return func(ctx context.Context, c caller, in *withBody[Body]) (Out, error) {
		return serve(ctx, c.creditor(), in.Body)
	}
}

func changeInBooks[Body, Out any](serve func(context.Context, receivable.Merchant, ident.ID, Body) (Out, error)) func(context.Context, caller, *changeOf[Body]) (Out, error) {
	return func(ctx context.Context, c caller, in *changeOf[Body]) (Out, error) {
		return serve(ctx, c.creditor(), in.ID.id(), in.Body)
	}
}

func actInBooks[Out any](serve func(context.Context, receivable.Merchant, ident.ID) (Out, error)) func(context.Context, caller, *byID) (Out, error) {
	return func(ctx context.Context, c caller, in *byID) (Out, error) {
		return serve(ctx, c.creditor(), in.ID.id())
	}
}

func readFromBooks[Out any](kept *books.Service, serve func(context.Context, receivable.Merchant, ident.ID, date.Day) (Out, error)) func(context.Context, caller, *oneOnDate) (Out, error) {
	return func(ctx context.Context, c caller, in *oneOnDate) (Out, error) {
		date, err := kept.Date(c.creditor(), in.AsOf)
		if err != nil {
			return *new(Out), err
		}
		return serve(ctx, c.creditor(), in.ID.id(), date)
	}
}
