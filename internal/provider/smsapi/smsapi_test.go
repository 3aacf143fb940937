package smsapi_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

func TestLinksAreToldFromNamesAndAmounts(t *testing.T) {
	for _, value := range []string{"https://a", "见www.example.de", "example.COM", "bit.ly/x", "192.0.2.1"} {
		require.Equal(t, "value_has_link", smsapi.Limits{}.Check(value), value)
		require.Empty(t, smsapi.Limits{AllowLinks: true}.Check(value), value)
	}
	for _, value := range []string{"", "J.Smith", "Mr.Cook", "12.50", "2026.12.25", "9.9元/斤"} {
		require.Empty(t, smsapi.Limits{}.Check(value), value)
	}
	require.Equal(t, "value_has_brackets", smsapi.Limits{}.Check("【店长】小王"))
}

func TestACodeHoldsNoSentenceOrNumber(t *testing.T) {
	for text, want := range map[string]string{"MK:0001": "MK:0001", "-1": "-1", "bad key": "unreadable_code", "x13800138000": "unreadable_code"} {
		require.Equal(t, want, smsapi.SafeCode(text))
	}
}

func TestAnEndpointIsOnlyASchemeAndAHost(t *testing.T) {
	for _, endpoint := range []string{"127.0.0.1", "http://127.0.0.1/v1", "http://127.0.0.1?a=b", "http://me:secret@127.0.0.1", "ftp://127.0.0.1"} {
		_, err := smsapi.Endpoint(egress.New(egress.Anywhere), endpoint, nil)
		require.Error(t, err, endpoint)
	}
	_, err := smsapi.Endpoint(egress.New(egress.Anywhere), "http://127.0.0.1:1/", nil)
	require.NoError(t, err)
}

func TestAListingThatNeverEndsIsAnError(t *testing.T) {
	_, err := smsapi.AllPages(func(int) ([]int, bool, error) { return []int{1}, false, nil })
	require.ErrorContains(t, err, "too_many_pages")
}

func TestLookupsPassABadNumberAndStopAtABadChannel(t *testing.T) {
	codes := smsapi.CodeTable{{Outcome: provider.Rejected, Codes: "BadNumber"}}
	lookups := []provider.Lookup{{ID: "a", Label: "BadNumber"}, {ID: "b"}, {ID: "c", Label: "Throttled"}, {ID: "d"}}
	found, err := smsapi.FindEach(t.Context(), lookups, codes, func(_ context.Context, q provider.Lookup) (*provider.LookupResult, error) {
		if q.Label != "" {
			return nil, smsapi.APIError(q.Label)
		}
		return &provider.LookupResult{Outcome: provider.Accepted}, nil
	})
	require.ErrorIs(t, err, smsapi.APIError("Throttled"))
	require.Equal(t, map[string]provider.LookupResult{"b": {Outcome: provider.Accepted}}, found)
}
