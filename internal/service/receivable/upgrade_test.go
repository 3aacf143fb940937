package receivable_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/chase"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

func TestTheEncodingThatAMerchantLastNamedIsPassedOnAtTheUpgrade(t *testing.T) {
	ctx, source := t.Context(), dbtest.Empty(t)
	old, err := db.Open(ctx, source, receivable.Schema.UpTo(3))
	require.NoError(t, err)
	const merchant, other = 1<<62 + 1, 2
	for id, job := range []struct {
		merchant        int64
		state, encoding string
	}{
		{merchant, "done", "euc-kr"},
		{merchant, "done", "big5"},
		{merchant, "done", "UTF-8"},
		{merchant, "done", ""},
		{merchant, "failed", "gbk"},
		{other, "done", ""},
	} {
		_, err := old.Exec(ctx, `INSERT INTO receivable_imports (merchant_id, id, state, options, turn, upload_id, kind, book, dated, filename, size,
			created_at, writing, layout, progress, rows_read, failure, claims, setbacks, lease_until, finished_at, trace_id)
			VALUES (?, ?, ?, ?, ?, 1, 'staff', '', 0, '', 1, 1, FALSE, '{}', '{}', 0, 'null', 0, 0, 0, 1, '')`,
			job.merchant, id+1, job.state, `{"reading":{"Encoding":"`+job.encoding+`"}}`, id+1)
		require.NoError(t, err)
	}
	require.NoError(t, old.Close())

	database, err := db.Open(ctx, source, receivable.Schema)
	require.NoError(t, err)
	defer database.Close()
	service := receivable.New(nil, memory.Fixed(memory.MinSize), chase.Deps{DB: database, Log: slog.New(slog.DiscardHandler), Clock: time.Now})
	adopted := map[ident.Merchant]string{}
	service.ShareEncodings(func(_ context.Context, id ident.Merchant, encoding string) error {
		adopted[id] += encoding
		return nil
	})
	_, err = service.Chasing.Outbox().Step(ctx)
	require.NoError(t, err)
	require.Equal(t, map[ident.Merchant]string{merchant: "big5"}, adopted)
}

func TestStoredDebtorsAreFoundInAnyWidthAfterTheUpgrade(t *testing.T) {
	ctx, source := t.Context(), dbtest.Empty(t)
	old, err := db.Open(ctx, source, receivable.Schema.UpTo(2))
	require.NoError(t, err)
	every := "【】〔〕 \u3000\u00a0"
	for r := '！'; r <= '～'; r++ {
		every += string(r)
	}
	for id, name := range []string{"甲（沪）", "甲(沪)", every} {
		_, err := old.Exec(ctx, "INSERT INTO debtors VALUES (1, ?, ?, ?, '', '', TRUE)", id+1, field.Key(name), name)
		require.NoError(t, err)
	}
	require.NoError(t, old.Close())

	database, err := db.Open(ctx, source, receivable.Schema)
	require.NoError(t, err)
	defer database.Close()
	found, err := store.DebtorsNamed(ctx, database, 1, []string{store.MatchKey("甲 (沪）"), store.MatchKey(every)})
	require.NoError(t, err)
	require.Equal(t, []store.Debtor{
		{ID: 1, Name: "甲（沪）", DoNotChase: true}, {ID: 2, Name: "甲(沪)", DoNotChase: true}, {ID: 3, Name: every, DoNotChase: true},
	}, found)
}
