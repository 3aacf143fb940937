// Package route decides which channels may carry a batch and each of its messages, and sets a new batch's prices.
// Whether a channel has room, and whether it works, is decided in package dispatch.
package route

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// maxRoutes is the number of bits in a Set.
const maxRoutes = 64

// Set is a set of a plan's routes, with one bit for each index in Plan.Routes.
type Set uint64

// All is the set of all routes.
const All = ^Set(0)

// Has reports whether the route with an index is in the set.
func (s Set) Has(index int) bool { return s&(1<<index) != 0 }

// Route is a channel, as one batch may use it.
type Route struct {
	*store.Channel
	// Tier is the channel's priority or, for notifications, its position in the batch's own order. Lower goes first.
	Tier    int64
	Binding *store.Binding
	// Inactive is set if the channel cannot carry the batch now, but may later. Messages wait for such a route, instead
	// of being suppressed.
	Inactive bool

	templater provider.Templater
	// otherSignature is set if the provider would add a signature that differs from the batch's.
	otherSignature bool
}

// Plan is a batch's routes, best first.
type Plan struct {
	Routes []Route
	// Uniform is set if every route takes every message.
	Uniform bool
	// Wording is nil for notifications.
	Wording *sms.Template

	batch *store.Batch
}

// Opener returns a channel's adapter.
type Opener func(store.Channel) (provider.Sender, error)

// Plan picks a batch's routes.
func (o Options) Plan(open Opener, batch *store.Batch) (*Plan, error) {
	plan := &Plan{batch: batch, Uniform: !batch.Traits().Notification}
	if !batch.Traits().Notification {
		wording, err := batch.Version.Parse()
		if err != nil {
			return nil, err
		}
		plan.Wording = wording
	}
	// A shared channel that was added after the batch began, and costs more than the batch has reserved, is left out.
	plan.Routes = slices.DeleteFunc(routesOf(o.Channels, o.Bindings, batch), func(r Route) bool {
		_, priced := batch.Tariff.Rates[r.ID]
		return r.Shared() && !priced && r.Price > batch.Tariff.Reserve
	})
	for i := range plan.Routes {
		route := &plan.Routes[i]
		route.inspectAdapter(open, batch)
		if route.otherSignature || route.Templated || route.Countries != nil || route.Rollout != nil {
			plan.Uniform = false
		}
	}
	return plan, nil
}

// inspectAdapter completes a route with what only the channel's adapter knows.
func (r *Route) inspectAdapter(open Opener, batch *store.Batch) {
	sender, err := open(*r.Channel)
	r.templater, _ = sender.(provider.Templater)
	if err != nil { // The channel's own page shows why it cannot be opened.
		r.Inactive = true
		return
	}
	if !batch.Traits().Notification {
		added := sender.Describe().Signature
		r.otherSignature = added != "" && added != strings.TrimSpace(batch.Version.Signature)
	}
}

// routesOf returns the channels that a batch may use, best first. A real batch never gets a sandbox, and a sandbox
// batch never gets a real channel.
func routesOf(channels []store.Channel, bindings []store.Binding, batch *store.Batch) (routes []Route) {
	for i, c := range channels {
		position := slices.Index(batch.Channels, c.ID)
		chosen := position >= 0 || len(batch.Channels) == 0
		if !chosen || c.Staff != batch.Traits().Notification || IsSandbox(c) != batch.Sandbox {
			continue
		}
		route := Route{Channel: &channels[i], Tier: c.Priority, Inactive: !c.Enabled}
		switch {
		case batch.Traits().Notification && position >= 0:
			route.Tier = int64(position)
		case batch.Traits().Notification: // With no order given, the oldest channel goes first.
			route.Tier = int64(len(routes))
		case c.NeedsBinding():
			at := slices.IndexFunc(bindings, func(b store.Binding) bool { return b.Channel == c.ID })
			if at < 0 {
				continue
			}
			route.Binding = &bindings[at]
			route.Inactive = route.Inactive || route.Binding.State != provider.Passed
		}
		routes = append(routes, route)
	}
	slices.SortStableFunc(routes, func(a, b Route) int { return cmp.Compare(a.Tier, b.Tier) })
	return routes[:min(len(routes), maxRoutes)]
}

// HasActiveRoute reports whether any route could send now.
func (p *Plan) HasActiveRoute() bool {
	return slices.ContainsFunc(p.Routes, func(r Route) bool { return !r.Inactive })
}

// AwaitsRecheck reports whether the batch must wait while one of its channels looks for lost replies. The batch then
// uses none of its routes, since another would reach the same person, who may have opted out.
func (p *Plan) AwaitsRecheck(now time.Time) bool {
	return p.batch.IsMarketing() && p.batch.Kind.Meets(policy.CheckLostReplies) && slices.ContainsFunc(p.Routes, func(r Route) bool { return !r.Inactive && r.Recheck.HoldsMarketing(now) })
}

// Price returns what a part costs on the best active route of a set.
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
