package rpc

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

func TestABusyDatabaseIsStillBusyOnTheCallersNode(t *testing.T) {
	packed, err := tuple{}.encode(nil, fmt.Errorf("read: %w", problem.ErrBusy))
	require.NoError(t, err)
	_, err = tuple{}.decode(packed)
	require.ErrorIs(t, err, problem.ErrBusy)
	require.Equal(t, "database_busy", problem.OutageIn(err).Code)
}
