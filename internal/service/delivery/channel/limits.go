package channel

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	maxRetryDelay = 24 * time.Hour
	minRate       = 0.001
	// maxPrice refuses what must be a typing mistake, and would overflow in a large campaign.
	maxPrice = "10000"
)

var (
	errDelay   = problem.Define(problem.Invalid, "invalid_field", "each delay must be from 0 to %d", "每个间隔须在 0 至 %d 之间")
	errRate    = problem.Define(problem.Invalid, "invalid_field", "give 0 for no limit, or at least %v", "不限速请填 0，否则不得小于 %v")
	errCountry = problem.Define(problem.Invalid, "invalid_field", "%q is not a country's code such as CN", "%q 不是有效的国家或地区代码（如 CN）")
	errPrice   = problem.Define(problem.Invalid, "invalid_field", "give a price from 0 to %s", "单价须在 0 至 %s 之间")
	errEvents  = problem.Define(problem.Invalid, "invalid_field", "only a merchant's webhook can subscribe to events", "只有商户的 Webhook 通道可以订阅事件")
)

// NewChannel is what a channel is made from.
type NewChannel struct {
	Name     string         `json:"name" minLength:"1" maxLength:"200"`
	Kind     string         `json:"kind" doc:"One of GET /channel-kinds."`
	Config   map[string]any `json:"config,omitempty" doc:"It depends on the kind."`
	Currency string         `json:"currency,omitempty" doc:"Of a platform channel's price: CNY by default. A merchant's channel has the merchant's."`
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
	Priority       *int64            `json:"priority,omitempty" minimum:"-1000000" maximum:"1000000" doc:"A lower one goes first. 0 by default."`
	Weight         *int64            `json:"weight,omitempty" minimum:"0" maximum:"1000" doc:"Its share among the channels of its priority. With 0, the default, it takes what it has room for."`
	Countries      []string          `json:"countries,omitempty" maxItems:"250" doc:"The only ones that it sends to, such as CN. [] for all."`
	Rollout        *store.Rollout    `json:"rollout,omitempty"`
	MaxInFlight    *int64            `json:"max_in_flight,omitempty" minimum:"1" maximum:"1024" doc:"Calls at once. 16 by default."`
	RatePerSecond  *float64          `json:"rate_per_second,omitempty" minimum:"0" maximum:"1000000" doc:"Messages, or parts over SMPP and CMPP, evenly paced. 0, the default, is no limit."`
	TimeoutMS      *int64            `json:"timeout_ms,omitempty" minimum:"50" maximum:"120000" doc:"10000 by default."`
	SlowCallMS     *int64            `json:"slow_call_ms,omitempty" minimum:"0" maximum:"120000" doc:"A call that takes longer is slow. 0, the default, is half of timeout_ms."`
	RetryDelaysMS  []int64           `json:"retry_delays_ms,omitempty" maxItems:"20" doc:"The wait before each retry. [] for no retries."`
	DefaultRetries bool              `json:"default_retries,omitempty" doc:"Go back to the platform's waits, unless retry_delays_ms is given."`
	Price          *string           `json:"price,omitempty" doc:"Of one part, with up to 4 decimals. What is launched keeps its price."`
	Events         []messaging.Event `json:"events,omitempty" maxItems:"10" enum:"message.outcome,campaign.outcome,reply.received,recipient.opted_out" doc:"What a webhook subscribes to."`
	Enabled        *bool             `json:"enabled,omitempty"`
}

func (l Limits) apply(c *store.Channel) error {
	maxMS := maxRetryDelay.Milliseconds()
	if slices.ContainsFunc(l.RetryDelaysMS, func(ms int64) bool { return ms < 0 || ms > maxMS }) {
		return errDelay.New(maxMS).At("retry_delays_ms")
	}
	if l.RetryDelaysMS != nil || l.DefaultRetries {
		c.RetryDelaysMS = l.RetryDelaysMS
	}
	if rate := l.RatePerSecond; rate != nil && *rate != c.RatePerSecond {
		if *rate != 0 && *rate < minRate {
			return errRate.New(minRate).At("rate_per_second")
		}
		c.RatePerSecond = *rate
	}
	if len(l.Events) > 0 && (c.Kind != eventKind || c.Shared()) {
		return errEvents.New().At("events")
	}
	if l.Events != nil {
		c.Events = slices.Compact(slices.Sorted(slices.Values(l.Events)))
	}
	set(&c.Priority, l.Priority)
	set(&c.Weight, l.Weight)
	set(&c.MaxInFlight, l.MaxInFlight)
	set(&c.TimeoutMS, l.TimeoutMS)
	set(&c.SlowCallMS, l.SlowCallMS)
	set(&c.Enabled, l.Enabled)
	return errors.Join(l.applyPrice(c), l.applyCountries(c), l.applyRollout(c))
}

func (l Limits) applyPrice(c *store.Channel) error {
	if l.Price == nil {
		return nil
	}
	price, err := money.Parse(*l.Price)
	if limit, _ := money.Parse(maxPrice); price < 0 || price > limit {
		err = errPrice.New(maxPrice)
	}
	c.Price = price
	return problem.In("price", err)
}

func (l Limits) applyCountries(c *store.Channel) error {
	if l.Countries != nil {
		c.Countries = nil
	}
	for _, typed := range l.Countries {
		code := strings.ToUpper(strings.TrimSpace(typed))
		if !phone.KnownRegion(code) {
			return errCountry.New(typed).At("countries")
		}
		c.Countries = append(c.Countries, code)
	}
	return nil
}

func (l Limits) applyRollout(c *store.Channel) error {
	if l.Rollout == nil {
		return nil
	}
	c.Rollout = nil
	if l.Rollout.Percent == 100 {
		return nil
	}
	c.Rollout = &store.Rollout{Percent: l.Rollout.Percent, Allow: []string{}}
	for i, typed := range l.Rollout.Allow {
		allowed := provider.Truncate(strings.TrimSpace(typed), 254)
		if !c.Staff {
			number, err := phone.Parse(typed, c.Region)
			if err != nil {
				return problem.In(fmt.Sprintf("rollout.allow[%d]", i), err)
			}
			allowed = string(number)
		}
		if allowed != "" {
			c.Rollout.Allow = append(c.Rollout.Allow, allowed)
		}
	}
	return nil
}

func set[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}
