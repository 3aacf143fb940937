package channel

import (
	"maps"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Channel is a channel as one of its users sees it.
type Channel struct {
	ID       ident.ID `json:"id"`
	Name     string   `json:"name"`
	Kind     string   `json:"kind"`
	Sandbox  bool     `json:"sandbox" doc:"Whether it sends nothing."`
	Staff    bool     `json:"staff" doc:"Whether it carries messages to staff and systems, instead of SMS."`
	Platform bool     `json:"platform" doc:"Whether it is the platform's, and paid for from the wallet."`
	Linked   bool     `json:"linked" doc:"Whether it holds a connection to its provider, which it keeps while it is off."`
	// These two say what a template needs before it can go through.
	Templated    bool `json:"templated" doc:"Whether its provider takes only templates that it has approved."`
	NeedsBinding bool `json:"needs_binding" doc:"Whether a template must be bound to it and approved."`
	provider.Description
	Config         map[string]any    `json:"config,omitempty" doc:"The keys that are no secret."`
	SecretsInNacos bool              `json:"secrets_in_nacos,omitempty" doc:"Whether its secrets come from Nacos, and cannot be changed here."`
	Lookup         bool              `json:"lookup" doc:"Whether it can be asked about unknown messages."`
	CallbackURL    string            `json:"callback_url,omitempty" doc:"Where its provider posts receipts and replies. It holds a secret."`
	Priority       int64             `json:"priority"`
	Weight         int64             `json:"weight"`
	Countries      []string          `json:"countries" nullable:"false" doc:"Empty for all."`
	Rollout        *store.Rollout    `json:"rollout,omitempty"`
	MaxInFlight    int64             `json:"max_in_flight"`
	RatePerSecond  float64           `json:"rate_per_second" doc:"0 for no limit."`
	TimeoutMS      int64             `json:"timeout_ms"`
	SlowCallMS     int64             `json:"slow_call_ms" doc:"0 for half of timeout_ms."`
	RetryDelaysMS  []int64           `json:"retry_delays_ms" doc:"Null for the platform's default."`
	Price          string            `json:"price" doc:"Of one part."`
	Currency       string            `json:"currency"`
	Events         []messaging.Event `json:"events" nullable:"false" enum:"message.outcome,campaign.outcome,reply.received,recipient.opted_out"`
	Enabled        bool              `json:"enabled"`
	Fault          string            `json:"fault,omitempty" doc:"The code of why its configuration is no longer allowed, if it is not."`
	FailingSince   time.Time         `json:"failing_since,omitzero" required:"false" doc:"Set while its breaker is open, or it is slow."`
	FailureCode    string            `json:"failure_code,omitempty" doc:"The provider's word for that, or slow."`
	ReplyFault     *ReplyFault       `json:"deaf,omitempty" doc:"Set if it has no way to hear replies, so that opt-outs from its marketing are lost."`
	LoginFault     string            `json:"login_fault,omitempty" doc:"The code of why the node that answers cannot log in to its provider, if it cannot."`
	Pulls          []Pull            `json:"pulls,omitempty" doc:"What it fetches from its provider."`
	Recheck        *Recheck          `json:"recheck,omitempty" doc:"Set while replies that a pull may have lost are being asked for again."`
	Malformed      int64             `json:"malformed" doc:"How many of its callbacks and packets were forged or could not be read."`
	CreatedAt      time.Time         `json:"created_at"`
}

// present converts a channel for the API. A merchant sees nothing of how a shared channel reaches its provider.
func (s *Service) present(c store.Channel, to ident.Merchant) Channel {
	shown := Channel{
		ID: c.ID, Name: c.Name, Kind: c.Kind, Sandbox: route.IsSandbox(c), Staff: c.Staff, Platform: c.Shared(), Linked: c.Linked,
		Templated: c.Templated, NeedsBinding: c.NeedsBinding(), Priority: c.Priority, Weight: c.Weight, Countries: append([]string{}, c.Countries...),
		MaxInFlight: c.MaxInFlight, RatePerSecond: c.RatePerSecond, TimeoutMS: c.TimeoutMS, SlowCallMS: c.SlowCallMS, RetryDelaysMS: c.RetryDelaysMS,
		Price: c.Price.In(c.Currency), Currency: c.Currency, Events: append([]messaging.Event{}, c.Events...), Enabled: c.Enabled,
		FailingSince: c.FailingSince, FailureCode: c.FailureCode, CreatedAt: c.CreatedAt,
	}
	if c.Merchant != to {
		return shown
	}
	shown.Rollout, shown.Malformed, shown.Config = c.Rollout, c.Malformed, s.plainConfig(c)
	shown.LoginFault = s.LoginFaults()[c.ID].FailureCode
	shown.SecretsInNacos = c.ManagedSecrets && s.WithNacos
	sender, err := s.Sender(c)
	if err != nil {
		shown.Fault = "internal"
		if cause := problem.From(err); cause != nil {
			shown.Fault = cause.Code
		}
		return shown
	}
	shown.Description = sender.Describe()
	_, shown.Lookup = sender.(provider.Finder)
	if _, listens := sender.(provider.CallbackReader); listens {
		shown.CallbackURL = s.CallbackURL(c.ID) + shown.CallbackFragment
	}
	return shown
}

func (s *Service) plainConfig(c store.Channel) map[string]any {
	kind, _ := s.kind(c.Kind)
	config, _ := s.configOf(c) // One that cannot be read shows as the channel's fault.
	maps.DeleteFunc(config, func(name string, _ any) bool {
		return !slices.ContainsFunc(kind.Fields, func(f provider.Field) bool { return f.Name == name && !f.Hidden() })
	})
	return config
}
