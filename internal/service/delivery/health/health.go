// Package health reports the faults of sending as alert conditions. Its watches read only the totals and small tables,
// so their cost does not grow with the ledger.
package health

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/batch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/wallet"
)

// Deps is what the watches work with.
type Deps struct {
	DB        *db.DB
	Clock     func() time.Time
	Batches   *batch.Service
	Channels  *channel.Service
	Campaigns wallet.CampaignNames
	// LowBalances returns the thresholds that merchants have set.
	LowBalances func(context.Context) (map[ident.Merchant]money.Amount, error)
}

type watcher struct{ Deps }

// Watches returns the watches that give the same answer on every node. Their names are stored with alerts.
func Watches(deps Deps) map[string]alert.Watch {
	w := watcher{deps}
	return map[string]alert.Watch{
		"pushes": w.pushes, "stalls": (&stallWatch{watcher: w}).stalls, "breakers": w.breakers, "lookups": w.lookups,
		"dead letters": w.deadLetters, "receipts": w.receipts, "balances": w.balances, "replies": w.replies,
		"deaf channels": w.replyFaults, "pulls": w.pulls,
		"approvals": w.approvals, "syncs": w.syncs, "opt-outs": w.distrustedOptOuts,
	}
}

// hourOf returns the start of the hour that it was some time ago, since the totals are kept by the hour.
func (w watcher) hourOf(ago time.Duration) time.Time { return w.Clock().Add(-ago).Truncate(time.Hour) }
