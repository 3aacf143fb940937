package app_test

import (
	"context"
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAStopDuringTheStartIsClean(t *testing.T) {
	t.Parallel()
	node, err := app.Open(t.Context(), apptest.Config(t), io.Discard)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	stopped, stop := context.WithCancel(t.Context())
	stop()

	require.NoError(t, node.Serve(stopped, listener))
	require.NoError(t, node.Close())
}
