package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

func TestExpiredRowsAreDeletedAPageAtATime(t *testing.T) {
	const expired, current = expiryPageSize + 5, 3
	ctx, database := t.Context(), dbtest.Open(t, Schema)
	var rows []any
	for i := range expired + current {
		rows = append(rows, 1, fmt.Append(nil, i), []byte{0}, 1, 1, i+1)
	}
	require.NoError(t, database.Write(ctx, func(tx *db.Tx) error {
		return tx.Insert(ctx, db.Insert{Table: "idempotency_keys", Columns: []string{"merchant_id", "key_digest", "body_digest", "batch_id", "seq", "created_at"}}, rows...)
	}))
	for _, want := range []int{5 + current, current} {
		more, err := DeleteKeyUses(ctx, database, time.UnixMilli(expired+1))
		require.NoError(t, err)
		left, err := db.Get[int](ctx, database, "SELECT COUNT(*) FROM idempotency_keys")
		require.NoError(t, err)
		require.Equal(t, want, left)
		require.Equal(t, left > current, more)
	}
}
