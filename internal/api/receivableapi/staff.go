package receivableapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

type listStaffInput struct {
	page.Request
	Text string `query:"q" maxLength:"100" doc:"A part of the code, the name or the role."`
}

func (h *handlers) staffRoutes() {
	rest.Route(h.router, rest.Operation("POST /staff", "add-staff-member", "Add a staff member", http.StatusCreated, access.WriteReceivables),
		onBody(h.Receivable.Books.AddPerson))
	rest.Route(h.router, rest.Operation("GET /staff", "list-staff", "List staff", http.StatusOK, access.ReadReceivables),
		h.listStaff)
	rest.Route(h.router, rest.Operation("GET /staff/{id}", "get-staff-member", "Get a staff member", http.StatusOK, access.ReadReceivables),
		rest.OnID(h.Receivable.Books.Person))
	rest.Route(h.router, rest.Operation("PATCH /staff/{id}", "change-staff-member", "Change a staff member", http.StatusOK, access.WriteReceivables),
		onIDWithBody(h.Receivable.Books.ChangePerson))
	rest.Route(h.router, rest.Operation("DELETE /staff/{id}", "delete-staff-member", "Delete a staff member", http.StatusOK, access.WriteReceivables),
		onID(h.Receivable.Books.DeletePerson))
	rest.Route(h.router, rest.Operation("POST /staff/{id}/hand-over", "hand-over-leaver-work", "Hand over a leaver's work",
		http.StatusOK, access.WriteReceivables),
		onIDWithBody(h.Receivable.Books.HandOver))
	rest.Route(h.router, rest.Operation("POST /staff/{id}/reinstate", "reinstate-leaver", "Reinstate a leaver", http.StatusOK, access.WriteReceivables),
		onID(h.Receivable.Books.Reinstate))
}

func (h *handlers) listStaff(ctx context.Context, c rest.Caller, in *listStaffInput) (page.Of[books.StaffMember], error) {
	return h.Receivable.Books.Staff(ctx, c.Merchant.ID, in.Text, in.Request)
}
