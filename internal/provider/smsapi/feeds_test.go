package smsapi_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

func TestAFeedPollsFastOnlyWhileItemsArrive(t *testing.T) {
	for name, c := range map[string]struct {
		pulled provider.PullResult
		pulls  int
	}{
		"idle":    {provider.PullResult{}, 184},
		"failing": {provider.PullResult{Items: 100, Full: true, Code: "timeout"}, 184},
		"trickle": {provider.PullResult{Items: 1}, 3600},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour-time.Millisecond)
			defer cancel()
			pulls := 0
			smsapi.Feeds{{Fetch: func(context.Context, bool) provider.PullResult {
				pulls++
				return c.pulled
			}}}.Run(ctx, &providertest.Inbox{})
			require.Equal(t, c.pulls, pulls, name)
		})
	}
}
