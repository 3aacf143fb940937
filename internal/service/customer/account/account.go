// Package account manages the users who sign in: their passwords, logins, invitations and roles, and the approval and
// suspension of their merchants.
//
// A login is a database row, so an ended login can change nothing on any node. Only read-only requests use the cache.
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

// Platform is the merchant ID of administrators, who belong to no merchant.
const Platform ident.Merchant = 0

const cleanupInterval = 10 * time.Minute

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
	// SetSuspended stops or resumes all of a merchant's sending. It is retried until it succeeds.
	SetSuspended func(ctx context.Context, merchant ident.Merchant, suspended bool) error
}

// Accounts manages users, logins and one-time links.
type Accounts struct {
	deps Deps
	// hashing is a semaphore that bounds the memory used by concurrent password hashes.
	hashing chan struct{}
}

// New returns the service.
func New(deps Deps) *Accounts {
	a := &Accounts{deps: deps, hashing: make(chan struct{}, maxConcurrentHashes)}
	stateChanged.Handle(deps.Outbox, a.syncSuspension)
	return a
}

// Run deletes expired logins, links and throttles until ctx ends. It also revokes the keys of users whom an earlier
// release removed.
func (a *Accounts) Run(ctx context.Context) {
	loop.Run(ctx, a.deps.Log, "tidy accounts", cleanupInterval, nil, func(ctx context.Context) (bool, error) {
		deleteErr := store.DeleteExpired(ctx, a.deps.DB, a.now())
		revokeErr := a.deps.DB.Write(ctx, func(tx *db.Tx) error { return store.RevokeOrphanedKeys(ctx, tx, a.now()) })
		return false, errors.Join(deleteErr, revokeErr)
	})
}

func (a *Accounts) now() time.Time { return a.deps.Clock().UTC().Truncate(time.Millisecond) }
