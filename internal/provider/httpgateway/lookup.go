package httpgateway

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

// finder is a sender whose gateway offers a lookup.
type finder struct {
	*sender
	lookup *egress.Target
}

func (f *finder) Find(ctx context.Context, lookups []provider.Lookup) (map[string]provider.LookupResult, error) {
	ids := xslices.Map(lookups, func(q provider.Lookup) string { return q.ID })
	body, _ := json.Marshal(map[string][]string{"ids": ids}) // Strings always encode.
	response, err := f.lookup.Post(ctx, body)
	if err != nil {
		return nil, err
	}
	if response.Status != http.StatusOK {
		return nil, smsapi.StatusError(response)
	}
	var parsed statusList
	if json.Unmarshal(response.Body, &parsed) != nil {
		return nil, smsapi.APIError(provider.Unreadable)
	}
	found := map[string]provider.LookupResult{}
	for id, result := range parsed.byID() {
		if outcome := provider.Outcome(result.Status); outcome == provider.Accepted || outcome == provider.Absent {
			found[id] = provider.LookupResult{Outcome: outcome}
		}
	}
	return found, nil
}
