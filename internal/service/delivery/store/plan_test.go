package store

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// SQLite has no statistics to plan by, so an empty ledger shows the plan for any.
func TestANumberIsFoundWithoutScanningABatch(t *testing.T) {
	database, err := db.Open(t.Context(), db.Source{Dir: t.TempDir()}, Schema)
	require.NoError(t, err)
	defer database.Close()
	steps, err := db.All(t.Context(), database, func(step *string) []any { return []any{new(any), new(any), new(any), step} },
		"EXPLAIN QUERY PLAN "+selectByRecipient, 1, "+8613800138000")
	require.NoError(t, err)
	require.Len(t, steps, 3)
	require.Contains(t, steps[1], "(batch_id=? AND recipient=?)")
	require.Contains(t, steps[2], "(batch_id=? AND seq=?)")
}

func TestErasedMessagesAreFoundWithoutScanningABatch(t *testing.T) {
	database, err := db.Open(t.Context(), db.Source{Dir: t.TempDir()}, Schema)
	require.NoError(t, err)
	defer database.Close()
	step, err := db.One(t.Context(), database, func(step *string) []any { return []any{new(any), new(any), new(any), step} },
		"EXPLAIN QUERY PLAN "+selectErased, 1)
	require.NoError(t, err)
	require.Contains(t, step, "(batch_id=? AND recipient=?)")
}

func TestMessagesAreAnonymisedWithoutAScan(t *testing.T) {
	database, err := db.Open(t.Context(), db.Source{Dir: t.TempDir()}, Schema)
	require.NoError(t, err)
	defer database.Close()
	args := make([]any, 2*messagesPerAnonymise)
	for _, table := range []string{"messages", "archived_messages"} {
		steps, err := db.All(t.Context(), database, func(step *string) []any { return []any{new(any), new(any), new(any), step} },
			"EXPLAIN QUERY PLAN UPDATE "+table+anonymiseSome, args...)
		require.NoError(t, err)
		require.Equal(t, messagesPerAnonymise, strings.Count(strings.Join(steps, "\n"), "(batch_id=? AND seq=?)"), table)
	}
}

func TestEarlierRepliesAreFoundWithoutScanningAMerchant(t *testing.T) {
	database, err := db.Open(t.Context(), db.Source{Dir: t.TempDir()}, Schema)
	require.NoError(t, err)
	defer database.Close()
	list, _ := db.In(make([]string, maxListLength))
	steps, err := db.All(t.Context(), database, func(step *string) []any { return []any{new(any), new(any), new(any), step} },
		"EXPLAIN QUERY PLAN "+selectRepliesLike(list), make([]any, 2+4*maxListLength)...)
	require.NoError(t, err)
	require.NotEmpty(t, steps)
	for _, step := range steps {
		require.NotRegexp(t, `SCAN|\(merchant_id=\?\)`, step)
	}
}

func TestSeveralRangesAreReadWithoutScanningABatch(t *testing.T) {
	database, err := db.Open(t.Context(), db.Source{Dir: t.TempDir()}, Schema)
	require.NoError(t, err)
	defer database.Close()
	ranges := make([]seqRange, maxRangesPerRead)
	for i := range ranges {
		ranges[i] = seqRange{batch: &Batch{ID: ident.ID(i / 2)}, firstSeq: int64(i), lastSeq: int64(i)}
	}
	query, args := selectRanges("SELECT "+logEntryColumns+" FROM messages", ranges, LogFilter{LastDigits: "1234"}, LogStart, 100)
	steps, err := db.All(t.Context(), database, func(step *string) []any { return []any{new(any), new(any), new(any), step} },
		"EXPLAIN QUERY PLAN "+query, args...)
	require.NoError(t, err)
	require.Equal(t, len(ranges), strings.Count(strings.Join(steps, ""), "(batch_id=? AND seq>? AND seq<?)"), steps)
}

func TestANumberThatIsBeingWrittenToIsFoundWithoutScanningABatch(t *testing.T) {
	database, err := db.Open(t.Context(), db.Source{Dir: t.TempDir()}, Schema)
	require.NoError(t, err)
	defer database.Close()
	steps, err := db.All(t.Context(), database, func(step *string) []any { return []any{new(any), new(any), new(any), step} },
		"EXPLAIN QUERY PLAN "+selectContacts, "+8613800138000", 1, "marketing", "+8613800138000", 1, 2)
	require.NoError(t, err)
	require.Contains(t, strings.Join(steps, "\n"), "(batch_id=? AND recipient=?)")
}
