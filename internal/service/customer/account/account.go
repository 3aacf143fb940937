// Package account keeps the people who sign in: their passwords, logins, invitations and roles, and how their merchant
// stands with the platform.
//
// A login is a row, so one that is ended can change nothing from then on, on any node. Only its reads use the cache.
package account

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// Platform is the merchant of the administrators, who have none.
const Platform ident.Merchant = 0

const tidyEvery = 10 * time.Minute

// User is a person who signs in to the console.
type User = store.User

// Deps is what the service works with.
type Deps struct {
	DB        *db.DB
	Cache     *cache.Cache
	Outbox    *outbox.Outbox
	Log       *slog.Logger
	Logins    *token.Signer
	PublicURL string
	Clock     func() time.Time
	// SetSuspended stops or frees all of a merchant's sending. It is repeated until it succeeds.
	SetSuspended func(ctx context.Context, merchant ident.Merchant, suspended bool) error
}

// Accounts keeps users.
type Accounts struct {
	deps Deps
	// hashing bounds the memory that password hashes take.
	hashing chan struct{}
}

// New returns the service.
func New(deps Deps) *Accounts {
	a := &Accounts{deps: deps, hashing: make(chan struct{}, hashesAtOnce)}
	standingChanged.Handle(deps.Outbox, a.passOnStanding)
	return a
}

// Run removes what has lapsed, and marks the keys of those whom an earlier release removed, until ctx ends.
func (a *Accounts) Run(ctx context.Context) {
	loop.Run(ctx, a.deps.Log, "tidy accounts", tidyEvery, nil, func(ctx context.Context) (bool, error) {
		return false, errors.Join(store.DeleteExpired(ctx, a.deps.DB, a.now()),
			a.deps.DB.Write(ctx, func(tx *db.Tx) error { return store.RevokeOrphanedKeys(ctx, tx, a.now()) }))
	})
}

func (a *Accounts) now() time.Time { return a.deps.Clock().UTC().Truncate(time.Millisecond) }
