package batch

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

func TestUpgradedDataIsCheckedByItsLastUse(t *testing.T) {
	now := time.Now()
	ago := func(minutes time.Duration) time.Time { return now.Add(-minutes * time.Minute) }
	for traces, cause := range map[messaging.Traces]string{
		{BornAt: ago(1)}: "",
		{UsedAt: ago(59), BornAt: ago(900), DueAt: ago(14)}: "",
		{UsedAt: ago(1), BornAt: now}:                       messaging.Copied,
		{UsedAt: ago(60), BornAt: ago(900)}:                 messaging.Silent,
		{UsedAt: ago(20), DueAt: ago(15)}:                   messaging.Overdue,
	} {
		check := DataCheck{Traces: func(context.Context) (messaging.Traces, error) { return traces, nil }}
		hold, err := check.detectOldCopy(t.Context(), store.Heartbeat{Upgraded: true}, now)
		require.NoError(t, err)
		require.Equal(t, cause, hold.Cause, traces)
		hold, err = check.detectOldCopy(t.Context(), store.Heartbeat{}, now)
		require.NoError(t, err)
		require.Empty(t, hold.Cause, "restored or moved data")
	}
}
