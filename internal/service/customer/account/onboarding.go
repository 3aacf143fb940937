package account

import (
	"context"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const standingChanged outbox.Topic[ident.Merchant] = "merchant.standing.v1"

var (
	errStanding = problem.Define(problem.Conflict, "wrong_state", "this cannot be done to a merchant that is %s", "商户当前状态为 %s，无法执行此操作")
	errNoReason = problem.Define(problem.Invalid, "required", "give the reason, which the merchant will see", "请填写原因，商户将看到它")
	errUnheard  = problem.Define(problem.Unavailable, "not_confirmed",
		"the decision is stored and will take effect, but the ledger has not confirmed it yet", "决定已保存且一定会生效，但发送服务尚未确认")
)

// Decision is the administrator's word on a merchant.
type Decision string

// The decisions.
const (
	Approve   Decision = "approve"
	Refuse    Decision = "refuse"
	Suspend   Decision = "suspend"
	Reinstate Decision = "reinstate"
)

var decisions = map[Decision]struct {
	from []store.MerchantState
	to   store.MerchantState
}{
	Approve:   {[]store.MerchantState{store.Applied, store.Refused}, store.Active},
	Refuse:    {[]store.MerchantState{store.Applied}, store.Refused},
	Suspend:   {[]store.MerchantState{store.Active}, store.Suspended},
	Reinstate: {[]store.MerchantState{store.Suspended}, store.Active},
}

// Apply makes a merchant that waits for the administrator, and signs in its owner, who can follow the decision.
func (a *Accounts) Apply(ctx context.Context, application merchant.Application, owner Credentials, from LoginRequest) (login Login, err error) {
	m, err := application.Merchant(a.now())
	if cause := problem.From(err); cause != nil {
		return Login{}, cause.At("merchant." + cause.Field)
	}
	u, err := a.newUser(ctx, owner, applicationsFromAddress.on(from.Network))
	if err != nil {
		return Login{}, err
	}
	u.ID, u.Merchant, u.Role = ident.New(), m.ID, access.Owner
	err = a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		if err := store.SaveMerchant(ctx, tx, m); err != nil {
			return err
		}
		if err := addUser(ctx, tx, u); err != nil {
			return err
		}
		login, err = a.start(ctx, tx, u, from)
		return err
	})
	return login, err
}

// Reapply replaces an application that waits or was refused.
func (a *Accounts) Reapply(ctx context.Context, id ident.Merchant, application merchant.Application) (store.Merchant, error) {
	anew, err := application.Merchant(a.now())
	if err != nil {
		return anew, err
	}
	return a.changeMerchant(ctx, id, decisions[Approve].from, func(_ *db.Tx, m *store.Merchant) error {
		anew.ID, anew.CreatedAt, anew.FileEncoding = m.ID, m.CreatedAt, m.FileEncoding
		*m = anew
		return nil
	})
}

// Decide changes a merchant's standing. Once a suspension is answered, only calls already marked go out.
func (a *Accounts) Decide(ctx context.Context, id ident.Merchant, decision Decision, reason string) (store.Merchant, error) {
	rule, reason := decisions[decision], strings.TrimSpace(reason)
	if rule.to != store.Active && reason == "" {
		return store.Merchant{}, errNoReason.New().At("reason")
	}
	var event ident.ID
	m, err := a.changeMerchant(ctx, id, rule.from, func(tx *db.Tx, m *store.Merchant) (err error) {
		m.State, m.StateReason = rule.to, reason
		event, err = standingChanged.Put(ctx, a.deps.Outbox, tx, id)
		return err
	})
	if err == nil && !a.deps.Outbox.Deliver(ctx, event) {
		err = errUnheard.New()
	}
	return m, err
}

func (a *Accounts) changeMerchant(ctx context.Context, id ident.Merchant, from []store.MerchantState, change func(*db.Tx, *store.Merchant) error) (m store.Merchant, err error) {
	err = a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		if m, err = store.LockMerchant(ctx, tx, id); err != nil {
			return db.OrElse(err, merchant.ErrNotFound.New())
		}
		if !slices.Contains(from, m.State) {
			return errStanding.New(problem.State(m.State))
		}
		if err := change(tx, &m); err != nil {
			return err
		}
		return store.SaveMerchant(ctx, tx, m)
	})
	return m, err
}

// passOnStanding repeats until what it passed on is still true, so events that overtake one another do no harm.
func (a *Accounts) passOnStanding(ctx context.Context, id ident.Merchant) error {
	for passed := store.MerchantState(""); ; {
		m, err := store.GetMerchant(ctx, a.deps.DB, id)
		if err != nil || m.State == passed {
			return err
		}
		if err := a.deps.SetSuspended(ctx, id, m.State == store.Suspended); err != nil {
			return err
		}
		passed = m.State
	}
}
