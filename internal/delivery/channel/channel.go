package channel

import (
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Channel is a channel as its merchant sees it.
type Channel struct {
	ID      ident.ID `json:"id"`
	Name    string   `json:"name"`
	Kind    string   `json:"kind"`
	Sandbox bool     `json:"sandbox" doc:"Whether it sends nothing."`
	provider.Description
	Lookup        bool      `json:"lookup" doc:"Whether it can be asked about unknown messages."`
	CallbackURL   string    `json:"callback_url,omitempty" doc:"Where its provider posts receipts and replies. It holds a secret."`
	Priority      int64     `json:"priority"`
	MaxInFlight   int64     `json:"max_in_flight"`
	RatePerSecond float64   `json:"rate_per_second" doc:"0 for no limit."`
	TimeoutMS     int64     `json:"timeout_ms"`
	RetryDelaysMS []int64   `json:"retry_delays_ms" doc:"Null for the platform's default."`
	Enabled       bool      `json:"enabled"`
	Fault         string    `json:"fault,omitempty" doc:"The code of why its configuration is no longer allowed, if it is not."`
	CreatedAt     time.Time `json:"created_at"`
}

// NewChannel is what a channel is made from.
type NewChannel struct {
	Name   string         `json:"name" minLength:"1" maxLength:"200"`
	Kind   string         `json:"kind" doc:"http, or sandbox."`
	Config map[string]any `json:"config,omitempty" doc:"It depends on the kind."`
	Limits
}

// ChannelChange holds the fields to change.
type ChannelChange struct { //nolint:revive // It is also the name of a schema, which has no package.
	Name   string         `json:"name,omitempty" maxLength:"200"`
	Config map[string]any `json:"config,omitempty" doc:"Keys that are left out stay, and a null removes one."`
	Limits
}

// Limits is how a channel is used. What is left out stays as it is.
type Limits struct {
	Priority      *int64   `json:"priority,omitempty" minimum:"-1000000" maximum:"1000000" doc:"A lower one goes first. 0 by default."`
	MaxInFlight   *int64   `json:"max_in_flight,omitempty" minimum:"1" maximum:"1024" doc:"Calls at once. 16 by default."`
	RatePerSecond *float64 `json:"rate_per_second,omitempty" minimum:"0" maximum:"1000000" doc:"Messages, evenly paced. 0, the default, is no limit."`
	TimeoutMS     *int64   `json:"timeout_ms,omitempty" minimum:"50" maximum:"120000" doc:"10000 by default."`
	RetryDelaysMS []int64  `json:"retry_delays_ms,omitempty" maxItems:"20" doc:"The wait before each retry."`
	Enabled       *bool    `json:"enabled,omitempty"`
}

func (l Limits) apply(c *store.Channel) error {
	longest := longestRetryDelay.Milliseconds()
	if slices.ContainsFunc(l.RetryDelaysMS, func(ms int64) bool { return ms < 0 || ms > longest }) {
		return errDelay.New(longest).At("retry_delays_ms")
	}
	if l.RetryDelaysMS != nil {
		c.RetryDelaysMS = l.RetryDelaysMS
	}
	if rate := l.RatePerSecond; rate != nil && *rate != c.RatePerSecond {
		if *rate != 0 && *rate < slowestRate {
			return errRate.New(slowestRate).At("rate_per_second")
		}
		c.RatePerSecond, c.PacedUntil = *rate, 0
	}
	set(&c.Priority, l.Priority)
	set(&c.MaxInFlight, l.MaxInFlight)
	set(&c.TimeoutMS, l.TimeoutMS)
	set(&c.Enabled, l.Enabled)
	return nil
}

func set[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

func (s *Service) present(c store.Channel) Channel {
	shown := Channel{
		ID: c.ID, Name: c.Name, Kind: c.Kind, Sandbox: isSandbox(c), Priority: c.Priority, MaxInFlight: c.MaxInFlight,
		RatePerSecond: c.RatePerSecond, TimeoutMS: c.TimeoutMS, RetryDelaysMS: c.RetryDelaysMS, Enabled: c.Enabled,
		CreatedAt: c.CreatedAt,
	}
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
	if _, listens := sender.(provider.Listener); listens {
		shown.CallbackURL = s.publicURL + "/api/v1/callbacks/" + c.ID.String() + "/" + s.callbackSecret(c.ID)
	}
	return shown
}
