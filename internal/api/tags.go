package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// TaggingResult is what a change of tags did.
type TaggingResult struct {
	Changed int `json:"changed" doc:"How many of the customers now have other tags than before."`
}

func (s *server) tagRoutes() {
	route(s, operation("GET /tags", "list-tags", "List tags", http.StatusOK, access.ReadCustomers), onPage(s.Customer.Directory.Tags))
	route(s, operation("POST /customers/tags", "tag-customers", "Tag customers", http.StatusOK, access.WriteCustomers),
		func(ctx context.Context, c caller, in *withBody[directory.Tagging]) (TaggingResult, error) {
			changed, err := s.Customer.Directory.Retag(ctx, c.Merchant.ID, in.Body)
			return TaggingResult{changed}, err
		})
	route(s, operation("DELETE /tags/{id}", "delete-tag", "Delete a tag", http.StatusOK, access.WriteCustomers), onID(s.Customer.Directory.DeleteTag))
}
