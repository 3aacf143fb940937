package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// Active returns every merchant's jobs of the given kinds that are running or will fire.
func Active(ctx context.Context, q db.Querier, kinds []string) ([]Job, error) {
	list, args := db.In(kinds, int64(never))
	return jobTable.All(ctx, q, "WHERE due_at < ? AND NOT removed AND kind IN "+list+" ORDER BY id", args...)
}
