package lease

import (
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

var (
	// ErrUnavailable means that a lease cannot be acquired: it has not expired, or its row has no work left.
	ErrUnavailable = errors.New("the lease is not available")
	// ErrLost is returned to a stale holder.
	ErrLost = errors.New("the lease is lost: the work was cancelled, or another worker has taken it over")
)

// State is the lease columns of one row. Its methods change only the value, so the caller must have locked the row, and
// must save it in the same transaction.
type State struct {
	Token     ident.ID
	ExpiresAt time.Time
}

// Expired reports whether any worker may acquire the lease.
func (s *State) Expired(now time.Time) bool { return !s.ExpiresAt.After(now) }

// Acquire replaces the token, which makes any earlier holder stale, and returns the new one. Callers check Expired first,
// unless they mean to take the work from a live holder.
func (s *State) Acquire(until time.Time) ident.ID {
	s.Token, s.ExpiresAt = ident.New(), until
	return s.Token
}

// HeldBy reports whether token is still the row's token.
func (s *State) HeldBy(token ident.ID) bool { return token != 0 && s.Token == token }

// Renew moves the expiry. Callers check HeldBy first.
func (s *State) Renew(until time.Time) { s.ExpiresAt = until }

// Release clears the token, and lets any worker acquire the lease from availableAt on.
func (s *State) Release(availableAt time.Time) { s.Token, s.ExpiresAt = 0, availableAt }
