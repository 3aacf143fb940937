package cache

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCopiesThatAreMadeTogetherExpireApart(t *testing.T) {
	c := Cache{deps: Deps{Lifetimes: func() Lifetimes { return Lifetimes{Found: 100 * time.Hour} }}}
	hours := map[int]bool{}
	for range 1000 {
		hour := int(time.Until(c.newMetadata(0, true).ExpiresAt).Round(time.Hour).Hours())
		require.InDelta(t, 90, hour, 10)
		hours[hour] = true
	}
	require.Greater(t, len(hours), 15)
}
