package httpgateway_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
)

const callback = `{"receipts": [{"id": "a", "status": "delivered", "code": 0}], "replies": [{"from": "13800138000", "text": "R"}]}`

func TestConformance(t *testing.T) {
	providertest.Run(t, providertest.Subject{
		Kind: httpgateway.Kind, Message: pair[0], Secrets: []string{"url-token", "header-token"},
		Callback: provider.CallbackRequest{Body: []byte(callback)},
		OptOut: func(string) provider.CallbackRequest {
			return provider.CallbackRequest{Body: []byte(`{"receipts": [{"id": "a", "status": "undelivered", "number": "opted_out"}]}`)}
		},
		Reply: func(from, text string) provider.CallbackRequest {
			return provider.CallbackRequest{Body: fmt.Appendf(nil, `{"replies": [{"id": 7, "from": %q, "text": %q}]}`, from, text)}
		},
		Start: func(t *testing.T, scenario providertest.Scenario) providertest.Fake {
			url, offers := providertest.ServeHTTP(t, scenario, nil, func(w http.ResponseWriter, r *http.Request) {
				switch scenario {
				case providertest.Throttles:
					http.Error(w, r.URL.String(), http.StatusTooManyRequests)
				case providertest.BadCredentials:
					http.Error(w, r.Header.Get("X-Token"), http.StatusUnauthorized)
				case providertest.Suspended:
					http.Error(w, r.URL.String(), http.StatusForbidden)
				case providertest.OptedOut:
					fmt.Fprint(w, `{"results": [{"id": "a", "status": "rejected", "code": "X", "number": "opted_out"}]}`)
				default:
					fmt.Fprintf(w, `{"results": [{"id": "a", "status": %q, "code": "X"}]}`, scenario)
				}
			})
			return providertest.Fake{Offers: offers, Config: map[string]any{
				"url": url + "?key=url-token", "lookup_url": url + "?key=url-token", "headers": map[string]string{"X-Token": "header-token"},
			}}
		},
	})
}

func FuzzReadCallback(f *testing.F) {
	f.Add([]byte(callback))
	sender, _ := providertest.Open(f, httpgateway.Kind, map[string]any{"url": "http://127.0.0.1:1"})
	f.Fuzz(func(t *testing.T, body []byte) {
		if _, err := sender.(provider.CallbackReader).ReadCallback(provider.CallbackRequest{Body: body}); err != nil {
			require.NotNil(t, problem.From(err))
		}
	})
}
