package receivableapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

type listDebtors struct {
	page.Request
	DebtorFilter
}

// DebtorFilter picks debtors.
type DebtorFilter struct {
	OnDate
	Text string `query:"q" maxLength:"200" doc:"A part of the name."`
}

func (h *handlers) debtorRoutes() {
	kept := h.Receivable.Books
	rest.Route(h.router, rest.Operation("POST /debtors", "create-debtor", "Create a debtor", http.StatusCreated, access.WriteReceivables), addToBooks(kept.AddDebtor))
	rest.Route(h.router, rest.Operation("GET /debtors", "list-debtors", "List debtors", http.StatusOK, access.ReadReceivables), h.listDebtors)
	rest.RawRoute(h.router, h.router.ExportOperation("GET /debtors/export", "export-debtors", "Export debtors", access.ReadReceivables, access.Export, access.ReadPhones), h.exportDebtors)
	rest.Route(h.router, rest.Operation("GET /debtors/{id}", "get-debtor", "Get a debtor", http.StatusOK, access.ReadReceivables), readFromBooks(kept, kept.Debtor))
	rest.Route(h.router, rest.Operation("PATCH /debtors/{id}", "change-debtor", "Change a debtor", http.StatusOK, access.WriteReceivables), changeInBooks(kept.ChangeDebtor))
	rest.Route(h.router, rest.Operation("DELETE /debtors/{id}", "delete-debtor", "Delete a debtor", http.StatusOK, access.WriteReceivables), actInBooks(kept.DeleteDebtor))
}

func (h *handlers) listDebtors(ctx context.Context, c rest.Caller, in *listDebtors) (page.Of[books.Debtor], error) {
	date, err := h.Receivable.Books.Date(creditor(c), in.AsOf)
	if err != nil {
		return page.Of[books.Debtor]{}, err
	}
	return h.Receivable.Books.Debtors(ctx, creditor(c), in.Text, date, in.Request)
}
