package health

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// defaultMinParts applies if no threshold is set. The balance is then low when it pays for fewer parts than this.
const defaultMinParts = 1000

var textLowBalance = alert.DefineText("The balance is %[1]s %[3]s, which is below %[2]s %[3]s. Top it up, or the platform’s channels will take no more.",
	"余额为 %[1]s %[3]s，已低于 %[2]s %[3]s。请及时充值，否则将无法使用平台通道发送。")

// balances reports low balances. It skips a merchant that has neither set a threshold nor ever topped up, since that
// merchant may be using only its own channels.
func (w watcher) balances(ctx context.Context) (conditions []alert.Condition, err error) {
	thresholds, err := w.LowBalances(ctx)
	if err != nil {
		return nil, err
	}
	payers, err := store.Payers(ctx, w.DB)
	for _, payer := range payers {
		threshold, set := thresholds[payer.Merchant]
		if !set && payer.Wallet != (store.Wallet{}) {
			threshold = payer.MaxPrice.Times(defaultMinParts)
		}
		if threshold > 0 && payer.Balance < threshold {
			conditions = append(conditions, alert.Condition{
				Merchant: payer.Merchant, Kind: alert.LowBalance, Severity: criticalIf(payer.Balance < payer.MaxPrice),
				Text: textLowBalance.New(payer.Balance.In(payer.Currency), threshold.In(payer.Currency), payer.Currency),
			})
		}
	}
	return conditions, err
}
