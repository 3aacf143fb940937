package merchant_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

func TestAMerchantFromBeforeTheUpgradeStartsFromTheEncodingThatItLastNamed(t *testing.T) {
	ctx, source := t.Context(), dbtest.Empty(t)
	old, err := db.Open(ctx, source, store.Schema.UpTo(6))
	require.NoError(t, err)
	id := 0
	exec := func(statement string, args ...any) {
		id++
		_, err := old.Exec(ctx, statement, append([]any{id}, args...)...)
		require.NoError(t, err)
	}
	imported := func(merchant int, state, options string) {
		exec(`INSERT INTO imports (id, merchant_id, state, options, kind, filename, upload_id, size, layout, progress, rows_read, failure, claims,
			setbacks, lease_until, created_at, finished_at, trace_id) VALUES (?, ?, ?, ?, 'customers', '', 1, 1, 'null', '{}', 0, 'null', 0, 0, 0, 1, 1, '')`,
			merchant, state, options)
	}
	for range 3 {
		exec("INSERT INTO merchants VALUES (?, 'shop', 'Asia/Shanghai', 'CN', 'CNY', '', '', 'active', '', 1)")
	}
	imported(1, "done", `{"encoding":"shift_jis"}`)
	imported(1, "done", `{"encoding":"Big5"}`)
	imported(1, "done", `{"encoding":"UTF8"}`)
	imported(1, "done", `{"map":{"encoding":"euc-kr"}}`)
	imported(1, "done", `{"encoding":"euc-kr","dry_run":true}`)
	imported(1, "failed", `{"encoding":"euc-kr"}`)
	imported(2, "done", `{"encoding":"big5"}`)
	exec(`INSERT INTO import_mappings (id, merchant_id, name, name_key, kind, reading) VALUES (?, 2, 'a', 'a', 'customers', '{"encoding":"euc-kr"}')`)
	imported(3, "done", `{"encoding":"utf-16le"}`)
	require.NoError(t, old.Close())

	database, err := db.Open(ctx, source, store.Schema)
	require.NoError(t, err)
	defer database.Close()
	service := merchant.New(database, nil, time.Now)
	for id, want := range map[ident.Merchant]string{1: "big5", 2: "euc-kr", 3: "gbk"} {
		m, err := service.Get(ctx, id)
		require.NoError(t, err)
		require.Equal(t, want, m.Encoding(), id)
	}
	for id, want := range map[ident.Merchant]string{1: "big5", 3: "shift_jis"} {
		require.NoError(t, service.AdoptFileEncoding(ctx, id, "Shift_JIS"))
		m, err := service.Get(ctx, id)
		require.NoError(t, err)
		require.Equal(t, want, m.Encoding(), id)
	}
}
