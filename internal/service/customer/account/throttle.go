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

// throttle allows so many tries in a period that starts with the first.
type throttle struct {
	name   string
	tries  int64
	period time.Duration
}

// The strict limit is for a username from one address, so that a stranger cannot cheaply lock its owner out.
var (
	guessesAtUserFromAddress = throttle{"user from address", 5, 15 * time.Minute}
	guessesAtUser            = throttle{"user", 50, 15 * time.Minute}
	guessesFromAddress       = throttle{"address", 100, 15 * time.Minute}
	applicationsFromAddress  = throttle{"application", 10, time.Hour}
)

// meter is a throttle on one subject.
type meter struct {
	throttle
	digest []byte
}

// on keeps only a digest, since people type their password into the wrong box.
func (t throttle) on(subject string) meter { return meter{t, token.Digest(t.name + "\x00" + subject)} }

// guessMeters count the guesses at one password, so a new password lifts the lockout at every address.
func guessMeters(u User, address string) []meter {
	target := u.Username + "\x00" + u.PasswordHash
	return []meter{guessesAtUserFromAddress.on(target + "\x00" + address), guessesAtUser.on(target), guessesFromAddress.on(address)}
}

// try counts before the outcome is known, so that tries made at once cannot all slip under a limit. One that is refused
// counts nowhere.
func (a *Accounts) try(ctx context.Context, meters ...meter) error {
	return a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		now := a.now()
		for _, m := range meters {
			tries, until, err := store.RecordAttempt(ctx, tx, m.digest, now, now.Add(m.period))
			if err != nil {
				return err
			}
			if tries > m.tries {
				return errThrottled.New(int(math.Ceil(until.Sub(now).Minutes()))).After(until.Sub(now))
			}
		}
		return nil
	})
}

// forgive takes back a guess that was right, and the slips of the same person before it.
func forgive(ctx context.Context, tx *db.Tx, meters []meter) error {
	for _, m := range meters {
		tries := int64(1)
		if m.throttle == guessesAtUserFromAddress {
			tries = m.tries
		}
		if err := store.RefundAttempts(ctx, tx, m.digest, tries); err != nil {
			return err
		}
	}
	return nil
}
