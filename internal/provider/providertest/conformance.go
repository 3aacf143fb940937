// Package providertest is the suite that every adapter passes, and the tools to test one with.
package providertest

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Scenario is how a fake provider behaves.
type Scenario string

// The scenarios.
const (
	Accepts        Scenario = "accepted"
	Rejects        Scenario = "rejected"
	Throttles      Scenario = "throttled"
	BadCredentials Scenario = "bad credentials"
	// Hangs reads the whole message, and then never responds.
	Hangs Scenario = "hung after reading"
	// Garbles reads the whole message, and gives an unreadable response.
	Garbles Scenario = "garbled answer"
	// Down has nothing listening.
	Down Scenario = "down"

	// These scenarios are run only for a CallbackReader, since the other protocols cannot express them.

	// OptedOut refuses the number because its owner has opted out.
	OptedOut Scenario = "opted out"
	// Suspended takes the credentials, but lets the account send nothing.
	Suspended Scenario = "account suspended"
)

// Fake is a provider on loopback, set up for one scenario.
type Fake struct {
	Config map[string]any
	// Offers counts the times that the provider has read the message.
	Offers func() int
}

// Subject is an adapter under test, and how to fake its provider.
type Subject struct {
	Kind    func(*egress.Client) provider.Kind
	Message provider.Message
	// Start starts the fake provider. Where the protocol has room for free text, a refusal quotes the Secrets.
	Start func(t *testing.T, scenario Scenario) Fake
	// Secrets are the credentials in Config.
	Secrets []string
	// Callback is a valid callback for a CallbackReader. Forge, for a provider that signs, returns it with a wrong
	// signature.
	Callback provider.CallbackRequest
	Forge    func(provider.CallbackRequest) provider.CallbackRequest
	// OptOut returns a receipt that reports a number's opt-out, and Reply a reply with all that identifies it. The
	// numbers are in E.164, and may be masked.
	OptOut func(to string) provider.CallbackRequest
	Reply  func(from, text string) provider.CallbackRequest
}

// CallbackURL is the callback URL of every channel that Open makes.
const CallbackURL = "https://hongyan.example/api/v1/callbacks/c/url-secret"

var outcomes = map[Scenario][]provider.Outcome{
	Accepts: {provider.Accepted}, Rejects: {provider.Rejected, provider.Refused}, Throttles: {provider.NotTaken},
	BadCredentials: {provider.NotTaken}, Down: {provider.NotTaken}, Hangs: {provider.Unknown}, Garbles: {provider.Unknown},
}

// Run checks an adapter against the rules of package provider.
func Run(t *testing.T, s Subject) {
	for scenario, want := range outcomes {
		t.Run(string(scenario), func(t *testing.T) {
			t.Parallel()
			s.checkScenario(t, scenario, want)
		})
	}
	t.Run("nothing is written after the deadline", func(t *testing.T) {
		fake := s.Start(t, Accepts)
		sender, _ := Open(t, s.Kind, fake.Config)
		require.Equal(t, provider.Accepted, Send(t, sender, s.Message).Results[0].Outcome)
		late, cancel := context.WithDeadline(t.Context(), time.Now().Add(-time.Second))
		defer cancel()
		require.Equal(t, provider.NotTaken, sender.Send(late, []provider.Message{s.Message}).Results[0].Outcome)
		require.Equal(t, 1, fake.Offers())
	})
	t.Run("private addresses are refused", func(t *testing.T) {
		_, err := s.Kind(egress.New(egress.Policy{})).Open(setup(t, s.Start(t, Down).Config))
		require.ErrorIs(t, err, egress.ErrPrivate)
		s.requireNoSecrets(t, err)
	})
	t.Run("its form shows no secret", s.checkFields)
	t.Run("callbacks", s.checkCallbacks)
}

func (s Subject) checkScenario(t *testing.T, scenario Scenario, want []provider.Outcome) {
	fake := s.Start(t, scenario)
	sender, _ := Open(t, s.Kind, fake.Config)
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	if scenario == Hangs {
		go func() {
			for ctx.Err() == nil && fake.Offers() == 0 {
				time.Sleep(5 * time.Millisecond)
			}
			cancel()
		}()
	}
	answer := sender.Send(ctx, []provider.Message{s.Message})
	require.Len(t, answer.Results, 1)
	require.Contains(t, want, answer.Results[0].Outcome, answer.Results[0].Code)
	s.requireNoSecrets(t, answer, sender.Describe().Host)
	if scenario != Accepts {
		require.NotEmpty(t, answer.Results[0].Code)
	}
	if want[0] == provider.Accepted || want[0] == provider.Unknown {
		require.Equal(t, 1, fake.Offers(), "an adapter never retries")
	}
	if scenario == Down || scenario == BadCredentials || scenario == Accepts {
		s.checkOtherCalls(ctx, t, scenario, sender)
	}
}

func (s Subject) checkOtherCalls(ctx context.Context, t *testing.T, scenario Scenario, sender provider.Sender) {
	if checker, ok := sender.(provider.Checker); ok {
		result := checker.Check(ctx)
		s.requireNoSecrets(t, result)
		if scenario == Down || result.Outcome != provider.Reached { // Not every protocol can try credentials without sending.
			require.Equal(t, outcomes[scenario][0], result.Outcome, result.Code)
		}
	}
	if scenario == Accepts {
		return
	}
	if finder, ok := sender.(provider.Finder); ok {
		found, err := finder.Find(ctx, []provider.Lookup{{ID: s.Message.ID, To: s.Message.To, Label: s.Message.Label, SentAt: time.Now()}})
		require.Empty(t, found, "a lookup that fails proves nothing")
		s.requireNoSecrets(t, err)
	}
	if templater, ok := sender.(provider.Templater); ok {
		_, err := templater.Catalogue(ctx)
		require.Error(t, err)
		s.requireNoSecrets(t, err)
	}
}

// requireNoSecrets checks values that the dispatcher logs or shows. An adapter has no log of its own.
func (s Subject) requireNoSecrets(t *testing.T, shown ...any) {
	require.NotEmpty(t, s.Secrets)
	for _, secret := range s.Secrets {
		require.NotContains(t, fmt.Sprintf("%+v", shown), secret)
	}
	if digits := len(s.Message.To); digits > 8 {
		require.NotContains(t, fmt.Sprintf("%+v", shown), s.Message.To[digits-8:])
	}
}

func (s Subject) checkFields(t *testing.T) {
	kind, config := s.Kind(egress.New(egress.Anywhere)), s.Start(t, Down).Config
	require.NotEmpty(t, kind.Title.Chinese)
	for _, f := range kind.Fields {
		require.True(t, f.Label.English != "" && f.Label.Chinese != "", f.Name)
		if !f.Hidden() {
			s.requireNoSecrets(t, config[f.Name])
		}
	}
}

const timeout = 30 * time.Second

func setup(t testing.TB, config map[string]any) provider.Setup {
	raw, err := json.Marshal(config)
	require.NoError(t, err)
	return provider.Setup{Config: raw, CallbackURL: CallbackURL}
}

// Open makes a sender. If it is a Receiver, it runs until the test ends, and the Inbox holds what it receives.
func Open(t testing.TB, kind func(*egress.Client) provider.Kind, config map[string]any) (provider.Sender, *Inbox) {
	client, inbox := egress.New(egress.Anywhere), &Inbox{}
	t.Cleanup(client.Close)
	sender, err := kind(client).Open(setup(t, config))
	require.NoError(t, err)
	if receiver, ok := sender.(provider.Receiver); ok {
		var running sync.WaitGroup
		running.Go(func() { receiver.Run(t.Context(), inbox) })
		t.Cleanup(running.Wait)
	}
	return sender, inbox
}

// Send makes one call.
func Send(t testing.TB, sender provider.Sender, messages ...provider.Message) provider.Answer {
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	answer := sender.Send(ctx, messages)
	require.Len(t, answer.Results, len(messages))
	return answer
}
