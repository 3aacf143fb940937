package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// MatchTagging changes the tags of all the customers whom a filter picks.
type MatchTagging struct {
	Add    []string `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty" doc:"A tag that is also added stays."`
}

type tagMatches struct {
	CustomerFilter
	Body MatchTagging
}

func (s *server) matchRoutes() {
	tag := describedAs(operation("POST /customers/tag-matches", "tag-matching-customers", "Tag matching customers", http.StatusOK, access.WriteCustomers),
		"With no filter it tags everyone. It works a page at a time, and can be repeated if it is cut short.")
	tag.RejectUnknownQueryParameters = true // A filter that is not understood must not tag everyone.
	route(s, tag, func(ctx context.Context, c caller, in *tagMatches) (result TaggingResult, _ error) {
		matches, err := s.matchingCustomers(ctx, c, in.CustomerFilter)
		if err == nil {
			result.Changed, err = s.Customer.Directory.RetagAll(ctx, c.Merchant.ID, matches, in.Body.Add, in.Body.Remove)
		}
		return result, err
	})
}

// matchingCustomers returns, in ascending pages, the numbers that the list shows for a filter now.
func (s *server) matchingCustomers(ctx context.Context, c caller, in CustomerFilter) (directory.Pages, error) {
	search, possible, err := s.customerSearch(ctx, c, in)
	if err != nil || !possible {
		return directory.OnePage(nil), err
	}
	return s.Customer.Segments.Numbers(ctx, c.Merchant.ID, search)
}
