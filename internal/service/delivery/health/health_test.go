package health_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

func merchantsOf(conditions []alert.Condition) []ident.Merchant {
	return xslices.Map(conditions, func(c alert.Condition) ident.Merchant { return c.Merchant })
}

func TestAFailingChannelIsReportedOnlyWhileItsFaultPersists(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 1, false, channel.Limits{MaxInFlight: new(int64(1))})
	env.Launch(merchant, 3)
	env.Record(node, env.Round(node), provider.Result{Outcome: provider.NotTaken, Code: "http_503"})
	require.Empty(t, env.Conditions("breakers"))

	env.Advance(store.PersistentFaultAfter + time.Second)
	texts := env.ConditionTexts("breakers")
	require.Len(t, texts, 1)
	require.Contains(t, texts[0], "HTTP status 503")

	env.Drain(node)
	require.Empty(t, env.Conditions("breakers"))
}

func TestDeadLettersOnASharedChannelAreReportedToTheMerchantAndTheOperatorForADay(t *testing.T) {
	env, node := deliverytest.Start(t)
	exhausted, rejected := env.Merchant(), env.Merchant()
	env.SharedChannel("0", channel.Limits{RetryDelaysMS: []int64{}}, exhausted, rejected)
	env.Launch(rejected, 1)
	env.Record(node, env.Round(node), provider.Result{Outcome: provider.Rejected})
	env.Launch(exhausted, 1)
	env.Record(node, env.Round(node), provider.Result{Outcome: provider.Retry})

	require.ElementsMatch(t, []ident.Merchant{exhausted, store.Platform}, merchantsOf(env.Conditions("dead letters")))
	env.Advance(25 * time.Hour)
	require.Empty(t, env.Conditions("dead letters"))
}

func TestALowBalanceIsReportedOnlyForAMerchantThatHasToppedUp(t *testing.T) {
	env, _ := deliverytest.Start(t)
	neverPaid, enough, low, empty := env.Merchant(), env.Merchant(), env.Merchant(), env.Merchant()
	env.SharedChannel("0.05", channel.Limits{}, neverPaid, enough, low, empty)
	env.TopUp(enough, "50") // It pays for exactly 1,000 parts.
	env.TopUp(low, "49.99")
	env.TopUp(empty, "0.04")

	severities := map[ident.Merchant]alert.Severity{}
	for _, condition := range env.Conditions("balances") {
		severities[condition.Merchant] = condition.Severity
	}
	require.Equal(t, map[ident.Merchant]alert.Severity{low: alert.Warning, empty: alert.Critical}, severities)
}

func TestACampaignWithNoProgressIsReportedUnlessItIsOnHold(t *testing.T) {
	env, _ := deliverytest.Start(t)
	stalled, held := env.Merchant(), env.Merchant()
	for _, merchant := range []ident.Merchant{stalled, held} {
		env.Channel(merchant, 1, false, channel.Limits{})
		env.Launch(merchant, 3)
	}
	require.NoError(t, env.Batches.Hold(t.Context(), held))
	require.Empty(t, env.Conditions("stalls"))

	env.Advance(6 * time.Minute)
	require.Equal(t, []ident.Merchant{stalled}, merchantsOf(env.Conditions("stalls")))
	require.Contains(t, env.ConditionTexts("stalls")[0], "with 3 messages to go")
}

func TestAStalledCampaignIsExaminedOnceAMinute(t *testing.T) {
	env, _ := deliverytest.Start(t)
	merchant, stalls := env.Merchant(), env.Watch("stalls")
	env.Channel(merchant, 1, false, channel.Limits{})
	env.Launch(merchant, 3)
	queriesToFind := func(stalled int) int {
		return db.CountQueries(t.Context(), func(ctx context.Context) {
			conditions, err := stalls(ctx)
			require.NoError(t, err)
			require.Len(t, conditions, stalled)
		})
	}
	env.Advance(6 * time.Minute)
	require.Greater(t, queriesToFind(1), 1)
	env.Advance(59 * time.Second)
	require.Equal(t, 1, queriesToFind(1))

	require.NoError(t, env.Batches.Hold(t.Context(), merchant))
	env.Advance(time.Second)
	require.Greater(t, queriesToFind(0), 1)
	require.Equal(t, 1, queriesToFind(0))
}
