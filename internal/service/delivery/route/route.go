// Package route says which channels may carry a message. What room they have, and whether they work, is the
// dispatcher's to know.
package route

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// A Set has a bit for each.
const maxRoutes = 64

// Set is some of a plan's ways, by their places.
type Set uint64

// All is the set of all routes.
const All = ^Set(0)

// Has reports whether the route with an index is in the set.
func (s Set) Has(index int) bool { return s&(1<<index) != 0 }

// Route is a channel, as one batch may use it.
type Route struct {
	*store.Channel
	// Tier is its priority, or for a note its place in the batch's own order.
	Tier    int64
	Binding *store.Binding
	// Inactive is set if it may carry the batch later, but not now. Its messages wait for it, instead of being left out.
	Inactive bool

	templater provider.Templater
	// otherSignature is set if its provider would add a signature that is not the batch's.
	otherSignature bool
}

// Plan is a batch's ways, best first.
type Plan struct {
	Routes []Route
	// Uniform is set if every way takes every message.
	Uniform bool
	// Wording is nil for notes.
	Wording *sms.Template

	batch *store.Batch
}

// Opener returns a channel's adapter.
type Opener func(store.Channel) (provider.Sender, error)

// NewPlan picks a batch's ways from all of its merchant's channels.
func NewPlan(ctx context.Context, q db.Querier, open Opener, channels []store.Channel, batch *store.Batch) (plan *Plan, err error) {
	plan = &Plan{batch: batch, Uniform: !batch.Staff}
	if !batch.Staff {
		if plan.Wording, err = batch.Version.Parse(); err != nil {
			return nil, err
		}
	}
	if plan.Routes, err = routesOf(ctx, q, channels, batch); err != nil {
		return nil, err
	}
	plan.Routes = slices.DeleteFunc(plan.Routes, func(r Route) bool { // Nothing was reserved for one that came later, and is dearer.
		_, priced := batch.Tariff.Rates[r.ID]
		return r.Shared() && !priced && r.Price > batch.Tariff.Reserve
	})
	for i := range plan.Routes {
		route := &plan.Routes[i]
		sender, err := open(*route.Channel) // The channel's own page shows why it cannot be opened.
		route.Inactive = route.Inactive || err != nil
		route.templater, _ = sender.(provider.Templater)
		if err == nil && !batch.Staff {
			added := sender.Describe().Signature
			route.otherSignature = added != "" && added != strings.TrimSpace(batch.Version.Signature)
		}
		plan.Uniform = plan.Uniform && !route.otherSignature && !route.Templated && route.Countries == nil && route.Rollout == nil
	}
	return plan, nil
}

// routesOf never gives a real batch a sandbox, nor a rehearsal a real channel.
func routesOf(ctx context.Context, q db.Querier, channels []store.Channel, batch *store.Batch) (routes []Route, err error) {
	var bindings []store.Binding
	if !batch.Staff && slices.ContainsFunc(channels, store.Channel.NeedsBinding) {
		if bindings, err = store.Bindings(ctx, q, batch.Merchant, batch.Version.ID); err != nil {
			return nil, err
		}
	}
	for i, c := range channels {
		index := slices.Index(batch.Channels, c.ID)
		if c.Staff != batch.Staff || IsSandbox(c) != batch.Sandbox || index < 0 && len(batch.Channels) > 0 {
			continue
		}
		route := Route{Channel: &channels[i], Tier: c.Priority, Inactive: !c.Enabled}
		if batch.Staff {
			if route.Tier = int64(index); index < 0 { // With no order given, the oldest goes first.
				route.Tier = int64(len(routes))
			}
		} else if c.NeedsBinding() {
			at := slices.IndexFunc(bindings, func(b store.Binding) bool { return b.Channel == c.ID })
			if at < 0 {
				continue
			}
			route.Binding, route.Inactive = &bindings[at], route.Inactive || bindings[at].State != provider.Passed
		}
		routes = append(routes, route)
	}
	slices.SortStableFunc(routes, func(a, b Route) int { return cmp.Compare(a.Tier, b.Tier) })
	return routes[:min(len(routes), maxRoutes)], nil
}

// HasActiveRoute reports whether any way could send now.
func (p *Plan) HasActiveRoute() bool {
	return slices.ContainsFunc(p.Routes, func(r Route) bool { return !r.Inactive })
}

// AwaitsRecheck reports whether the batch waits for lost replies to be found. All of its ways then do, since another
// would reach the same person who has opted out.
func (p *Plan) AwaitsRecheck(now time.Time) bool {
	return p.batch.IsMarketing() && !p.batch.Test && slices.ContainsFunc(p.Routes, func(r Route) bool { return !r.Inactive && r.Recheck.HoldsMarketing(now) })
}

// Price is what a part costs on the best of some ways that is not off.
func (p *Plan) Price(routes Set) money.Amount {
	for i, route := range p.Routes {
		if !routes.Has(i) || route.Inactive {
			continue
		}
		if rate, fixed := p.batch.Tariff.Rates[route.ID]; fixed {
			return rate.Price
		}
		return route.Price
	}
	return 0
}

// Refusal is why no way takes a message.
type Refusal struct {
	Reason messaging.Reason
	Code   string
}

// RoutesFor returns the ways that take a message. With no ways at all it refuses nothing, since the batch waits for one.
func (p *Plan) RoutesFor(m *messaging.Message) (routes Set, refusal Refusal) {
	if p.Uniform || len(p.Routes) == 0 {
		return 1<<len(p.Routes) - 1, Refusal{}
	}
	refusal.Reason = messaging.NoRoute
	for i := range p.Routes {
		route := &p.Routes[i]
		if !p.coversRecipient(route, m) {
			continue
		}
		if route.otherSignature {
			refusal.Code = cmp.Or(refusal.Code, "other_signature")
		} else if code := p.refusedValue(route, m); code != "" {
			refusal = Refusal{messaging.ValueRefused, provider.Clip(code, provider.LongestCode)}
		} else {
			routes |= 1 << i
		}
	}
	if routes != 0 {
		return routes, Refusal{}
	}
	return 0, refusal
}

func (p *Plan) coversRecipient(route *Route, m *messaging.Message) bool {
	if p.batch.Staff {
		address := m.Notification().Addresses[route.Address]
		return m.ExhaustedChannels&(1<<route.Tier) == 0 && (route.Address == "" || address != "") && (m.Recipient == messaging.TestRecipient || route.rolledOutTo(m.Recipient, address))
	}
	number := phone.Number(m.Recipient)
	if route.Templated && route.Binding.Abroad == number.Mainland() {
		return false
	}
	return (route.Countries == nil || slices.Contains(route.Countries, number.Region())) && route.rolledOutTo(m.Recipient, "")
}

func (r *Route) rolledOutTo(recipient, address string) bool {
	if r.Rollout == nil || slices.Contains(r.Rollout.Allow, recipient) || slices.Contains(r.Rollout.Allow, address) {
		return true
	}
	return HashBucket(r.ID.String()+recipient, 100) < r.Rollout.Percent
}

// HashBucket draws a number below a bound, and always the same for one key.
func HashBucket(key string, bound int64) int64 {
	sum := sha256.Sum256([]byte(key))
	return int64(binary.BigEndian.Uint32(sum[:])) % bound
}

func (p *Plan) refusedValue(route *Route, m *messaging.Message) string {
	if route.templater == nil {
		return ""
	}
	for _, value := range p.Wording.Fill(m.Values) {
		if code := route.templater.CheckValue(p.batch.Version.Kind, value); code != "" {
			return code
		}
	}
	return ""
}
