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
	for lastUse, cause := range map[messaging.LastUse]string{
		{FileCreatedAt: ago(1)}: "",
		{UsedAt: ago(59), FileCreatedAt: ago(900), DueAt: ago(14)}: "",
		{UsedAt: ago(1), FileCreatedAt: now}:                       messaging.Copied,
		{UsedAt: ago(60), FileCreatedAt: ago(900)}:                 messaging.Silent,
		{UsedAt: ago(20), DueAt: ago(15)}:                          messaging.Overdue,
	} {
		check := DataCheck{LastUse: func(context.Context) (messaging.LastUse, error) { return lastUse, nil }}
		hold, err := check.detectOldCopy(t.Context(), store.Heartbeat{Upgraded: true}, now)
		require.NoError(t, err)
		require.Equal(t, cause, hold.Cause, lastUse)
		hold, err = check.detectOldCopy(t.Context(), store.Heartbeat{}, now)
		require.NoError(t, err)
		require.Empty(t, hold.Cause, "restored or moved data")
	}
}
