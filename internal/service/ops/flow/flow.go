// Package flow applies rate limits to requests and single messages. A refused request counts against no limit.
//
// A crash loses the counts. While the counts cannot be reached everything is admitted, since a login code that is not
// sent does more harm than a limit that is exceeded.
package flow

import (
	"context"
	"encoding/base64"
	"log/slog"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/limit"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const (
	// loginRequests is in no profile, so that no setting keeps the administrator from signing in to undo it.
	loginRequests = 600
	digestBytes   = 15
	// repeatTTL is how long the same request for a single message is admitted without counting.
	repeatTTL = time.Minute
)

// Deps is what flow control works with.
type Deps struct {
	Settings func() Settings
	// Requests and Numbers are separate, so that a flood of addresses pushes no number out of memory.
	Requests, Numbers limit.Limiter
	// Digest is a keyed hash, the same on every node.
	Digest func(purpose, value string) []byte
	Log    *slog.Logger
}

// Control admits or refuses requests and single messages.
type Control struct {
	deps Deps

	mutex    sync.Mutex
	refusals map[ident.Merchant]int64
}

// New returns the control.
func New(deps Deps) *Control { return &Control{deps: deps, refusals: map[ident.Merchant]int64{}} }

// TakeRefusals returns how often each merchant was refused since the last call. Unauthenticated callers count as
// merchant 0.
func (c *Control) TakeRefusals() map[ident.Merchant]int64 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	taken := c.refusals
	c.refusals = map[ident.Merchant]int64{}
	return taken
}

// Caller is who makes a request. An unauthenticated caller has only an address.
type Caller struct {
	Address  string
	Merchant ident.Merchant
	// Actor is a key or a user.
	Actor ident.ID
}

// AdmitRequest counts a request, also against any tighter limits that its merchant has on such work.
func (c *Control) AdmitRequest(ctx context.Context, by Caller, tighter ...Limit) error {
	set := c.newWindowSet()
	set.add(by.Address, AddressRequests)
	if by.Actor != 0 {
		merchant := ident.ID(by.Merchant).String()
		set.add(by.Actor.String(), KeyRequests)
		set.add(merchant, MerchantRequests)
		set.add(merchant, tighter...)
	}
	_, err := c.take(ctx, by.Merchant, c.deps.Requests, set, errRequests)
	return err
}

// AdmitLoginRequest takes the place of AdmitRequest for signing in, and for what a user asks about their own login.
func (c *Control) AdmitLoginRequest(ctx context.Context, by Caller) error {
	subject := by.Address
	if by.Actor != 0 {
		subject = by.Actor.String()
	}
	window := limit.Window{Key: "login:" + subject, Span: time.Minute, Limit: loginRequests}
	_, err := c.take(ctx, by.Merchant, c.deps.Requests, &windowSet{windows: []limit.Window{window}, counted: []*phrase{aboutLogins}}, errRequests)
	return err
}

// AdmitSingle counts a single message against its number. Marketing counts as a notice.
//
// The request is a digest of the idempotency key and the body, or nil without a key. One that was admitted in the last
// minute, and not undone, is admitted again and counts nothing. The undo is never nil, and takes back what this call
// has counted.
func (c *Control) AdmitSingle(ctx context.Context, merchant ident.Merchant, to phone.Number, kind sms.Kind, request []byte) (undo func(), err error) {
	number, fromMerchant := c.subjects(merchant, to)
	set := c.newWindowSet()
	if kind == sms.Code {
		set.add(fromMerchant, CodesPerMinute, CodesPerHour, CodesPerDay)
		set.add(number, AllCodesPerMinute, AllCodesPerHour, AllCodesPerDay)
	} else {
		set.add(fromMerchant, NoticesPerMinute, NoticesPerHour, NoticesPerDay)
	}
	if request != nil {
		key := "request:" + merchant.String() + ":" + base64.RawURLEncoding.EncodeToString(c.deps.Digest("flow control request", string(request))[:digestBytes])
		set.windows = append(set.windows, limit.Window{Key: key, Span: repeatTTL, Limit: 1, Marker: true})
	}
	verdict, err := c.take(ctx, merchant, c.deps.Numbers, set, errNumber)
	if verdict.Undo == nil {
		return func() {}, err
	}
	return sync.OnceFunc(func() {
		if err := verdict.Undo(context.WithoutCancel(ctx)); err != nil {
			c.deps.Log.WarnContext(ctx, "flow control cannot take back a count", "error", err)
		}
	}), nil
}

// ForgetNumber drops a merchant's counts of an erased customer. The count of all merchants' codes is not the merchant's
// to drop, and goes on protecting the number.
func (c *Control) ForgetNumber(ctx context.Context, merchant ident.Merchant, to phone.Number) error {
	_, fromMerchant := c.subjects(merchant, to)
	set := c.newWindowSet()
	set.add(fromMerchant, CodesPerMinute, CodesPerHour, CodesPerDay, NoticesPerMinute, NoticesPerHour, NoticesPerDay)
	return c.deps.Numbers.Forget(ctx, set.windows...)
}

func (c *Control) subjects(merchant ident.Merchant, to phone.Number) (number, fromMerchant string) {
	number = base64.RawURLEncoding.EncodeToString(c.deps.Digest("flow control", string(to))[:digestBytes])
	return number, merchant.String() + ":" + number
}

// windowSet holds the windows that must all have room, and a description of what each counts.
type windowSet struct {
	inForce Limits
	windows []limit.Window
	counted []*phrase
}

func (c *Control) newWindowSet() *windowSet {
	settings := c.deps.Settings()
	return &windowSet{inForce: *settings.Of(settings.Profile)}
}

// add appends a window for each limit. The key leaves out the profile, so that a switch of profile keeps the counts.
func (d *windowSet) add(subject string, limits ...Limit) {
	for _, l := range limits {
		d.windows = append(d.windows, limit.Window{Key: l.Name() + ":" + subject, Span: rules[l].span, Limit: d.inForce[l]})
		d.counted = append(d.counted, rules[l].counts)
	}
}

func (c *Control) take(ctx context.Context, merchant ident.Merchant, from limit.Limiter, set *windowSet, refusal *problem.Definition) (limit.Verdict, error) {
	verdict, err := from.Take(ctx, set.windows...)
	switch {
	case err != nil:
		c.deps.Log.WarnContext(ctx, "flow control cannot count, and admits", "error", err)
	case !verdict.Allowed():
		c.mutex.Lock()
		c.refusals[merchant]++
		c.mutex.Unlock()
		return verdict, refuse(refusal, set.counted[verdict.Full], set.windows[verdict.Full], verdict.Wait)
	}
	return verdict, nil
}
