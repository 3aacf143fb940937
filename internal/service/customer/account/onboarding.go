package account

import (
	"context"
	"fmt"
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

const stateChanged outbox.Topic[ident.Merchant] = "merchant.standing.v1"

var (
	errWrongState   = problem.Define(problem.Conflict, "wrong_state", "this cannot be done to a merchant that is %s", "商户当前状态为 %s，无法执行此操作")
	errNoReason     = problem.Define(problem.Invalid, "required", "give the reason, which the merchant will see", "请填写原因，商户将看到它")
	errNotConfirmed = problem.Define(problem.Unavailable, "not_confirmed",
		"the decision is stored and will take effect, but the ledger has not confirmed it yet", "决定已保存且一定会生效，但发送服务尚未确认")
)

// Decision is an administrator's decision about a merchant.
type Decision string

// The decisions.
const (
	Approve   Decision = "approve"
	Refuse    Decision = "refuse"
	Suspend   Decision = "suspend"
	Reinstate Decision = "reinstate"
)

var transitions = map[Decision]struct {
	from []store.MerchantState
	to   store.MerchantState
}{
	Approve:   {[]store.MerchantState{store.Applied, store.Refused}, store.Active},
	Refuse:    {[]store.MerchantState{store.Applied}, store.Refused},
	Suspend:   {[]store.MerchantState{store.Active}, store.Suspended},
	Reinstate: {[]store.MerchantState{store.Suspended}, store.Active},
}

// Apply creates a merchant that awaits approval, and signs in its owner, who can then watch for the decision.
func (a *Accounts) Apply(ctx context.Context, application merchant.Application, owner Credentials, from LoginRequest) (login Login, err error) {
	m, err := application.Merchant(a.now())
	if cause := problem.From(err); cause != nil {
		return Login{}, cause.At("merchant." + cause.Field)
	}
	u, err := a.newUser(ctx, owner, applicationsFromAddress.on(from.Network))
	if err != nil {
		return Login{}, err
	}
	u.ID = ident.New()
	u.Merchant = m.ID
	u.Role = access.Owner
	err = a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		if err := store.SaveMerchant(ctx, tx, m); err != nil {
			return fmt.Errorf("save merchant: %w", err)
		}
		if err := addUser(ctx, tx, u); err != nil {
			return err
		}
		login, err = a.startLogin(ctx, tx, u, from)
		return err
	})
	return login, err
}

// Reapply replaces an application that is pending or was refused.
func (a *Accounts) Reapply(ctx context.Context, id ident.Merchant, application merchant.Application) (store.Merchant, error) {
	replacement, err := application.Merchant(a.now())
	if err != nil {
		return replacement, err
	}
	return a.changeMerchant(ctx, id, transitions[Approve].from, func(_ *db.Tx, m *store.Merchant) error {
		replacement.ID, replacement.CreatedAt, replacement.FileEncoding = m.ID, m.CreatedAt, m.FileEncoding
		*m = replacement
		return nil
	})
}

// Decide changes a merchant's state. Once it has returned from a suspension, only messages already claimed are sent.
func (a *Accounts) Decide(ctx context.Context, id ident.Merchant, decision Decision, reason string) (store.Merchant, error) {
	transition := transitions[decision]
	reason = strings.TrimSpace(reason)
	if transition.to != store.Active && reason == "" {
		return store.Merchant{}, errNoReason.New().At("reason")
	}
	var event ident.ID
	m, err := a.changeMerchant(ctx, id, transition.from, func(tx *db.Tx, m *store.Merchant) (err error) {
		m.State, m.StateReason = transition.to, reason
		event, err = stateChanged.Put(ctx, a.deps.Outbox, tx, id)
		return err
	})
	if err != nil {
		return m, err
	}
	if !a.deps.Outbox.Deliver(ctx, event) {
		return m, errNotConfirmed.New()
	}
	return m, nil
}

func (a *Accounts) changeMerchant(ctx context.Context, id ident.Merchant, from []store.MerchantState, change func(*db.Tx, *store.Merchant) error) (m store.Merchant, err error) {
	err = a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		if m, err = store.LockMerchant(ctx, tx, id); err != nil {
			return db.OrElse(err, merchant.ErrNotFound.New())
		}
		if !slices.Contains(from, m.State) {
			return errWrongState.New(problem.State(m.State))
		}
		if err := change(tx, &m); err != nil {
			return err
		}
		return store.SaveMerchant(ctx, tx, m)
	})
	return m, err
}

// syncSuspension tells the delivery service whether a merchant is suspended. It repeats until the state that it sent is
// still current, so events may arrive in any order.
func (a *Accounts) syncSuspension(ctx context.Context, id ident.Merchant) error {
	for synced := store.MerchantState(""); ; {
		m, err := store.GetMerchant(ctx, a.deps.DB, id)
		if err != nil || m.State == synced {
			return err
		}
		if err := a.deps.SetSuspended(ctx, id, m.State == store.Suspended); err != nil {
			return fmt.Errorf("set suspension: %w", err)
		}
		synced = m.State
	}
}
