package segment_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestRulesAndRecordsOfCustomersGoByTheNodesClock(t *testing.T) {
	t.Parallel()
	config, clock := apptest.Config(t), new(apptest.Clock)
	clock.Set(time.Date(2020, 3, 31, 15, 0, 0, 0, time.UTC)) // 23:00 in Shanghai.
	config.Clock = clock.Now
	shop := apptest.StartWith(t, config).Shop()
	shop.Call("POST /imports?wait=true", []byte("phone,last_order\n13800138000,2020-03-01\n"))
	lapsed := "/customers?segment_id=" + shop.Segment("days_since(last_order) > 30")
	for list, field := range map[string]string{"/customers": "created_at", "/imports": "created_at", "/segments": "created_at", "/keys": "created_at", "/audit": "at"} {
		require.Contains(t, shop.Items(list)[0][field], "2020-03-31T15:", list)
	}

	require.Empty(t, shop.Items(lapsed))
	clock.Advance(time.Hour)
	require.Len(t, shop.Items(lapsed), 1, "the day has turned in the merchant's zone")
}
