package store

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

func TestHealthQueriesReadOnlyRecentTotalsAndOneRecipientsNotifications(t *testing.T) {
	database, err := db.Open(t.Context(), db.Source{Dir: t.TempDir()}, Schema)
	require.NoError(t, err)
	defer database.Close()
	for query, index := range map[string]string{
		selectHourlyCounts + "(1, 2) GROUP BY t.merchant_id, t.channel_id, t.hour, t.state, t.reason": "(state=? AND hour>?)",
		selectNotificationsTo: "(batch_id=? AND recipient=?)",
	} {
		steps, err := db.All(t.Context(), database, func(step *string) []any { return []any{new(any), new(any), new(any), step} },
			"EXPLAIN QUERY PLAN "+strings.ReplaceAll(query, "?", "1"))
		require.NoError(t, err)
		require.Contains(t, strings.Join(steps, "\n"), index)
		require.NotContains(t, strings.Join(steps, "\n"), "SCAN")
	}
}
