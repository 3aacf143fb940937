package receivableapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

type listDebtorsInput struct {
	page.Request
	DebtorFilter
}

// DebtorFilter selects debtors.
type DebtorFilter struct {
	AsOfDate
	Text string `query:"q" maxLength:"200" doc:"A part of the name."`
}

func (h *handlers) debtorRoutes() {
	rest.Route(h.router, rest.Operation("POST /debtors", "create-debtor", "Create a debtor", http.StatusCreated, access.WriteReceivables),
		onBody(h.Receivable.Books.AddDebtor))
	rest.Route(h.router, rest.Operation("GET /debtors", "list-debtors", "List debtors", http.StatusOK, access.ReadReceivables),
		h.listDebtors)
	rest.RawRoute(h.router, h.router.ExportOperation("GET /debtors/export", "export-debtors", "Export debtors",
		access.ReadReceivables, access.Export, access.ReadPhones),
		h.exportDebtors)
	rest.Route(h.router, rest.Operation("GET /debtors/{id}", "get-debtor", "Get a debtor", http.StatusOK, access.ReadReceivables),
		onIDAsOf(h.Receivable.Books, h.Receivable.Books.Debtor))
	rest.Route(h.router, rest.Operation("PATCH /debtors/{id}", "change-debtor", "Change a debtor", http.StatusOK, access.WriteReceivables),
		onIDWithBody(h.Receivable.Books.ChangeDebtor))
	rest.Route(h.router, rest.Operation("DELETE /debtors/{id}", "delete-debtor", "Delete a debtor", http.StatusOK, access.WriteReceivables),
		onID(h.Receivable.Books.DeleteDebtor))
}

func (h *handlers) listDebtors(ctx context.Context, c rest.Caller, in *listDebtorsInput) (page.Of[books.Debtor], error) {
	day, err := h.Receivable.Books.Date(merchantOf(c), in.AsOf)
	if err != nil {
		return page.Of[books.Debtor]{}, err
	}
	return h.Receivable.Books.Debtors(ctx, merchantOf(c), in.Text, day, in.Request)
}
