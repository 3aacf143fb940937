package account

import (
	"context"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var errThrottled = problem.Define(problem.TooMany, "too_many_tries", "too many tries; wait %d min", "尝试次数过多，请 %d 分钟后再试")

// throttle allows a number of attempts in a period that starts with the first attempt.
type throttle struct {
	name     string
	attempts int64
	period   time.Duration
}

// The strictest limit is on one username from one address, so that an attacker cannot easily lock the real user out.
var (
	guessesAtUserFromAddress = throttle{"user from address", 5, 15 * time.Minute}
	guessesAtUser            = throttle{"user", 50, 15 * time.Minute}
	guessesFromAddress       = throttle{"address", 100, 15 * time.Minute}
	applicationsFromAddress  = throttle{"application", 10, time.Hour}
)

// counter is a throttle applied to one subject.
type counter struct {
	throttle
	digest []byte
}

// on returns the counter for a subject. Only a digest is stored, because people sometimes type their password as the
// username.
func (t throttle) on(subject string) counter {
	return counter{t, token.Digest(t.name + "\x00" + subject)}
}

// guessCounters returns the counters for a password guess. The user's counters include the password's hash, so a new
// password lifts the lockout at every address.
func guessCounters(u User, address string) []counter {
	target := u.Username + "\x00" + u.PasswordHash
	return []counter{guessesAtUserFromAddress.on(target + "\x00" + address), guessesAtUser.on(target), guessesFromAddress.on(address)}
}

// recordAttempt counts an attempt before its outcome is known, so that concurrent attempts cannot exceed a limit. An
// attempt that is throttled is rolled back on every counter.
func (a *Accounts) recordAttempt(ctx context.Context, counters ...counter) error {
	return a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		now := a.now()
		for _, m := range counters {
			attempts, until, err := store.RecordAttempt(ctx, tx, m.digest, now, now.Add(m.period))
			if err != nil {
				return err
			}
			if attempts > m.attempts {
				return errThrottled.New(int(math.Ceil(until.Sub(now).Minutes()))).After(until.Sub(now))
			}
		}
		return nil
	})
}

// refundAttempt takes back a correct guess, and clears the earlier failures of the same user from the same address.
func refundAttempt(ctx context.Context, tx *db.Tx, counters []counter) error {
	for _, m := range counters {
		attempts := int64(1)
		if m.throttle == guessesAtUserFromAddress {
			attempts = m.attempts
		}
		if err := store.RefundAttempts(ctx, tx, m.digest, attempts); err != nil {
			return err
		}
	}
	return nil
}
