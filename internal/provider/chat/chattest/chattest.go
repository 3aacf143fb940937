// Package chattest is a fake chat service on loopback.
package chattest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
)

// The credentials to put in a config. The access tokens that a Server grants are Token and a serial number.
const (
	Secret = "SECexample"
	Token  = "access-token"
)

// Reply is a service's response. In its Body, $URL stands for the request's URL, with the credentials in it.
type Reply struct {
	// Status is 200 if it is 0.
	Status int
	Body   string
}

// Errcode is an answer in DingTalk's and WeCom's form.
func Errcode(code int) Reply {
	return Reply{Body: fmt.Sprintf(`{"errcode": %d, "errmsg": "$URL"}`, code)}
}

// Service is a kind of channel, and how its service answers.
type Service struct {
	Kind    func(*egress.Client) provider.Kind
	Config  func(url string) map[string]any
	Replies map[providertest.Scenario]Reply
}

// Call is a request that a Server has read.
type Call struct {
	URL  *url.URL
	Body string
}

// Server takes a POST as a message, and a GET as a request for a token.
type Server struct {
	mutex          sync.Mutex
	reply          Reply
	posts, fetches []Call
}

// Run runs the conformance suite on the kind.
func (s Service) Run(t *testing.T) {
	providertest.Run(t, providertest.Subject{
		Kind: s.Kind, Message: Message("逾期提醒"), Secrets: []string{Secret, Token},
		Start: func(t *testing.T, scenario providertest.Scenario) providertest.Fake {
			_, fake := s.start(t, scenario)
			return fake
		},
	})
	t.Run("status 429 is a rate limit under any code", func(t *testing.T) {
		reply := Reply{Status: http.StatusTooManyRequests, Body: s.Replies[providertest.Throttles].Body}
		if rejection := s.Replies[providertest.Rejects].Body; json.Valid([]byte(rejection)) {
			reply.Body = rejection
		}
		require.Equal(t, provider.NotTaken, s.Answer(t, reply).Results[0].Outcome)
	})
}

// Open returns a sender, and the server that it reaches.
func (s Service) Open(t *testing.T, scenario providertest.Scenario) (provider.Sender, *Server) {
	server, fake := s.start(t, scenario)
	sender, _ := providertest.Open(t, s.Kind, fake.Config)
	return sender, server
}

// RequestFor returns the request that a text is sent in.
func (s Service) RequestFor(t *testing.T, text string) Call {
	sender, server := s.Open(t, providertest.Accepts)
	require.Equal(t, provider.Accepted, providertest.Send(t, sender, Message(text)).Results[0].Outcome)
	return server.Posts()[0]
}

// Answer returns how the sender classifies a reply.
func (s Service) Answer(t *testing.T, reply Reply) provider.Answer {
	sender, server := s.Open(t, providertest.Accepts)
	server.SetReply(reply)
	return providertest.Send(t, sender, Message("逾期提醒"))
}

// LargestRequest returns the largest request that escaping can make of a text of the maximum length.
func (s Service) LargestRequest(t *testing.T) string {
	sender, server := s.Open(t, providertest.Accepts)
	for _, unit := range []string{`"`, "\n", "\x01", "\xffa", "\u2028", "&", "<", "<a", "<\na", "](", "款"} {
		providertest.Send(t, sender, Message(strings.Repeat(unit, sender.Describe().MaxTextBytes/len(unit))))
	}
	return slices.MaxFunc(server.Posts(), func(a, b Call) int { return len(a.Body) - len(b.Body) }).Body
}

// RequireRateWithin checks that at the kind's rate, no window of some seconds holds more than a number of calls, even
// if one call is a little late.
func (s Service) RequireRateWithin(t *testing.T, calls int, seconds float64) {
	const slack = 0.1
	sender, _ := s.Open(t, providertest.Accepts)
	require.Positive(t, sender.Describe().RateLimit)
	require.Greater(t, float64(calls)/sender.Describe().RateLimit, seconds+slack)
}

// Message returns a message to the member zhangsan.
func Message(text string) provider.Message {
	return provider.Message{ID: "m1", To: "zhangsan", Subject: "not for a chat", Text: text}
}

func (s Service) start(t *testing.T, scenario providertest.Scenario) (*Server, providertest.Fake) {
	server := &Server{reply: s.Replies[scenario]}
	isMessage := func(r *http.Request) bool { return r.Method == http.MethodPost }
	url, offers := providertest.ServeHTTP(t, scenario, isMessage, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // It is in memory.
		server.mutex.Lock()
		defer server.mutex.Unlock()
		call, reply := Call{URL: r.URL, Body: string(body)}, server.reply
		if isMessage(r) {
			server.posts = append(server.posts, call)
		} else {
			server.fetches = append(server.fetches, call)
		}
		if !isMessage(r) && scenario != providertest.BadCredentials {
			reply = Reply{Body: fmt.Sprintf(`{"errcode": 0, "access_token": "%s%d", "expires_in": 7200}`, Token, len(server.fetches))}
		}
		w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
		fmt.Fprint(w, strings.ReplaceAll(reply.Body, "$URL", r.URL.String())) //nolint:gosec // No browser reads it.
	})
	return server, providertest.Fake{Config: s.Config(url), Offers: offers}
}

// SetReply changes the answer to messages.
func (s *Server) SetReply(reply Reply) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.reply = reply
}

// Posts are the messages that it has read.
func (s *Server) Posts() []Call {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.posts)
}

// Fetches are the requests for a token.
func (s *Server) Fetches() []Call {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.fetches)
}
