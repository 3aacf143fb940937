// Package webhook posts events to a merchant's own system, in the Standard Webhooks format. A message keeps its
// webhook-id on every attempt, so it can be sent again when its outcome is unknown.
package webhook

import (
	"context"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// The bounds that the standard sets on a key, in bytes.
const minKeySize, maxKeySize = 24, 64

var errSecret = problem.Define(problem.Invalid, "invalid_config",
	"give whsec_ and then %d to %d random bytes in base64", "须为 whsec_ 加上 %d 至 %d 个随机字节的 base64 编码")

var fields = []provider.Field{
	{Name: "url", Type: provider.Secret, Required: true, Label: provider.Bilingual("URL", "接收地址")},
	{
		Name: "secret", Type: provider.Secret, Required: true, Label: provider.Bilingual("Signing secret", "签名密钥"),
		Hint: provider.Bilingual("whsec_ and then the output of: openssl rand -base64 32", "whsec_ 加上此命令的输出：openssl rand -base64 32"),
	},
}

// Kind posts through client.
func Kind(client *egress.Client) provider.Kind {
	return provider.Kind{
		Name: "webhook", Title: provider.Bilingual("Webhook", "Webhook"), Staff: true, Fields: fields,
		Hint: provider.Bilingual("Signed events for your own system, as Standard Webhooks.", "以 Standard Webhooks 格式向自有系统推送带签名的事件。"),
		Open: func(setup provider.Setup) (provider.Sender, error) { return open(client, setup) },
	}
}

type sender struct {
	target *egress.Target
	signer *standard.Webhook
	url    string
}

func open(client *egress.Client, setup provider.Setup) (provider.Sender, error) {
	var c struct{ URL, Secret string }
	if err := setup.Decode(fields, &c); err != nil {
		return nil, err
	}
	target, err := client.Target(c.URL, http.Header{"Content-Type": {"application/json"}})
	if err != nil {
		return nil, problem.In("config.url", err)
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(c.Secret, "whsec_"))
	if err != nil || len(key) < minKeySize || len(key) > maxKeySize {
		return nil, errSecret.New(minKeySize, maxKeySize).At("config.secret")
	}
	signer, err := standard.NewWebhookRaw(key)
	if err != nil {
		return nil, err
	}
	return &sender{target: target, signer: signer, url: c.URL}, nil
}

func (s *sender) Describe() provider.Description {
	return provider.Description{Host: s.target.Host(), BatchSize: 1, Destination: s.url, Idempotent: true}
}

func (s *sender) Send(ctx context.Context, messages []provider.Message) provider.Answer {
	m := messages[0]
	if len(m.Event) == 0 {
		return provider.All(messages, provider.Rejected, "no_event")
	}
	response, err := s.target.Do(ctx, egress.Request{Header: s.sign(m, time.Now()), Body: m.Event})
	if err != nil {
		return provider.Unanswered(messages, err)
	}
	if response.Status/100 == 2 {
		return provider.All(messages, provider.Accepted, "")
	}
	answer := provider.ByStatus(messages, response)
	answer.Results[0].Outcome = outcomeOf(response.Status)
	return answer
}

func (s *sender) sign(m provider.Message, at time.Time) http.Header {
	signature, _ := s.signer.Sign(m.ID, at, m.Event) // An HMAC cannot fail.
	return http.Header{
		standard.HeaderWebhookID:        {m.ID},
		standard.HeaderWebhookTimestamp: {strconv.FormatInt(at.Unix(), 10)},
		standard.HeaderWebhookSignature: {signature},
	}
}

func outcomeOf(status int) provider.Outcome {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone, http.StatusTooManyRequests:
		return provider.NotTaken
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return provider.Rejected
	}
	return provider.Unknown
}

// Check only connects, since a receiver may act on anything that is posted.
func (s *sender) Check(ctx context.Context) provider.Result {
	return provider.CheckConnection(ctx, s.target)
}
