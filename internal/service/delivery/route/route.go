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
const mostWays = 64

// Set is some of a plan's ways, by their places.
type Set uint64

// Has reports whether a way is in the set.
func (s Set) Has(place int) bool { return s&(1<<place) != 0 }

// Way is a channel, as one batch may use it.
type Way struct {
	*store.Channel
	// Tier is its priority, or for a note its place in the batch's own order.
	Tier    int64
	Binding *store.Binding
	// Off is set if it may carry the batch later, but not now. Its messages wait for it, instead of being left out.
	Off bool

	templater provider.Templater
	// otherSignature is set if its provider would add a signature that is not the batch's.
	otherSignature bool
}

// Plan is a batch's ways, best first.
type Plan struct {
	Ways []Way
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
	if plan.Ways, err = waysOf(ctx, q, channels, batch); err != nil {
		return nil, err
	}
	plan.Ways = slices.DeleteFunc(plan.Ways, func(w Way) bool { // Nothing was reserved for one that came later, and is dearer.
		_, priced := batch.Tariff.Rates[w.ID]
		return w.Shared() && !priced && w.Price > batch.Tariff.Reserve
	})
	for i := range plan.Ways {
		way := &plan.Ways[i]
		sender, err := open(*way.Channel) // The channel's own page shows why it cannot be opened.
		way.Off = way.Off || err != nil
		way.templater, _ = sender.(provider.Templater)
		if err == nil && !batch.Staff {
			added := sender.Describe().Signature
			way.otherSignature = added != "" && added != strings.TrimSpace(batch.Version.Signature)
		}
		plan.Uniform = plan.Uniform && !way.otherSignature && !way.Templated && way.Countries == nil && way.Rollout == nil
	}
	return plan, nil
}

// waysOf never gives a real batch a sandbox, nor a rehearsal a real channel.
func waysOf(ctx context.Context, q db.Querier, channels []store.Channel, batch *store.Batch) (ways []Way, err error) {
	var bindings []store.Binding
	if !batch.Staff && slices.ContainsFunc(channels, store.Channel.NeedsBinding) {
		if bindings, err = store.Bindings(ctx, q, batch.Merchant, batch.Version.ID); err != nil {
			return nil, err
		}
	}
	for i, c := range channels {
		place := slices.Index(batch.Channels, c.ID)
		if c.Staff != batch.Staff || IsSandbox(c) != batch.Sandbox || place < 0 && len(batch.Channels) > 0 {
			continue
		}
		way := Way{Channel: &channels[i], Tier: c.Priority, Off: !c.Enabled}
		if batch.Staff {
			if way.Tier = int64(place); place < 0 { // With no order given, the oldest goes first.
				way.Tier = int64(len(ways))
			}
		} else if c.NeedsBinding() {
			at := slices.IndexFunc(bindings, func(b store.Binding) bool { return b.Channel == c.ID })
			if at < 0 {
				continue
			}
			way.Binding, way.Off = &bindings[at], way.Off || bindings[at].State != provider.Passed
		}
		ways = append(ways, way)
	}
	slices.SortStableFunc(ways, func(a, b Way) int { return cmp.Compare(a.Tier, b.Tier) })
	return ways[:min(len(ways), mostWays)], nil
}

// Open reports whether any way could send now.
func (p *Plan) Open() bool { return slices.ContainsFunc(p.Ways, func(w Way) bool { return !w.Off }) }

// AwaitsRecheck reports whether the batch waits for lost replies to be found. All of its ways then do, since another
// would reach the same person who has opted out.
func (p *Plan) AwaitsRecheck(now time.Time) bool {
	return p.batch.Markets() && !p.batch.Test && slices.ContainsFunc(p.Ways, func(w Way) bool { return !w.Off && w.Recheck.HoldsMarketing(now) })
}

// Price is what a part costs on the best of some ways that is not off.
func (p *Plan) Price(ways Set) money.Amount {
	for i, way := range p.Ways {
		if !ways.Has(i) || way.Off {
			continue
		}
		if rate, fixed := p.batch.Tariff.Rates[way.ID]; fixed {
			return rate.Price
		}
		return way.Price
	}
	return 0
}

// Refusal is why no way takes a message.
type Refusal struct {
	Reason messaging.Reason
	Code   string
}

// For returns the ways that take a message. With no ways at all it refuses nothing, since the batch waits for one.
func (p *Plan) For(m *messaging.Message) (ways Set, refusal Refusal) {
	if p.Uniform || len(p.Ways) == 0 {
		return 1<<len(p.Ways) - 1, Refusal{}
	}
	refusal.Reason = messaging.NoRoute
	for i := range p.Ways {
		way := &p.Ways[i]
		if !p.reaches(way, m) {
			continue
		}
		if way.otherSignature {
			refusal.Code = cmp.Or(refusal.Code, "other_signature")
		} else if code := p.refusedValue(way, m); code != "" {
			refusal = Refusal{messaging.ValueRefused, provider.Clip(code, provider.LongestCode)}
		} else {
			ways |= 1 << i
		}
	}
	if ways != 0 {
		return ways, Refusal{}
	}
	return 0, refusal
}

func (p *Plan) reaches(way *Way, m *messaging.Message) bool {
	if p.batch.Staff {
		address := m.Notification().Addresses[way.Address]
		return m.Passed&(1<<way.Tier) == 0 && (way.Address == "" || address != "") && (m.Recipient == messaging.Tester || way.rolledOutTo(m.Recipient, address))
	}
	number := phone.Number(m.Recipient)
	if way.Templated && way.Binding.Abroad == number.Mainland() {
		return false
	}
	return (way.Countries == nil || slices.Contains(way.Countries, number.Region())) && way.rolledOutTo(m.Recipient, "")
}

func (w *Way) rolledOutTo(recipient, address string) bool {
	if w.Rollout == nil || slices.Contains(w.Rollout.Allow, recipient) || slices.Contains(w.Rollout.Allow, address) {
		return true
	}
	return Lot(w.ID.String()+recipient, 100) < w.Rollout.Percent
}

// Lot draws a number below a bound, and always the same for one key.
func Lot(key string, bound int64) int64 {
	sum := sha256.Sum256([]byte(key))
	return int64(binary.BigEndian.Uint32(sum[:])) % bound
}

func (p *Plan) refusedValue(way *Way, m *messaging.Message) string {
	if way.templater == nil {
		return ""
	}
	for _, value := range p.Wording.Fill(m.Values) {
		if code := way.templater.CheckValue(p.batch.Version.Kind, value); code != "" {
			return code
		}
	}
	return ""
}
