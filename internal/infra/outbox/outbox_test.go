package outbox_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

const greeted outbox.Topic[string] = "greeted.v1"

func TestEventsFollowOnlyACommitAndOutliveAFailure(t *testing.T) {
	database := dbtest.Open(t, db.Schema{Service: "test", Migrations: fstest.MapFS{"migrations/001_outbox.sql": {Data: []byte(
		"-- Readable from version 1.\n" +
			"CREATE TABLE test_outbox (id BIGINT PRIMARY KEY, topic TEXT, payload TEXT, trace_id TEXT, due_at BIGINT);\n")}}})
	now := time.Now()
	box := outbox.New(database, "test", slog.New(slog.DiscardHandler), func() time.Time { return now })
	var seen []string
	down := errors.New("down")
	failure := down
	greeted.Handle(box, func(ctx context.Context, name string) error {
		if name == "stuck" && failure != nil {
			return failure
		}
		seen = append(seen, name+"/"+trace.ID(ctx))
		return nil
	})
	ctx := trace.With(t.Context(), "cause")
	put := func(name string, outcome error) (id ident.ID) {
		require.Equal(t, outcome, database.Write(ctx, func(tx *db.Tx) (err error) {
			id, err = greeted.Put(ctx, box, tx, name)
			require.NoError(t, err)
			return outcome
		}))
		return id
	}
	put("rolled back", down)
	stuck := put("stuck", nil)
	put("fine", nil)

	_, err := box.Step(t.Context())
	require.ErrorIs(t, err, down)
	_, err = box.Step(t.Context())
	require.NoError(t, err, "it is not tried again at once")
	now = now.Add(2 * time.Second)
	_, err = box.Step(t.Context())
	require.ErrorIs(t, err, down)
	require.False(t, box.Deliver(ctx, stuck))
	failure = nil
	require.True(t, box.Deliver(ctx, stuck))
	require.True(t, box.Deliver(ctx, stuck))
	require.Equal(t, []string{"fine/cause", "stuck/cause"}, seen)
}
