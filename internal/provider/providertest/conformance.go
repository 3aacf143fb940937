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
type Scene string

// The scenarios.
const (
	Accepts        Scene = "accepted"
	Rejects        Scene = "rejected"
	Throttles      Scene = "throttled"
	BadCredentials Scene = "bad credentials"
	// Hangs reads the whole message, and then never responds.
	Hangs Scene = "hung after reading"
	// Garbles reads the whole message, and gives an unreadable response.
	Garbles Scene = "garbled answer"
	// Down has nothing listening.
	Down Scene = "down"

	// These scenarios are run only for a CallbackReader, since the other protocols cannot express them.

	// OptedOut refuses the number because its owner has opted out.
	OptedOut Scene = "opted out"
	// Suspended takes the credentials, but lets the account send nothing.
	Suspended Scene = "account suspended"
)

// Fake is a provider on loopback, set up for one scenario.
type Stage struct {
	Config map[string]any
	// Offers counts the times that the provider has read the message.
	Offers func() int
}

// Subject is an adapter under test, and how to fake its provider.
type Subject struct {
	Kind    func(*egress.Client) provider.Kind
	Message provider.Message
	// Start starts the fake provider. Where the protocol has room for free text, a refusal quotes the Secrets.
	Play func(t *testing.T, scene Scene) Stage
	// Secrets are the credentials in Config.
	Secrets []string
	// Callback is a valid callback for a CallbackReader. Forge, for a provider that signs, returns it with a wrong
	// signature.
	Callback provider.Posted
	Forge    func(provider.Posted) provider.Posted
	// OptOut returns a receipt that reports a number's opt-out, and Reply a reply with all that identifies it. The
	// numbers are in E.164, and may be masked.
	OptOut func(to string) provider.Posted
	Reply  func(from, text string) provider.Posted
}

// CallbackURL is the callback URL of every channel that Open makes.
const CallbackURL = "https://hongyan.example/api/v1/callbacks/c/url-secret"

var outcomes = map[Scene][]provider.Outcome{
	Accepts: {provider.Accepted}, Rejects: {provider.Rejected, provider.Refused}, Throttles: {provider.NotTaken},
	BadCredentials: {provider.NotTaken}, Down: {provider.NotTaken}, Hangs: {provider.Unknown}, Garbles: {provider.Unknown},
}

// Run checks an adapter against the rules of package provider.
func Run(t *testing.T, s Subject) {
	for scene, want := range outcomes {
		t.Run(string(scene), func(t *testing.T) {
			t.Parallel()
			s.play(t, scene, want)
		})
	}
	t.Run("nothing is written after the deadline", func(t *testing.T) {
		stage := s.Play(t, Accepts)
		sender, _ := Open(t, s.Kind, stage.Config)
		require.Equal(t, provider.Accepted, Send(t, sender, s.Message).Results[0].Outcome)
		late, cancel := context.WithDeadline(t.Context(), time.Now().Add(-time.Second))
		defer cancel()
		require.Equal(t, provider.NotTaken, sender.Send(late, []provider.Message{s.Message}).Results[0].Outcome)
		require.Equal(t, 1, stage.Offers())
	})
	t.Run("private addresses are refused", func(t *testing.T) {
		_, err := s.Kind(egress.New(egress.Policy{})).Open(setup(t, s.Play(t, Down).Config))
		require.ErrorIs(t, err, egress.ErrPrivate)
		s.hidesSecrets(t, err)
	})
	t.Run("its form shows no secret", s.checkFields)
	t.Run("callbacks", s.checkCallbacks)
}

func (s Subject) play(t *testing.T, scene Scene, want []provider.Outcome) {
	stage := s.Play(t, scene)
	sender, _ := Open(t, s.Kind, stage.Config)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	if scene == Hangs {
		go func() {
			for ctx.Err() == nil && stage.Offers() == 0 {
				time.Sleep(5 * time.Millisecond)
			}
			cancel()
		}()
	}
	answer := sender.Send(ctx, []provider.Message{s.Message})
	require.Len(t, answer.Results, 1)
	require.Contains(t, want, answer.Results[0].Outcome, answer.Results[0].Code)
	s.hidesSecrets(t, answer, sender.Describe().Host)
	if scene != Accepts {
		require.NotEmpty(t, answer.Results[0].Code)
	}
	if want[0] == provider.Accepted || want[0] == provider.Unknown {
		require.Equal(t, 1, stage.Offers(), "an adapter never retries")
	}
	if scene == Down || scene == BadCredentials || scene == Accepts {
		s.checkOtherCalls(ctx, t, scene, sender)
	}
}

func (s Subject) checkOtherCalls(ctx context.Context, t *testing.T, scene Scene, sender provider.Sender) {
	if checker, ok := sender.(provider.Checker); ok {
		result := checker.Check(ctx)
		s.hidesSecrets(t, result)
		if scene == Down || result.Outcome != provider.Reached { // Not every protocol can try credentials without sending.
			require.Equal(t, outcomes[scene][0], result.Outcome, result.Code)
		}
	}
	if scene == Accepts {
		return
	}
	if finder, ok := sender.(provider.Finder); ok {
		found, err := finder.Find(ctx, []provider.Question{{ID: s.Message.ID, To: s.Message.To, Label: s.Message.Label, SentAt: time.Now()}})
		require.Empty(t, found, "a lookup that fails proves nothing")
		s.hidesSecrets(t, err)
	}
	if templater, ok := sender.(provider.Templater); ok {
		_, err := templater.Catalogue(ctx)
		require.Error(t, err)
		s.hidesSecrets(t, err)
	}
}

// requireNoSecrets checks values that the dispatcher logs or shows. An adapter has no log of its own.
func (s Subject) hidesSecrets(t *testing.T, shown ...any) {
	require.NotEmpty(t, s.Secrets)
	for _, secret := range s.Secrets {
		require.NotContains(t, fmt.Sprintf("%+v", shown), secret)
	}
	if digits := len(s.Message.To); digits > 8 {
		require.NotContains(t, fmt.Sprintf("%+v", shown), s.Message.To[digits-8:])
	}
}

func (s Subject) checkFields(t *testing.T) {
	kind, config := s.Kind(egress.New(egress.Anywhere)), s.Play(t, Down).Config
	require.NotEmpty(t, kind.Title.Chinese)
	for _, f := range kind.Fields {
		require.True(t, f.Label.English != "" && f.Label.Chinese != "", f.Name)
		if !f.Hidden() {
			s.hidesSecrets(t, config[f.Name])
		}
	}
}

const patience = 30 * time.Second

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
	if link, ok := sender.(provider.Link); ok {
		var running sync.WaitGroup
		running.Go(func() { link.Run(t.Context(), inbox) })
		t.Cleanup(running.Wait)
	}
	return sender, inbox
}

// Send makes one call.
func Send(t testing.TB, sender provider.Sender, messages ...provider.Message) provider.Answer {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	answer := sender.Send(ctx, messages)
	require.Len(t, answer.Results, len(messages))
	return answer
}
