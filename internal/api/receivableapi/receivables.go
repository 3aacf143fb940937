package receivableapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

type listReceivablesInput struct {
	page.Request
	books.Filter
}

type paymentInput struct {
	ID      rest.TextID `path:"id"`
	Payment rest.TextID `path:"payment_id"`
}

func (h *handlers) receivableRoutes() {
	rest.Route(h.router, rest.Operation("POST /receivables", "create-receivable", "Create a receivable", http.StatusCreated, access.WriteReceivables).
		WithAudit(rest.AuditUsersOnly),
		onBody(h.Receivable.Books.Add))
	rest.Route(h.router, rest.Operation("GET /receivables", "list-receivables", "List receivables", http.StatusOK, access.ReadReceivables).
		WithDescription("Open ones come by due date, after any that have been settled since as_of. Settled ones come latest first, and any other list newest first."),
		h.listReceivables)
	rest.Route(h.router, rest.Operation("GET /receivables/books", "list-books", "List books", http.StatusOK, access.ReadReceivables),
		rest.OnPage(h.Receivable.Books.Books))
	rest.Route(h.router, rest.Operation("GET /receivables/{id}", "get-receivable", "Get a receivable", http.StatusOK, access.ReadReceivables),
		onIDAsOf(h.Receivable.Books, h.Receivable.Books.Get))
	rest.Route(h.router, rest.Operation("PATCH /receivables/{id}", "change-receivable", "Change a receivable", http.StatusOK, access.WriteReceivables),
		onIDWithBody(h.Receivable.Books.Change))
	rest.Route(h.router, rest.Operation("DELETE /receivables/{id}", "delete-receivable", "Delete a receivable", http.StatusOK, access.WriteReceivables),
		onID(h.Receivable.Books.Delete))
	rest.Route(h.router, rest.Operation("POST /receivables/{id}/settle", "settle-receivable", "Settle a receivable", http.StatusOK, access.WriteReceivables),
		h.settleReceivable)
	rest.Route(h.router, rest.Operation("POST /receivables/{id}/reopen", "reopen-receivable", "Reopen a receivable", http.StatusOK, access.WriteReceivables),
		onID(h.Receivable.Books.Reopen))

	export := h.router.ExportOperation("GET /receivables/export", "export-receivables", "Export receivables", access.ReadReceivables, access.Export)
	rest.RawRoute(h.router, export, h.exportReceivables)

	rest.Route(h.router, rest.Operation("POST /receivables/{id}/payments", "record-payment", "Record a payment", http.StatusCreated, access.WriteReceivables),
		onIDWithBody(h.Receivable.Books.Pay))
	rest.Route(h.router, rest.Operation("GET /receivables/{id}/payments", "list-payments", "List payments", http.StatusOK, access.ReadReceivables),
		rest.OnIDWithPage(h.Receivable.Books.Payments))
	rest.Route(h.router, rest.Operation("DELETE /receivables/{id}/payments/{payment_id}", "remove-payment", "Remove a payment",
		http.StatusOK, access.WriteReceivables),
		h.removePayment)
}

func (h *handlers) listReceivables(ctx context.Context, c rest.Caller, in *listReceivablesInput) (page.Of[books.Receivable], error) {
	return h.Receivable.Books.List(ctx, merchantOf(c), in.Filter, in.Request)
}

func (h *handlers) settleReceivable(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[*books.Settlement]) (books.Receivable, error) {
	return h.Receivable.Books.Settle(ctx, merchantOf(c), in.ID.Parse(), *cmp.Or(in.Body, &books.Settlement{}))
}

func (h *handlers) removePayment(ctx context.Context, c rest.Caller, in *paymentInput) (books.PaymentResult, error) {
	return h.Receivable.Books.RemovePayment(ctx, merchantOf(c), in.ID.Parse(), in.Payment.Parse())
}
