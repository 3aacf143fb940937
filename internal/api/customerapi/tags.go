package customerapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// TaggingResult is the result of a change of tags.
type TaggingResult struct {
	Changed int `json:"changed" doc:"How many of the customers now have other tags than before."`
}

// MatchTagging changes the tags of all the customers that a filter matches.
type MatchTagging struct {
	Add    []string `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty" doc:"A tag that is also added stays."`
}

type tagMatchesInput struct {
	CustomerFilter
	Body MatchTagging
}

func (h *handlers) tagRoutes() {
	rest.Route(h.router, rest.Operation("GET /tags", "list-tags", "List tags", http.StatusOK, access.ReadCustomers),
		rest.OnPage(h.Customer.Directory.Tags))
	rest.Route(h.router, rest.Operation("POST /customers/tags", "tag-customers", "Tag customers", http.StatusOK, access.WriteCustomers),
		h.tagCustomers)
	rest.Route(h.router, rest.Operation("DELETE /tags/{id}", "delete-tag", "Delete a tag", http.StatusOK, access.WriteCustomers),
		rest.OnID(h.Customer.Directory.DeleteTag))
	tag := rest.Operation("POST /customers/tag-matches", "tag-matching-customers", "Tag matching customers", http.StatusOK, access.WriteCustomers).
		WithDescription("With no filter it tags everyone. It works a page at a time, and can be repeated if it is cut short.")
	tag.RejectUnknownQueryParameters = true // A misspelt filter must not tag everyone.
	rest.Route(h.router, tag, h.tagMatchingCustomers)
}

func (h *handlers) tagCustomers(ctx context.Context, c rest.Caller, in *rest.WithBody[directory.Tagging]) (TaggingResult, error) {
	changed, err := h.Customer.Directory.Retag(ctx, c.Merchant.ID, in.Body)
	return TaggingResult{changed}, err
}

func (h *handlers) tagMatchingCustomers(ctx context.Context, c rest.Caller, in *tagMatchesInput) (TaggingResult, error) {
	matches, err := h.matchingCustomers(ctx, c, in.CustomerFilter)
	if err != nil {
		return TaggingResult{}, err
	}
	changed, err := h.Customer.Directory.RetagAll(ctx, c.Merchant.ID, matches, in.Body.Add, in.Body.Remove)
	return TaggingResult{changed}, err
}
