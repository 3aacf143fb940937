package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var errPanicked = errors.New("panicked")

// behindAWrite runs some calls while a merchant's transaction is open, and ends that once all of them wait, in order.
func behindAWrite(t deliverytest.T, l *ledger.Ledger, merchant ident.Merchant, calls ...func() error) []error {
	var all sync.WaitGroup
	begun, end := make(chan struct{}), make(chan struct{})
	errs := make([]error, len(calls)+1)
	all.Go(func() {
		errs[len(calls)] = l.Write(t.Context(), merchant, func(*ledger.Tx) error {
			close(begun)
			<-end
			return nil
		})
	})
	<-begun
	for i, call := range calls {
		all.Go(func() {
			defer func() {
				if recover() != nil {
					errs[i] = errPanicked
				}
			}()
			errs[i] = call()
		})
		require.Eventually(t, func() bool { return l.Waiting() == i+1 }, time.Minute, 100*time.Microsecond)
	}
	close(end)
	all.Wait()
	require.NoError(t, errs[len(calls)])
	return errs[:len(calls)]
}

// sums is a group whose items add to a merchant's daily quota, and which notes its transactions.
type sums struct {
	ledger.Group[int64]
	merchant ident.Merchant
	tried    [][]int64
	fail     func(amount int64) error
}

func newSums(t *testing.T) *sums {
	env, node := deliverytest.Start(t)
	s := &sums{merchant: env.Merchant(), fail: func(int64) error { return nil }}
	s.Ledger = node.Ledger
	s.Steps = func(_ context.Context, amounts []int64) ledger.Steps {
		return ledger.Steps{Write: func(tx *ledger.Tx) error {
			s.tried = append(s.tried, amounts)
			for _, amount := range amounts {
				tx.Account(s.merchant).Quota.Daily += amount
				if err := s.fail(amount); err != nil {
					return err
				}
			}
			return nil
		}}
	}
	return s
}

func (s *sums) add(ctx context.Context, item ledger.Item[int64]) func() error {
	item.Merchants = []ident.Merchant{s.merchant}
	return func() error { return s.Submit(ctx, item) }
}

func (s *sums) addAll(t *testing.T, amounts ...int64) []error {
	var calls []func() error
	for _, amount := range amounts {
		calls = append(calls, s.add(t.Context(), ledger.Item[int64]{Value: amount}))
	}
	return behindAWrite(t, s.Ledger, s.merchant, calls...)
}

func (s *sums) total(t *testing.T) int64 {
	account, err := store.GetAccount(t.Context(), s.Ledger.DB, s.merchant)
	require.NoError(t, err)
	return account.Quota.Daily
}

func TestAllThatWaitsIsOneCommitEvenIfItsCallersHaveGone(t *testing.T) {
	s := newSums(t)
	gone, hangUp := context.WithCancel(t.Context())
	hangUp()
	errs := behindAWrite(t, s.Ledger, s.merchant,
		s.add(gone, ledger.Item[int64]{Value: 1}), s.add(t.Context(), ledger.Item[int64]{Value: 2}), s.add(gone, ledger.Item[int64]{Value: 4}))
	require.NoError(t, errors.Join(errs...))
	require.Equal(t, [][]int64{{1, 2, 4}}, s.tried)
	require.EqualValues(t, 7, s.total(t))
}

func TestABadItemFailsAlone(t *testing.T) {
	s, bad := newSums(t), errors.New("bad")
	s.fail = func(amount int64) error { return map[int64]error{4: bad, 32: bad}[amount] }
	require.Equal(t, []error{nil, nil, bad, nil, nil, bad, nil}, s.addAll(t, 1, 2, 4, 8, 16, 32, 64))
	require.EqualValues(t, 127-4-32, s.total(t))
}

func TestAGroupThatMayHaveCommittedIsNotTriedAgain(t *testing.T) {
	s := newSums(t)
	s.fail = func(int64) error { return fmt.Errorf("%w: the connection broke", db.ErrCommit) }
	for _, err := range s.addAll(t, 1, 2) {
		require.ErrorIs(t, err, db.ErrCommit)
	}
	require.Len(t, s.tried, 1)
}

func TestAPanicFailsItsGroupAndBlocksNobody(t *testing.T) {
	s := newSums(t)
	s.fail = func(int64) error { panic("a bug") }
	require.NotContains(t, s.addAll(t, 1, 2), nil)
	s.fail = func(int64) error { return nil }
	require.Equal(t, []error{nil}, s.addAll(t, 4))
	require.EqualValues(t, 4, s.total(t))
}

func TestAnUrgentItemGoesFirstAndAGroupIsBounded(t *testing.T) {
	s := newSums(t)
	const half = ledger.MaxGroupSize / 2
	errs := behindAWrite(t, s.Ledger, s.merchant,
		s.add(t.Context(), ledger.Item[int64]{Value: 1, Size: half}),
		s.add(t.Context(), ledger.Item[int64]{Value: 2, Size: half}),
		s.add(t.Context(), ledger.Item[int64]{Value: 4, Size: half, Urgent: true}))
	require.NoError(t, errors.Join(errs...))
	require.Equal(t, [][]int64{{4, 1}, {2}}, s.tried)
}

func TestAWriteThatIsGivenUpLeavesTheQueue(t *testing.T) {
	s := newSums(t)
	require.NoError(t, s.Ledger.Write(t.Context(), s.merchant, func(*ledger.Tx) error {
		gone, hangUp := context.WithCancel(t.Context())
		hangUp()
		require.ErrorIs(t, s.Ledger.Write(gone, s.merchant, func(*ledger.Tx) error { return errors.New("it ran") }), context.Canceled)
		require.Zero(t, s.Ledger.Waiting())
		return nil
	}))
	require.Equal(t, []error{nil}, s.addAll(t, 1))
}

func TestOneMerchantsWaitersKeepNoOtherFromWriting(t *testing.T) {
	s := newSums(t)
	other := ident.Merchant(ident.New())
	var waiters sync.WaitGroup
	defer waiters.Wait()
	require.NoError(t, s.Ledger.Write(t.Context(), s.merchant, func(*ledger.Tx) error {
		const many = 200 // That is more than a node has connections.
		for range many {
			waiters.Go(func() { _ = s.Ledger.Write(t.Context(), s.merchant, func(*ledger.Tx) error { return nil }) })
		}
		require.Eventually(t, func() bool { return s.Ledger.Waiting() == many }, time.Minute, time.Millisecond)
		if s.Ledger.DB.MaxWriters() == 1 { // SQLite has a single writer, but still answers reads.
			return s.Ledger.DB.Ping(t.Context())
		}
		return s.Ledger.Write(t.Context(), other, func(*ledger.Tx) error { return nil })
	}))
}

func TestEachSingleMessageOfAGroupGetsItsOwnAnswer(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.SharedChannel("1", channel.Limits{}, merchant)
	env.TopUp(merchant, "3")
	template := env.ApprovedTemplate(merchant, sms.Code, "1")
	ids := make([]string, 8)
	send := func(i int, key string, number int, template ident.ID) func() error {
		return func() error {
			sent, err := env.Messages.Send(t.Context(), merchant, "UTC", key, message.Request{Phone: deliverytest.Number(number), Template: template})
			ids[i] = sent.ID
			return err
		}
	}
	// The one with no template is not known to be a code, and so is the last of the group.
	errs := behindAWrite(t, node.Ledger, merchant,
		send(0, "a", 1, template), send(1, "a", 1, template), send(2, "a", 2, template), send(3, "", 3, ident.New()),
		send(4, "", 4, template), send(5, "", 4, template), send(6, "b", 5, template), send(7, "a", 1, template))
	codes := make([]string, len(errs))
	for i, err := range errs {
		if err != nil {
			codes[i] = problem.From(err).Code
		}
	}
	require.Equal(t, []string{"", "", "idempotency_key_reused", "template_not_found", "", "", "insufficient_funds", ""}, codes)
	require.Equal(t, []string{ids[0], ids[0]}, []string{ids[1], ids[7]})
	require.Equal(t, [3]string{"0.00", "3.00", "0.00"}, env.Wallet(merchant))

	env.TopUp(merchant, "1")
	require.NoError(t, send(6, "b", 6, template)(), "a refused request has not used its key")
	var sent []string
	for _, c := range env.Drain(node) {
		sent = append(sent, messaging.MessageID{Batch: c.Claim().Batch, Seq: c.Messages[0].Seq}.String())
	}
	require.Equal(t, slices.Concat(ids[:1], ids[4:7]), sent)
}
