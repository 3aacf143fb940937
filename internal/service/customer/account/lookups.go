package account

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// A masked number stands for 10,000 numbers. Honest lookups of unknown numbers seldom share a mask, while guesses at
// the hidden digits all do.
const (
	maxMissesPerMask = 10
	missPeriod       = 24 * time.Hour
)

var (
	errGuessing = problem.Define(problem.TooMany, "too_many_lookups",
		"too many unknown numbers that differ only in the hidden digits were tried; try this one again in %d h, or ask somebody who can see whole numbers",
		"尝试了过多仅隐藏位不同的陌生号码，请 %d 小时后再查询此号码，或请有权查看完整号码的同事协助")
	errNoMiss = errors.New("nothing to count")
)

// ThrottleLookups limits the lookups of full numbers by a user or a key that may see only masked ones. A miss is a
// number that belongs to no customer, and each distinct miss counts once. After too many misses, every number with the
// same mask is refused, even a customer's.
func (a *Accounts) ThrottleLookups(ctx context.Context, merchant ident.Merchant, actor ident.ID, numbers []phone.Number) error {
	numbers = slices.Compact(slices.Sorted(slices.Values(numbers)))
	known := map[phone.Number]bool{}
	keep := func(_ int, c *store.Customer) { known[c.Phone] = true }
	if err := store.CustomersByPhone(ctx, a.deps.DB, merchant, numbers, store.WithID, keep); err != nil {
		return fmt.Errorf("find customers: %w", err)
	}
	if err := store.ArchivedByPhone(ctx, a.deps.DB, merchant, numbers, store.WithID, keep); err != nil {
		return fmt.Errorf("find archived customers: %w", err)
	}
	// Hits take the same lock as misses, so that a hit cannot overtake concurrent guesses. If there is no new miss,
	// errNoMiss rolls the transaction back.
	err := a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		outcome := errNoMiss
		for _, number := range numbers {
			missed, err := a.countLookup(ctx, tx, actor, number, known[number])
			if err != nil {
				return err
			}
			if missed {
				outcome = nil
			}
		}
		return outcome
	})
	if errors.Is(err, errNoMiss) {
		return nil
	}
	return err
}

// countLookup reports whether a lookup is a new miss, and returns a problem if its mask has had too many. It counts
// every lookup against the mask first, and refunds those that are not new misses.
func (a *Accounts) countLookup(ctx context.Context, tx *db.Tx, actor ident.ID, number phone.Number, known bool) (missed bool, _ error) {
	now := a.now()
	digest := func(of string) []byte { return a.deps.Logins.Digest("lookup " + actor.String() + " " + of) }
	mask := digest(phone.Mask(string(number)))
	attempts, until, err := store.RecordAttempt(ctx, tx, mask, now, now.Add(missPeriod))
	if err != nil {
		return false, err
	}
	var repeats int64
	if !known {
		if repeats, _, err = store.RecordAttempt(ctx, tx, digest(string(number)), now, until); err != nil {
			return false, err
		}
	}
	switch wait := until.Sub(now); {
	case repeats <= 1 && attempts > maxMissesPerMask:
		return false, errGuessing.New(int(math.Ceil(wait.Hours()))).After(wait)
	case repeats == 1:
		return true, nil
	}
	return false, store.RefundAttempts(ctx, tx, mask, 1)
}
