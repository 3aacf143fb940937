package imports

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

func TestOnlyAttemptsThatNeverEndedFailAJob(t *testing.T) {
	s, ctx := newIdle(t), t.Context()
	for _, survived := range []bool{false, true} {
		job, err := s.Start(ctx, s.shop, Request{Kind: Staff}, strings.NewReader("code,name\namy,Amy\n"))
		require.NoError(t, err)
		second, err := s.claim(ctx, sheet.MaxFileBytes, time.Now())
		require.NoError(t, err)
		require.NoError(t, second.BeginAttempt(ctx, importing.Attempts{Unended: importing.MaxCrashes}))
		if survived {
			require.NoError(t, second.EndAttempt(ctx))
		}
		third, err := s.claim(ctx, sheet.MaxFileBytes, time.Now().Add(time.Hour))
		require.NoError(t, err)
		require.NoError(t, s.queue.Work(ctx, third))
		job, err = s.Get(ctx, s.shop.ID, job.ID)
		require.NoError(t, err)
		if survived {
			require.Equal(t, []any{importing.Done, 1}, []any{job.State, job.Progress.Created})
		} else {
			require.ErrorIs(t, job.Failure, importing.ErrCrashed)
		}
	}
}
