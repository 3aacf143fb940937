package webhook

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
)

var digest = provider.Message{ID: "m1", Event: json.RawMessage(`{"type": "receivables.digest", "data": {"customer": "华东<贸易>"}}`)}

func TestConformance(t *testing.T) {
	refusals := map[providertest.Scenario]int{
		providertest.Rejects: http.StatusUnprocessableEntity, providertest.Throttles: http.StatusTooManyRequests,
		providertest.BadCredentials: http.StatusUnauthorized,
	}
	providertest.Run(t, providertest.Subject{
		Kind: Kind, Message: digest, Secrets: []string{"url-token", webhooktest.Secret},
		Start: func(t *testing.T, scenario providertest.Scenario) providertest.Fake {
			garbles := scenario == providertest.Garbles
			if garbles { // Any 200 is an acceptance, so the nonsense has to be in the HTTP itself.
				scenario = providertest.Accepts
			}
			url, offers := providertest.ServeHTTP(t, scenario, nil, func(w http.ResponseWriter, r *http.Request) {
				if status, refuses := refusals[scenario]; refuses {
					http.Error(w, r.URL.String(), status)
				} else if garbles {
					conn, _, err := http.NewResponseController(w).Hijack()
					assert.NoError(t, err)
					defer conn.Close()
					fmt.Fprint(conn, "\xff{\r\n\r\n")
				}
			})
			return providertest.Fake{Offers: offers, Config: map[string]any{"url": url + "?key=url-token", "secret": webhooktest.Secret}}
		},
	})
}

func TestThePublishedVector(t *testing.T) {
	opened, _ := providertest.Open(t, Kind, map[string]any{"url": "http://127.0.0.1:1", "secret": "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"})
	m := provider.Message{ID: "msg_p5jXN8AQM9LWM0D4loKWxJek", Event: json.RawMessage(`{"test": 2432232314}`)}
	require.Equal(t, http.Header{
		"webhook-id": {m.ID}, "webhook-timestamp": {"1614265330"}, "webhook-signature": {"v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="},
	}, opened.(*sender).sign(m, time.Unix(1614265330, 0)))
}

func TestEveryAttemptHasTheSameIDAndTheStatusDecides(t *testing.T) {
	receiver := webhooktest.Start(t)
	opened, _ := providertest.Open(t, Kind, receiver.Config())
	require.True(t, opened.Describe().Idempotent)
	var offers []string
	for want, statuses := range map[provider.Outcome][]int{
		provider.Accepted: {200, 202, 204}, provider.NotTaken: {401, 403, 404, 410, 429},
		provider.Rejected: {400, 413, 422}, provider.Unknown: {302, 409, 500, 503},
	} {
		for _, status := range statuses {
			receiver.SetStatus(status)
			require.Equal(t, want, providertest.Send(t, opened, digest).Results[0].Outcome, status)
			offers = append(offers, digest.ID)
		}
	}
	require.Equal(t, provider.Rejected, providertest.Send(t, opened, provider.Message{ID: "no event"}).Results[0].Outcome)
	require.Equal(t, offers, receiver.Offers())
	require.Equal(t, []webhooktest.Event{
		{ID: digest.ID, Body: digest.Event, Type: "receivables.digest", Data: json.RawMessage(`{"customer": "华东<贸易>"}`)},
	}, receiver.Events())
}

func TestAReceiverRefusesAnotherSecret(t *testing.T) {
	receiver := webhooktest.Start(t)
	config := receiver.Config()
	config["secret"] = "whsec_" + strings.Repeat("QUJD", 8)
	opened, _ := providertest.Open(t, Kind, config)
	require.Equal(t, provider.Result{Outcome: provider.NotTaken, Code: "http_401"}, providertest.Send(t, opened, digest).Results[0])
	require.Empty(t, receiver.Events())
}

func TestASecretMustBeAKeyOfTheStandard(t *testing.T) {
	for _, secret := range []string{"whsec_", "my password", "whsec_" + strings.Repeat("QUJD", 7), "whsec_" + strings.Repeat("QUJD", 22)} {
		config := fmt.Appendf(nil, `{"url": "http://127.0.0.1:1", "secret": %q}`, secret)
		_, err := Kind(egress.New(egress.Anywhere)).Open(provider.Setup{Config: config})
		require.ErrorIs(t, err, errSecret, secret)
		require.Equal(t, "config.secret", problem.From(err).Field)
	}
}
