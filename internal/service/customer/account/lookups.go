package account

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// A mask stands for 10,000 numbers. The strangers whom a shop looks up seldom share one, and guesses all do.
const missesPerMask, missesLast = 10, 24 * time.Hour

var (
	errGuessing = problem.Define(problem.TooMany, "too_many_lookups",
		"too many unknown numbers that differ only in the hidden digits were tried; try this one again in %d h, or ask somebody who can see whole numbers",
		"尝试了过多仅隐藏位不同的陌生号码，请 %d 小时后再查询此号码，或请有权查看完整号码的同事协助")
	errNoMiss = errors.New("nothing to count")
)

// ThrottleLookups counts the numbers that a user or a key names though they see only masked ones. A miss is a number that
// is no customer's, and counts once. After too many, every number with that mask is refused, a customer's too.
func (a *Accounts) ThrottleLookups(ctx context.Context, merchant ident.Merchant, actor ident.ID, numbers []phone.Number) error {
	numbers = slices.Compact(slices.Sorted(slices.Values(numbers)))
	known := map[phone.Number]bool{}
	keep := func(_ int, c *store.Customer) { known[c.Phone] = true }
	if err := errors.Join(store.CustomersByPhone(ctx, a.deps.DB, merchant, numbers, store.WithID, keep),
		store.ArchivedByPhone(ctx, a.deps.DB, merchant, numbers, store.WithID, keep)); err != nil {
		return err
	}
	// A hit takes its turn with the misses, so that it cannot overtake guesses made at once. It commits nothing.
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

func (a *Accounts) countLookup(ctx context.Context, tx *db.Tx, actor ident.ID, number phone.Number, known bool) (missed bool, _ error) {
	now := a.now()
	digest := func(of string) []byte { return a.deps.Logins.Digest("lookup " + actor.String() + " " + of) }
	mask := digest(phone.Mask(string(number)))
	tries, until, err := store.RecordAttempt(ctx, tx, mask, now, now.Add(missesLast))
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
	case repeats <= 1 && tries > missesPerMask:
		return false, errGuessing.New(int(math.Ceil(wait.Hours()))).After(wait)
	case repeats == 1:
		return true, nil
	}
	return false, store.RefundAttempts(ctx, tx, mask, 1)
}
