package consent_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var forgotten = deliverytest.Number(0)

func count(t *testing.T, env *deliverytest.Env, query string, args ...any) int {
	found, err := db.Get[int](t.Context(), env.DB, query, args...)
	require.NoError(t, err)
	return found
}

// holding counts the messages of the ledger and the archive that have the erased number.
func holding(t *testing.T, env *deliverytest.Env) int {
	return count(t, env, "SELECT (SELECT COUNT(*) FROM messages WHERE recipient = ?) + (SELECT COUNT(*) FROM archived_messages WHERE recipient = ?)", forgotten, forgotten)
}

func launchMany(env *deliverytest.Env, merchant ident.Merchant, campaigns int) (all []messaging.Command) {
	for range campaigns {
		all = append(all, env.Launch(merchant, 2))
	}
	return all
}

func TestALongHistoryIsErasedInPagesEvenWhileItIsArchived(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 10, false, channel.Limits{})
	launchMany(env, merchant, 260)
	env.Drain(node)
	env.MarkForIndex()
	step := env.Consent.ForgetInSteps(merchant, forgotten)
	var left []int
	for more := true; more; {
		var err error
		more, err = step(t.Context())
		require.NoError(t, err)
		left = append(left, holding(t, env))
		if len(left) > 1 {
			continue
		}
		require.Equal(t, 128, count(t, env, "SELECT COUNT(*) FROM delivery_index_marks WHERE first_row = 1 AND last_row = 1 AND due_at > 0"))
		for moving := true; moving; {
			_, moving, err = env.Archive.Move(t.Context(), 0, time.Now().AddDate(10, 0, 0))
			require.NoError(t, err)
		}
	}
	require.Equal(t, []int{132, 4, 0}, left)
	require.Equal(t, 260, count(t, env, "SELECT COUNT(*) FROM archived_messages WHERE recipient IS NULL AND variables = ''"))
	require.Equal(t, 260, count(t, env, "SELECT COUNT(*) FROM archived_messages WHERE recipient = ? AND variables <> ''", deliverytest.Number(1)))
}

func TestAnErasureThatStopsAfterAnyCommitSendsNothingAndCanBeRepeated(t *testing.T) {
	const campaigns, transactions = 10, 3
	for commits := 1; commits <= transactions; commits++ {
		t.Run("", func(t *testing.T) {
			env, node := deliverytest.Start(t)
			merchant := env.Merchant()
			env.SharedChannel("0.05", channel.Limits{}, merchant)
			env.TopUp(merchant, "10")
			all := launchMany(env, merchant, campaigns)
			step := env.Consent.ForgetInSteps(merchant, forgotten)
			for i := 1; i <= commits; i++ {
				more, err := step(t.Context())
				require.NoError(t, err)
				require.Equal(t, i < transactions, more)
				require.Equal(t, min(4*i, campaigns), count(t, env, "SELECT COUNT(*) FROM messages WHERE state = ?", messaging.Cancelled))
			}

			env.Drain(node)
			require.NoError(t, env.Consent.Forget(t.Context(), merchant, forgotten))
			for _, campaign := range all {
				require.Equal(t, messaging.Counts{Audience: 2, Accepted: 1, Cancelled: 1}, env.Counts(campaign))
			}
			require.Zero(t, holding(t, env))
			require.Equal(t, [3]string{"9.00", "0.00", "1.00"}, env.Wallet(merchant))

			again := env.Launch(merchant, 1)
			env.Drain(node)
			require.EqualValues(t, 1, env.Counts(again).Accepted, "the number may be a customer's again")
		})
	}
}

func TestWhatIsAddedDuringAnErasureIsErasedToo(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	shared := env.SharedChannel("0", channel.Limits{}, merchant)
	_, err := env.Channels.Change(t.Context(), merchant, env.StaffChannel(merchant, "webhook").ID,
		channel.ChannelChange{Limits: channel.Limits{Events: []messaging.Event{messaging.CampaignOutcome}}})
	require.NoError(t, err)
	staging := env.Begin(merchant, time.Time{})
	for range 5 { // These are found first, and keep the erasure from the call for one transaction.
		require.NoError(t, env.Batches.Stage(t.Context(), merchant, env.Begin(merchant, time.Time{}), 0, deliverytest.Recipients(0, 1)))
	}
	env.Launch(merchant, 1)
	calls := env.Round(node)
	_, err = env.Consent.Block(t.Context(), merchant, forgotten, policy.BlockAll, "")
	require.NoError(t, err)
	step := env.Consent.ForgetInSteps(merchant, forgotten)
	more, err := step(t.Context())
	require.NoError(t, err)
	require.True(t, more)

	env.Record(node, calls, provider.Result{Outcome: provider.Accepted})
	added := launchMany(env, merchant, 9)
	env.RunUntilIdle(step)
	require.NoError(t, env.Batches.Stage(t.Context(), merchant, staging, 0, deliverytest.Recipients(0, 1)))

	require.Zero(t, holding(t, env))
	for _, campaign := range added {
		require.EqualValues(t, 1, env.Counts(campaign).Cancelled)
	}
	contacts, err := store.Contacts(t.Context(), env.DB, shared.ID, forgotten)
	require.NoError(t, err)
	require.Empty(t, contacts)
	require.Equal(t, 1, count(t, env, "SELECT COUNT(*) FROM erased_opt_outs WHERE scope = ?", policy.BlockAll))
}
