package importing

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
)

const (
	// TableMemory is the most that an open table holds.
	TableMemory = 32 << 20
	// A job also has its sorters and one batch.
	jobMemory = TableMemory + 32<<20
)

// ReserveTable waits a short while for the memory to read the start of one file.
func ReserveTable(ctx context.Context, budget *memory.Budget, merchant ident.Merchant) (*memory.Grant, error) {
	return budget.Reserve(ctx, memory.Need{Merchant: merchant, Bytes: TableMemory})
}

// LaneOf says for how long a file of a size may take to import.
func LaneOf(size int64) memory.Lane {
	if size <= smallFileBytes {
		return memory.ShortJob
	}
	return memory.LongJob
}
