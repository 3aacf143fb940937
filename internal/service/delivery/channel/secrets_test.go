package channel_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
)

func TestStoredHeadersDoNotFollowAURLToAnotherHost(t *testing.T) {
	env, _ := deliverytest.Start(t)
	merchant, headers := env.Merchant(), map[string]any{"Authorization": "Bearer k"}
	made := env.ChannelOfKind(merchant, "http", map[string]any{"url": "http://127.0.0.1:1/send", "headers": headers}, channel.Limits{})
	change := func(config map[string]any) error { // Nothing is sent, so no address is called.
		_, err := env.Channels.Change(t.Context(), merchant, made.ID, channel.ChannelChange{Config: config})
		return err
	}
	for _, key := range []string{"url", "lookup_url"} {
		err := change(map[string]any{key: "http://127.0.0.2:1/"})
		require.Error(t, err, key)
		require.Equal(t, "secret_needed", problem.From(err).Code)
		require.NoError(t, change(map[string]any{key: "http://127.0.0.1:1/other"}))
	}
	require.NoError(t, change(map[string]any{"url": "http://127.0.0.2:1/", "headers": headers}))
}
