package customerapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// TaggingResult is what a change of tags did.
type TaggingResult struct {
	Changed int `json:"changed" doc:"How many of the customers now have other tags than before."`
}

func (h *handlers) tagRoutes() {
	rest.Route(h.router, rest.Operation("GET /tags", "list-tags", "List tags", http.StatusOK, access.ReadCustomers), rest.OnPage(h.Customer.Directory.Tags))
	rest.Route(h.router, rest.Operation("POST /customers/tags", "tag-customers", "Tag customers", http.StatusOK, access.WriteCustomers),
		func(ctx context.Context, c rest.Caller, in *rest.WithBody[directory.Tagging]) (TaggingResult, error) {
			changed, err := h.Customer.Directory.Retag(ctx, c.Merchant.ID, in.Body)
			return TaggingResult{changed}, err
		})
	rest.Route(h.router, rest.Operation("DELETE /tags/{id}", "delete-tag", "Delete a tag", http.StatusOK, access.WriteCustomers), rest.OnID(h.Customer.Directory.DeleteTag))
}

// MatchTagging changes the tags of all the customers whom a filter picks.
type MatchTagging struct {
	Add    []string `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty" doc:"A tag that is also added stays."`
}

type tagMatches struct {
	CustomerFilter
	Body MatchTagging
}

func (h *handlers) matchRoutes() {
	tag := rest.Operation("POST /customers/tag-matches", "tag-matching-customers", "Tag matching customers", http.StatusOK, access.WriteCustomers).WithDescription(
		"With no filter it tags everyone. It works a page at a time, and can be repeated if it is cut short.")
	tag.RejectUnknownQueryParameters = true // A filter that is not understood must not tag everyone.
	rest.Route(h.router, tag, func(ctx context.Context, c rest.Caller, in *tagMatches) (result TaggingResult, _ error) {
		matches, err := h.matchingCustomers(ctx, c, in.CustomerFilter)
		if err == nil {
			result.Changed, err = h.Customer.Directory.RetagAll(ctx, c.Merchant.ID, matches, in.Body.Add, in.Body.Remove)
		}
		return result, err
	})
}

// matchingCustomers returns, in ascending pages, the numbers that the list shows for a filter now.
func (h *handlers) matchingCustomers(ctx context.Context, c rest.Caller, in CustomerFilter) (directory.Pages, error) {
	search, possible, err := h.customerSearch(ctx, c, in)
	if err != nil || !possible {
		return directory.OnePage(nil), err
	}
	return h.Customer.Segments.Numbers(ctx, c.Merchant.ID, search)
}
