package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// dailyKey names the daily batches that differ only in their channels and prices.
type dailyKey struct {
	merchant        ident.Merchant
	kind            policy.BatchKind
	source, version ident.ID
}

func dailyKeyOf(b *store.Batch) dailyKey { return dailyKey{b.Merchant, b.Kind, b.Source, b.Version.ID} }

func (tx *Tx) today() time.Time { return tx.Now.Truncate(24 * time.Hour) }

// ReadDailyBatches reads ahead what DailyBatch needs for batches of the merchant, kind, source and version of like.
func (tx *Tx) ReadDailyBatches(ctx context.Context, like *store.Batch) error {
	key := dailyKeyOf(like)
	if _, asked := tx.daily[key]; asked {
		return nil
	}
	tx.daily[key] = nil
	found, err := store.DailyBatches(ctx, tx.SQL, like, tx.today())
	if err != nil {
		return fmt.Errorf("read daily batches: %w", err)
	}
	tx.daily[key] = found
	return nil
}

// DailyBatch returns today's open batch for single messages or notifications with the settings of wanted, and creates
// it if there is none. The day is the UTC day.
func (tx *Tx) DailyBatch(ctx context.Context, wanted store.Batch) (*Batch, error) {
	if err := tx.ReadDailyBatches(ctx, &wanted); err != nil {
		return nil, err
	}
	key := dailyKeyOf(&wanted)
	for i := range tx.daily[key] {
		stored := &tx.daily[key][i]
		if !stored.CreatedAt.Before(tx.today()) && sameChannelsAndPrices(stored, &wanted) {
			return tx.track(*stored), nil
		}
	}
	wanted.ID = ident.New()
	wanted.State = messaging.BatchOpen
	batch, err := tx.AddBatch(ctx, wanted)
	if err != nil {
		return nil, err
	}
	tx.daily[key] = append(tx.daily[key], *batch.Batch)
	return batch, nil
}

func sameChannelsAndPrices(a, b *store.Batch) bool {
	return a.Sandbox == b.Sandbox && slices.Equal(a.Channels, b.Channels) &&
		a.Tariff.Currency == b.Tariff.Currency && a.Tariff.Reserve == b.Tariff.Reserve && maps.Equal(a.Tariff.Rates, b.Tariff.Rates)
}
