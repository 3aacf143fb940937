package api

import (
	"context"
	"net/http"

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

func (s *server) debtorRoutes() {
	kept := s.Receivable.Books
	route(s, operation("POST /debtors", "create-debtor", "Create a debtor", http.StatusCreated, access.WriteReceivables), addToBooks(kept.AddDebtor))
	route(s, operation("GET /debtors", "list-debtors", "List debtors", http.StatusOK, access.ReadReceivables), s.listDebtors)
	rawRoute(s, s.exportOperation("GET /debtors/export", "export-debtors", "Export debtors", access.ReadReceivables, access.Export, access.ReadPhones), s.exportDebtors)
	route(s, operation("GET /debtors/{id}", "get-debtor", "Get a debtor", http.StatusOK, access.ReadReceivables), readFromBooks(kept, kept.Debtor))
	route(s, operation("PATCH /debtors/{id}", "change-debtor", "Change a debtor", http.StatusOK, access.WriteReceivables), changeInBooks(kept.ChangeDebtor))
	route(s, operation("DELETE /debtors/{id}", "delete-debtor", "Delete a debtor", http.StatusOK, access.WriteReceivables), actInBooks(kept.DeleteDebtor))
}

func (s *server) listDebtors(ctx context.Context, c caller, in *listDebtors) (page.Of[books.Debtor], error) {
	date, err := s.Receivable.Books.Date(c.creditor(), in.AsOf)
	if err != nil {
		return page.Of[books.Debtor]{}, err
	}
	return s.Receivable.Books.Debtors(ctx, c.creditor(), in.Text, date, in.Request)
}
