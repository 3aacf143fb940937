package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

func TestARequestThatGetsNoConnectionIsRefusedAsBusy(t *testing.T) {
	w := newWriters(2)
	w.busyTimeout = time.Millisecond
	first, second, behindFirst, third := &request{merchant: 1}, &request{merchant: 2}, &request{merchant: 1}, &request{merchant: 3}
	for _, r := range []*request{first, second, behindFirst, third} {
		require.NoError(t, w.enqueue(r))
	}
	require.ErrorIs(t, w.await(third, nil), problem.ErrBusy)
	require.False(t, w.waitsForOthers(behindFirst))

	w.finish(first)
	require.NoError(t, w.await(behindFirst, nil))
	require.Empty(t, w.waiting)
}
