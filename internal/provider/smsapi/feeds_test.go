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
		pulled provider.Haul
		pulls  int
	}{
		"idle":    {provider.Haul{}, 184},
		"failing": {provider.Haul{Items: 100, Full: true, Code: "timeout"}, 184},
		"trickle": {provider.Haul{Items: 1}, 3600},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour-time.Millisecond)
			defer cancel()
			pulls := 0
			smsapi.Feeds{{Fetch: func(context.Context, bool) provider.Haul {
				pulls++
				return c.pulled
			}}}.Run(ctx, &providertest.Inbox{})
			require.Equal(t, c.pulls, pulls, name)
		})
	}
}
