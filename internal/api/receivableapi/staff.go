package receivableapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

type listStaff struct {
	page.Request
	Text string `query:"q" maxLength:"100" doc:"A part of the code, the name or the role."`
}

func (h *handlers) staffRoutes() {
	kept := h.Receivable.Books
	rest.Route(h.router, rest.Operation("POST /staff", "add-staff-member", "Add a staff member", http.StatusCreated, access.WriteReceivables), addToBooks(kept.AddPerson))
	rest.Route(h.router, rest.Operation("GET /staff", "list-staff", "List staff", http.StatusOK, access.ReadReceivables),
		func(ctx context.Context, c rest.Caller, in *listStaff) (page.Of[books.StaffMember], error) {
			return kept.Staff(ctx, c.Merchant.ID, in.Text, in.Request)
		})
	rest.Route(h.router, rest.Operation("GET /staff/{id}", "get-staff-member", "Get a staff member", http.StatusOK, access.ReadReceivables), rest.OnID(kept.Person))
	rest.Route(h.router, rest.Operation("PATCH /staff/{id}", "change-staff-member", "Change a staff member", http.StatusOK, access.WriteReceivables), changeInBooks(kept.ChangePerson))
	rest.Route(h.router, rest.Operation("DELETE /staff/{id}", "delete-staff-member", "Delete a staff member", http.StatusOK, access.WriteReceivables), actInBooks(kept.DeletePerson))
	rest.Route(h.router, rest.Operation("POST /staff/{id}/hand-over", "hand-over-leaver-work", "Hand over a leaver's work", http.StatusOK, access.WriteReceivables), changeInBooks(kept.HandOver))
	rest.Route(h.router, rest.Operation("POST /staff/{id}/reinstate", "reinstate-leaver", "Reinstate a leaver", http.StatusOK, access.WriteReceivables), actInBooks(kept.Reinstate))
}
