package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

type listStaff struct {
	page.Request
	Text string `query:"q" maxLength:"100" doc:"A part of the code, the name or the role."`
}

func (s *server) staffRoutes() {
	kept := s.Receivable.Books
	route(s, operation("POST /staff", "add-staff-member", "Add a staff member", http.StatusCreated, access.WriteReceivables), addToBooks(kept.AddPerson))
	route(s, operation("GET /staff", "list-staff", "List staff", http.StatusOK, access.ReadReceivables),
		func(ctx context.Context, c caller, in *listStaff) (page.Of[books.StaffMember], error) {
			return kept.Staff(ctx, c.Merchant.ID, in.Text, in.Request)
		})
	route(s, operation("GET /staff/{id}", "get-staff-member", "Get a staff member", http.StatusOK, access.ReadReceivables), onID(kept.Person))
	route(s, operation("PATCH /staff/{id}", "change-staff-member", "Change a staff member", http.StatusOK, access.WriteReceivables), changeInBooks(kept.ChangePerson))
	route(s, operation("DELETE /staff/{id}", "delete-staff-member", "Delete a staff member", http.StatusOK, access.WriteReceivables), actInBooks(kept.DeletePerson))
	route(s, operation("POST /staff/{id}/hand-over", "hand-over-leaver-work", "Hand over a leaver's work", http.StatusOK, access.WriteReceivables), changeInBooks(kept.HandOver))
	route(s, operation("POST /staff/{id}/reinstate", "reinstate-leaver", "Reinstate a leaver", http.StatusOK, access.WriteReceivables), actInBooks(kept.Reinstate))
}
