package receivableapi

import (
	"cmp"
	"context"
	"maps"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

type listReceivables struct {
	page.Request
	books.Filter
}

type paymentOfReceivable struct {
	ID      rest.TextID `path:"id"`
	Payment rest.TextID `path:"payment_id"`
}

func (h *handlers) receivableRoutes() {
	kept := h.Receivable.Books
	rest.Route(h.router, rest.Operation("POST /receivables", "create-receivable", "Create a receivable", http.StatusCreated, access.WriteReceivables).WithAudit(rest.AuditUsersOnly), addToBooks(kept.Add))
	rest.Route(h.router, rest.Operation("GET /receivables", "list-receivables", "List receivables", http.StatusOK, access.ReadReceivables).WithDescription(
		"Open ones come by due date, after any that have been settled since as_of. Settled ones come latest first, and any other list newest first."),
		func(ctx context.Context, c rest.Caller, in *listReceivables) (page.Of[books.Receivable], error) {
			return kept.List(ctx, creditor(c), in.Filter, in.Request)
		})
	rest.Route(h.router, rest.Operation("GET /receivables/books", "list-books", "List books", http.StatusOK, access.ReadReceivables), rest.OnPage(kept.Books))
	rest.Route(h.router, rest.Operation("GET /receivables/{id}", "get-receivable", "Get a receivable", http.StatusOK, access.ReadReceivables), readFromBooks(kept, kept.Get))
	rest.Route(h.router, rest.Operation("PATCH /receivables/{id}", "change-receivable", "Change a receivable", http.StatusOK, access.WriteReceivables), changeInBooks(kept.Change))
	rest.Route(h.router, rest.Operation("DELETE /receivables/{id}", "delete-receivable", "Delete a receivable", http.StatusOK, access.WriteReceivables), actInBooks(kept.Delete))
	rest.Route(h.router, rest.Operation("POST /receivables/{id}/settle", "settle-receivable", "Settle a receivable", http.StatusOK, access.WriteReceivables),
		func(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[*books.Settlement]) (books.Receivable, error) {
			return kept.Settle(ctx, creditor(c), in.ID.Parse(), *cmp.Or(in.Body, &books.Settlement{}))
		})
	rest.Route(h.router, rest.Operation("POST /receivables/{id}/reopen", "reopen-receivable", "Reopen a receivable", http.StatusOK, access.WriteReceivables), actInBooks(kept.Reopen))

	words := maps.Clone(receivableWords)
	words["book="+books.DefaultBook] = sheet.Words{"(default)", "（默认）"}
	export := h.router.ExportOperation("GET /receivables/export", "export-receivables", "Export receivables", access.ReadReceivables, access.Export)
	rest.RawRoute(h.router, export, func(ctx context.Context, c rest.Caller, in *exportReceivables) (*huma.StreamResponse, error) {
		table, err := kept.Export(ctx, creditor(c), in.Filter, in.ParseIDs(), in.SheetFormat(words))
		if err != nil {
			return nil, err
		}
		return h.router.Export(ctx, c, in.ExportOptions, "receivables", table)
	})

	rest.Route(h.router, rest.Operation("POST /receivables/{id}/payments", "record-payment", "Record a payment", http.StatusCreated, access.WriteReceivables), changeInBooks(kept.Pay))
	rest.Route(h.router, rest.Operation("GET /receivables/{id}/payments", "list-payments", "List payments", http.StatusOK, access.ReadReceivables), rest.OnIDWithPage(kept.Payments))
	rest.Route(h.router, rest.Operation("DELETE /receivables/{id}/payments/{payment_id}", "remove-payment", "Remove a payment", http.StatusOK, access.WriteReceivables),
		func(ctx context.Context, c rest.Caller, in *paymentOfReceivable) (books.PaymentResult, error) {
			return kept.RemovePayment(ctx, creditor(c), in.ID.Parse(), in.Payment.Parse())
		})
}
