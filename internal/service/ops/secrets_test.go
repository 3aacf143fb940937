package ops_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

func TestASecretSettingIsStoredEncryptedAndKeptWhenGivenBackAsShown(t *testing.T) {
	const first, second, third = "https://monitor.example/hunter1", "https://monitor.example/hunter2", "https://monitor.example/hunter3"
	ctx, database, secret := t.Context(), dbtest.Open(t, ops.Schema), keyring.NewKey()
	_, err := database.Exec(ctx, "INSERT INTO setting_changes (version, name, value) VALUES (1, 'heartbeat_url', ?), (2, 'heartbeat_url', ?)", first, second)
	require.NoError(t, err)
	service, err := ops.Open(ctx, database, secret)
	require.NoError(t, err)
	require.Equal(t, second, service.Settings().HeartbeatURL, "an earlier release stored it plain")

	for _, value := range []string{third, third, ops.Redact("heartbeat_url", third)} {
		require.NoError(t, service.Set(ctx, "heartbeat_url", value))
	}
	stored, err := store.SettingChanges(ctx, database)
	require.NoError(t, err)
	require.Len(t, stored, 3)
	shared, err := service.Values(ctx)
	require.NoError(t, err)
	require.NotContains(t, fmt.Sprint(stored, shared), "hunter")

	service, err = ops.Open(ctx, database, secret)
	require.NoError(t, err)
	require.Equal(t, third, service.Settings().HeartbeatURL)
	require.NoError(t, service.RollBack(ctx, "Ada", 1))
	require.Equal(t, first, service.Settings().HeartbeatURL)
	require.NoError(t, service.Set(ctx, "heartbeat_url", ""))
	require.Empty(t, service.Settings().HeartbeatURL)
	_, err = ops.Open(ctx, database, keyring.NewKey())
	require.ErrorIs(t, err, keyring.ErrWrongKey)
}
