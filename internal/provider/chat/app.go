package chat

import (
	"context"
	"encoding/json"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"time"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// memberID excludes what the services read as a list of members, or as all of them: a comma, a bar, @all.
var memberID = regexp.MustCompile(`^[\pL\pN_-][\pL\pN_.@-]*$`)

// maxMemberIDLength is checked apart from the pattern, where a counted repeat would cost megabytes.
const maxMemberIDLength = 64

// AgentField is the number of an app.
func AgentField() provider.Field {
	return provider.Field{
		Name: "agent_id", Type: provider.Integer, Required: true, Min: 1, Max: min(999_999_999_999, math.MaxInt),
		Label: provider.Bilingual("AgentId", "AgentId"),
	}
}

// EndpointField is the base of a service's API.
func EndpointField(defaultURL string) provider.Field {
	return provider.Field{Name: "endpoint", Type: provider.Text, Advanced: true, Default: defaultURL, Label: provider.Bilingual("Endpoint", "接口地址")}
}

// App describes a service's API for sending a text to one member of a company.
type App struct {
	Limits
	Codes Codes
	// Account tells this app from the others at its endpoint.
	Account string
	// A GET of TokenPath with Credentials returns the access token. What Compose builds is posted to SendPath with it.
	TokenPath, SendPath string
	Credentials         url.Values
	Compose             func(member, text string) Object
	// RejectionCode is for a service that can report success and yet skip the member. It returns a code, or "".
	RejectionCode func(body []byte) string
}

// Open returns the sender for the URL in an EndpointField.
func (a App) Open(client *egress.Client, endpoint string) (provider.Sender, error) {
	target, err := jsonTarget(client, "endpoint", endpoint)
	if err != nil {
		return nil, err
	}
	s := &appSender{app: a, target: target, endpoint: endpoint}
	s.tokens = newTokenCache(s.fetchToken)
	return s, nil
}

type appSender struct {
	app      App
	target   *egress.Target
	endpoint string
	tokens   *tokenCache
}

func (s *appSender) Describe() provider.Description {
	return s.app.describe(s.target, s.endpoint+" "+s.app.Account)
}

func (s *appSender) Send(ctx context.Context, messages []provider.Message) provider.Answer {
	m := messages[0]
	if !memberID.MatchString(m.To) || utf8.RuneCountInString(m.To) > maxMemberIDLength {
		return provider.All(messages, provider.Rejected, "invalid_address")
	}
	token, failure := s.tokens.get(ctx, time.Now())
	if failure != nil {
		return provider.Answer{Results: []provider.Result{failure.result()}, RetryAfter: failure.retryAfter}
	}
	response, err := s.target.Do(ctx, egress.Request{
		Path: s.app.SendPath, Query: "access_token=" + url.QueryEscape(token.text), Body: s.app.Compose(m.To, sanitize(m.Text)).JSON(),
	})
	if err != nil {
		return provider.Unanswered(messages, err)
	}
	if code, _ := codeOf(response.Body); s.app.Codes[code].staleToken {
		s.tokens.invalidate(token)
	}
	answer := s.app.Codes.Read(messages, response)
	if s.app.RejectionCode != nil && answer.Results[0].Outcome == provider.Accepted {
		if code := s.app.RejectionCode(response.Body); code != "" {
			return provider.All(messages, provider.Rejected, code)
		}
	}
	return answer
}

// Check bypasses the cache, since a cached token stays valid after its secret has changed.
func (s *appSender) Check(ctx context.Context) provider.Result {
	if _, failure := s.fetchToken(ctx); failure != nil {
		return failure.result()
	}
	return provider.Result{Outcome: provider.Accepted}
}

func (s *appSender) fetchToken(ctx context.Context) (tokenResponse, *tokenFailure) {
	response, err := s.target.Do(ctx, egress.Request{Method: http.MethodGet, Path: s.app.TokenPath, Query: s.app.Credentials.Encode()})
	if err != nil {
		return tokenResponse{}, &tokenFailure{code: egress.CodeOf(err)}
	}
	if answer := s.app.Codes.Read(make([]provider.Message, 1), response); answer.Results[0].Outcome != provider.Accepted {
		return tokenResponse{}, &tokenFailure{code: answer.Results[0].Code, retryAfter: answer.RetryAfter}
	}
	var granted tokenResponse
	if json.Unmarshal(response.Body, &granted) != nil || granted.Token == "" {
		return tokenResponse{}, &tokenFailure{code: provider.Unreadable}
	}
	return granted, nil
}
