package message_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

func TestAPageTakesFewQueriesHoweverManyBatchesItShows(t *testing.T) {
	const campaigns, maxQueries = 45, 18
	env, _ := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 1, false, channel.Limits{})
	var batches []ident.ID
	var ids []messaging.MessageID
	for range campaigns {
		launched := env.Launch(merchant, 2)
		batches = append(batches, launched.Batch)
		ids = append([]messaging.MessageID{deliverytest.MessageID(launched, 1)}, ids...)
	}
	requireFewQueries := func(name string, read func(context.Context)) {
		require.LessOrEqual(t, db.CountQueries(t.Context(), read), maxQueries, name)
	}

	requireFewQueries("progress", func(ctx context.Context) {
		all, err := env.Archive.Batches().Progress(ctx, merchant, batches)
		require.NoError(t, err)
		require.Len(t, all, campaigns)
		for _, progress := range all {
			require.EqualValues(t, 2, progress.Counts.Pending)
		}
	})
	requireFewQueries("messages by ID", func(ctx context.Context) {
		found, err := store.LogAt(ctx, env.DB, merchant, message.Filter{}, ids)
		require.NoError(t, err)
		require.Len(t, found, campaigns)
	})
	requireLogs := func(list func(context.Context, ident.Merchant, message.Filter, page.Request) (page.Of[message.Message], error), state messaging.State) {
		first := deliverytest.Number(0)
		for name, filter := range map[string]message.Filter{"all": {}, "state": {State: state}, "phone": {Phone: first}, "last digits": {LastDigits: "0000"}} {
			requireFewQueries(name, func(ctx context.Context) {
				listed, err := list(ctx, merchant, filter, page.Request{})
				require.NoError(t, err)
				var toFirst []string
				for _, m := range listed.Items {
					if m.Phone == string(first) {
						toFirst = append(toFirst, m.ID)
					}
				}
				require.Equal(t, xslices.Map(ids, messaging.MessageID.String), toFirst, name)
			})
		}
	}
	requireLogs(env.Messages.List, messaging.Pending)

	for _, batch := range batches {
		require.NoError(t, env.Batches.Apply(t.Context(), messaging.Command{Merchant: merchant, Batch: batch, Revision: 2, State: messaging.BatchCancelled}))
	}
	for range campaigns {
		env.Round(env.Dispatcher)
	}
	env.RunOutbox()
	for after, more := ident.ID(0), true; more; {
		var err error
		after, more, err = env.Archive.Move(t.Context(), after, env.Now.AddDate(1, 0, 0))
		require.NoError(t, err)
	}
	requireFewQueries("archived progress", func(ctx context.Context) {
		all, err := env.Archive.Batches().Progress(ctx, merchant, batches)
		require.NoError(t, err)
		require.EqualValues(t, 2, all[campaigns-1].Counts.Cancelled)
	})
	requireLogs(env.Messages.ListArchived, messaging.Cancelled)
}

func TestTheLogPagesThroughMoreBlocksThanOneReadOfTheIndexHolds(t *testing.T) {
	const audience = 66 * 1024
	env, _ := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 1, false, channel.Limits{})
	older, large := env.Launch(merchant, 1), env.Launch(merchant, audience)
	var want []string
	for seq := int64(1); seq <= audience; seq += 10_000 {
		want = append(want, deliverytest.MessageID(large, seq).String())
	}
	want = append(want, deliverytest.MessageID(older, 1).String())
	requirePages := func(digits string, limit int, want []string) {
		var got []string
		for request := (page.Request{Limit: limit}); len(got) == 0 || request.Cursor != ""; {
			listed, err := env.Messages.List(t.Context(), merchant, message.Filter{LastDigits: digits}, request)
			require.NoError(t, err)
			require.NotEmpty(t, listed.Items)
			got = append(got, xslices.Map(listed.Items, func(m message.Message) string { return m.ID })...)
			request.Cursor = listed.NextCursor
		}
		require.Equal(t, want, got)
	}
	requirePages("0000", 3, want)
	requirePages("67000", 100, []string{deliverytest.MessageID(large, 67_001).String()})
}
