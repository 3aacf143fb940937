package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/cli/console"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestKeepingLessAsksFirst(t *testing.T) {
	settings := apptest.Start(t).Ops
	require.NoError(t, settings.Set(t.Context(), "backups_kept", "30"))
	for _, c := range []struct {
		name, value, answer, asked string
		goes                       bool
	}{
		{"retention_days", "365", "\n", "over 365 days old will be deleted", false},
		{"retention_days", "365", "y\n", "over 365 days old will be deleted", true},
		{"backups_kept", "", "", "newest 7 backups", false},
		{"backups_kept", "31", "", "", true},
		{"retention_days", "0", "", "", true},
		{"queue_tries", "1", "", "", true},
	} {
		var out strings.Builder
		cmd := &cobra.Command{}
		cmd.SetOut(&out)
		err := confirmShorterRetention(t.Context(), console.New(cmd), strings.NewReader(c.answer), settings, c.name, c.value)
		require.Equal(t, c.goes, err == nil, c)
		require.Equal(t, c.asked == "", out.Len() == 0, c)
		require.Contains(t, out.String(), c.asked)
	}
}
