package db

import (
	"context"
	"strconv"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const epochCounter = "era"

// FirstEpoch is the epoch of a service that was never restored.
const FirstEpoch = "0"

// Epoch identifies the period since a service's last restore, during which none of its counters has gone back.
func Epoch(ctx context.Context, q Querier, service string) (string, error) {
	epoch, err := Counter{Service: service, Name: epochCounter}.Read(ctx, q)
	return strconv.FormatInt(epoch, 10), err
}

// BeginEpoch starts a new epoch. Its ID comes from the clock, so that two restores of one backup differ.
func BeginEpoch(ctx context.Context, database *DB, service string) error {
	_, err := database.Exec(ctx, "REPLACE INTO "+service+"_counters (name, changes) VALUES (?, ?)", epochCounter, ident.New())
	return err
}
