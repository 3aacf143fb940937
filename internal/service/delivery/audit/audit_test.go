package audit_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/audit"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
)

// startPartlySent launches a campaign of four messages on a shared channel at 1.00 a part, from a wallet of 10.00. The
// first message is accepted, the second is in flight, and the others are pending.
func startPartlySent(t *testing.T) (*deliverytest.Env, messaging.Command) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.SharedChannel("1", channel.Limits{MaxInFlight: new(int64(1))}, merchant)
	env.TopUp(merchant, "10")
	campaign := env.Launch(merchant, 4)
	env.Answer(node, env.Round(node), provider.Accepted)
	env.Round(node)
	require.Equal(t, messaging.Counts{Audience: 4, Accepted: 1, Sending: 1, Pending: 2}, env.Counts(campaign))
	return env, campaign
}

// auditAfter damages the database with a statement, and audits it.
func auditAfter(t *testing.T, env *deliverytest.Env, statement string, args ...any) audit.Report {
	_, err := env.DB.Exec(t.Context(), statement, args...)
	require.NoError(t, err)
	report, err := audit.Run(t.Context(), env.DB)
	require.NoError(t, err)
	return report
}

func TestACampaignInProgressHasNoFaults(t *testing.T) {
	env, _ := startPartlySent(t)
	report, err := audit.Run(t.Context(), env.DB)
	require.NoError(t, err)
	require.Equal(t, audit.Report{Batches: 1, Messages: 4, Wallets: 1}, report)
}

func TestALostMessageIsReportedInTheTotalsAndTheReserve(t *testing.T) {
	env, campaign := startPartlySent(t)
	report := auditAfter(t, env, "DELETE FROM messages WHERE batch_id = ? AND seq = 4", campaign.Batch)
	require.Equal(t, []string{
		fmt.Sprintf("merchant %s, campaign %s: the totals count 2 pending in 3 parts, and the rows 1 in 1", campaign.Merchant, campaign.Batch),
	}, report.CountFaults)
	require.Len(t, report.WalletFaults, 1)
	require.Contains(t, report.WalletFaults[0], "5.00 is reserved, and the unfinished messages need 3.00")
}

func TestABalanceThatDiffersFromItsEntriesIsReported(t *testing.T) {
	env, campaign := startPartlySent(t)
	report := auditAfter(t, env, "UPDATE accounts SET balance = 0 WHERE merchant_id = ?", campaign.Merchant)
	require.Empty(t, report.CountFaults)
	require.Equal(t, []string{
		fmt.Sprintf("merchant %s: balance, reserved and spent come to 6.00, and the top-ups to 10.00", campaign.Merchant),
		fmt.Sprintf("merchant %s: the balance is 0.00, and its entries come to 4.00", campaign.Merchant),
	}, report.WalletFaults)
}
