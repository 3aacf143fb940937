// Package audit checks the ledger's totals and wallets against the rows that they sum up. It only reads, and uses one
// snapshot for each merchant, so it finds no false fault while messages are being sent. It does not check the archive.
package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Report is how much was read, and what did not add up.
type Report struct {
	Batches, Messages, Wallets int64
	// CountFaults has a line for each total that differs from the rows, and WalletFaults one for each sum of money.
	CountFaults, WalletFaults []string
}

// Run reads every message and every billing entry in the delivery service's database.
func Run(ctx context.Context, database *db.DB) (Report, error) {
	var report Report
	merchants, err := store.MerchantsInLedger(ctx, database)
	if err != nil {
		return report, err
	}
	for _, merchant := range merchants {
		if err := database.Snapshot(ctx, func(q db.Querier) error { return report.addMerchant(ctx, q, merchant) }); err != nil {
			return report, fmt.Errorf("audit merchant %s: %w", merchant, err)
		}
	}
	return report, nil
}

func (r *Report) addMerchant(ctx context.Context, q db.Querier, merchant ident.Merchant) error {
	batches, err := store.CountedBatches(ctx, q, merchant)
	if err != nil {
		return fmt.Errorf("list batches: %w", err)
	}
	var needed money.Amount
	for _, batch := range batches {
		rows, err := store.Recount(ctx, q, &batch)
		if err != nil {
			return fmt.Errorf("recount batch %s: %w", batch.ID, err)
		}
		totals, err := store.Totals(ctx, q, &batch)
		if err != nil {
			return fmt.Errorf("read the totals of batch %s: %w", batch.ID, err)
		}
		r.addBatch(&batch, totals, rows)
		needed += ledger.ReserveFor(&batch, rows)
	}
	return r.addWallet(ctx, q, merchant, needed)
}

func (r *Report) addBatch(batch *store.Batch, totals, rows []store.Total) {
	r.Batches++
	for _, row := range rows {
		r.Messages += row.Messages
	}
	name := "batch " + batch.ID.String()
	if batch.Campaign() != 0 {
		name = "campaign " + batch.Campaign().String()
	}
	var seen []store.Total
	for _, status := range slices.Concat(totals, rows) {
		status.Amount = store.Amount{}
		counted, found := amountOf(totals, status), amountOf(rows, status)
		if counted != found && !slices.Contains(seen, status) {
			seen = append(seen, status)
			r.CountFaults = append(r.CountFaults, fmt.Sprintf("merchant %s, %s: the totals count %d %s in %d parts, and the rows %d in %d",
				batch.Merchant, name, counted.Messages, status.State, counted.Parts, found.Messages, found.Parts))
		}
	}
}

func amountOf(totals []store.Total, like store.Total) store.Amount {
	for _, t := range totals {
		if t.State == like.State && t.Reason == like.Reason && t.Channel == like.Channel {
			return t.Amount
		}
	}
	return store.Amount{}
}

func (r *Report) addWallet(ctx context.Context, q db.Querier, merchant ident.Merchant, needed money.Amount) error {
	account, err := store.GetAccount(ctx, q, merchant)
	if err != nil {
		return fmt.Errorf("read the account: %w", err)
	}
	entries, err := store.SumEntries(ctx, q, merchant)
	if err != nil {
		return fmt.Errorf("sum the billing entries: %w", err)
	}
	toppedUp, err := store.SumTopUps(ctx, q, merchant)
	if err != nil {
		return fmt.Errorf("sum the top-ups: %w", err)
	}
	if merchant != store.Platform {
		r.Wallets++
	}
	equal := func(format string, got, want money.Amount) {
		if got != want {
			r.WalletFaults = append(r.WalletFaults, fmt.Sprintf("merchant %s: "+format, merchant, got.In(""), want.In("")))
		}
	}
	equal("balance, reserved and spent come to %s, and the top-ups to %s", account.Balance+account.Reserved+account.Spent, toppedUp)
	equal("the balance is %s, and its entries come to %s", account.Balance, entries.Balance)
	equal("%s is reserved, and its entries come to %s", account.Reserved, entries.Reserved)
	equal("%s is spent, and its entries come to %s", account.Spent, entries.Spent)
	equal("%s is reserved, and the unfinished messages need %s", account.Reserved, needed)
	return nil
}
