package route

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Refusal says why no route takes a message.
type Refusal struct {
	Reason messaging.Reason
	Code   string
}

// RoutesFor returns the routes that take a message, or why none does. A plan without routes refuses nothing, since the
// batch waits for a channel.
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
			refusal = Refusal{messaging.ValueRefused, provider.Truncate(code, provider.MaxCodeLength)}
		} else {
			routes |= 1 << i
		}
	}
	if routes != 0 {
		return routes, Refusal{}
	}
	return 0, refusal
}

// coversRecipient reports whether a route's address, countries and roll-out include a message's recipient.
func (p *Plan) coversRecipient(route *Route, m *messaging.Message) bool {
	if p.batch.Traits().Notification {
		if m.ExhaustedChannels&(1<<route.Tier) != 0 {
			return false
		}
		address := m.Notification().Addresses[route.Address]
		if route.Address != "" && address == "" {
			return false
		}
		return m.Recipient == messaging.TestRecipient || route.rolledOutTo(m.Recipient, address)
	}
	number := phone.Number(m.Recipient)
	if route.Templated && route.Binding.Abroad == number.Mainland() { // A provider's template is for one or the other.
		return false
	}
	if route.Countries != nil && !slices.Contains(route.Countries, number.Region()) {
		return false
	}
	return route.rolledOutTo(m.Recipient, "")
}

func (r *Route) rolledOutTo(recipient, address string) bool {
	if r.Rollout == nil || slices.Contains(r.Rollout.Allow, recipient) || slices.Contains(r.Rollout.Allow, address) {
		return true
	}
	return HashBucket(r.ID.String()+recipient, 100) < r.Rollout.Percent
}

// HashBucket returns a number below bound, which is always the same for one key.
func HashBucket(key string, bound int64) int64 {
	sum := sha256.Sum256([]byte(key))
	return int64(binary.BigEndian.Uint32(sum[:])) % bound
}

// refusedValue returns the provider's code for the first of a message's values that it would refuse, or "".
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
