package memory

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const mb = 1 << 20

// waiter is some work that waits for room in the background.
type waiter struct{ grant *Grant }

func ask(t *testing.T, b *Budget, need Need) *waiter {
	a := new(waiter)
	go func() { a.grant, _ = b.Await(t.Context(), need) }()
	synctest.Wait()
	return a
}

func (a *waiter) release() {
	a.grant.Release()
	synctest.Wait()
}

func running(askers ...*waiter) (have []bool) {
	for _, a := range askers {
		have = append(have, a.grant != nil)
	}
	return have
}

func inBubble(t *testing.T, test func(t *testing.T, b *Budget)) {
	synctest.Test(t, func(t *testing.T) { test(t, Fixed(256*mb)) })
}

func TestARequestWithNoRoomIsRefusedAfterAWhile(t *testing.T) {
	inBubble(t, func(t *testing.T, b *Budget) {
		larger := ask(t, b, Need{Merchant: 1, Bytes: 300 * mb})
		require.NotNil(t, larger.grant, "what is larger than the budget runs by itself")
		began := time.Now()
		_, err := b.Reserve(t.Context(), Need{Merchant: 2, Bytes: mb})
		require.ErrorIs(t, err, ErrBusy)
		require.Equal(t, []time.Duration{ReserveTimeout, retryAfter}, []time.Duration{time.Since(began), problem.From(err).Wait})
		larger.release()
		require.Equal(t, Usage{Size: 256 * mb, Refused: 1}, b.Usage())
	})
}

func TestTheMerchantWhoHoldsLeastGoesFirst(t *testing.T) {
	inBubble(t, func(t *testing.T, b *Budget) {
		of := func(merchant ident.Merchant) *waiter { return ask(t, b, Need{Merchant: merchant, Bytes: 64 * mb}) }
		greedy := []*waiter{of(1), of(1), of(1)}
		require.Equal(t, []bool{true, true, false}, running(greedy...), "one merchant gets half")
		of(2)
		of(3)
		late := of(4)
		greedy[0].release()
		require.Equal(t, []bool{true, false}, running(late, greedy[2]))
		late.release()
		require.NotNil(t, greedy[2].grant)
	})
}

func TestSmallNeedsDoNotKeepPassingALargeOne(t *testing.T) {
	inBubble(t, func(t *testing.T, b *Budget) {
		first := ask(t, b, Need{Merchant: 1, Bytes: 100 * mb})
		large, small := ask(t, b, Need{Merchant: 2, Bytes: 200 * mb}), ask(t, b, Need{Merchant: 3, Bytes: mb})
		require.Equal(t, []bool{false, false}, running(large, small))
		require.False(t, first.grant.Resize(101*mb))
		first.release()
		require.Equal(t, []bool{true, true}, running(large, small))
	})
}

func TestSlowWorkLeavesRoomForFasterWork(t *testing.T) {
	inBubble(t, func(t *testing.T, b *Budget) {
		var all []*waiter
		for merchant, lane := range []Lane{LongJob, LongJob, LongJob, ShortJob, ShortJob, Request} {
			all = append(all, ask(t, b, Need{Merchant: ident.Merchant(merchant), Bytes: 64 * mb, Lane: lane}))
		}
		require.Equal(t, []bool{true, true, false, true, false, true}, running(all...))
		all[5].release()
		require.False(t, all[0].grant.Resize(65*mb), "nor may a job grow into that room")
	})
}

func TestAJobThatMustBeAloneHoldsUpOnlyJobs(t *testing.T) {
	inBubble(t, func(t *testing.T, b *Budget) {
		before := ask(t, b, Need{Merchant: 1, Bytes: mb, Lane: LongJob})
		lone := ask(t, b, Need{Merchant: 2, Bytes: mb, Lane: ShortJob, Alone: true})
		after, request := ask(t, b, Need{Merchant: 3, Bytes: mb, Lane: ShortJob}), ask(t, b, Need{Merchant: 4, Bytes: mb})
		require.Equal(t, []bool{false, false, true}, running(lone, after, request))
		before.release()
		require.Equal(t, []bool{true, false}, running(lone, after))
		lone.release()
		require.NotNil(t, after.grant)
	})
}

func TestCachedValuesAreEvictedForWork(t *testing.T) {
	inBubble(t, func(t *testing.T, b *Budget) {
		for _, merchant := range []ident.Merchant{2, 1} {
			work := ask(t, b, Need{Merchant: merchant, Bytes: 100 * mb})
			work.grant.Keep(merchant, 100*mb)
			work.release()
		}
		work := ask(t, b, Need{Merchant: 1, Bytes: 56 * mb})
		require.Equal(t, []ident.Merchant{1, 2}, b.CachedMerchants())
		require.True(t, work.grant.Resize(57*mb))
		require.Equal(t, []ident.Merchant{1}, b.CachedMerchants(), "the longest unused goes")
		require.Equal(t, ident.Merchant(1), work.grant.Take())
		require.Equal(t, Usage{Size: 256 * mb, Working: 157 * mb}, b.Usage())
		require.False(t, work.grant.Resize(257*mb))
	})
}
