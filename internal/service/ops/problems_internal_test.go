package ops

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestADurationsLimitsAreSpelledOut(t *testing.T) {
	require.ErrorContains(t, parseDuration("5秒", 0, 24*time.Hour, new(time.Duration)), "from 0 seconds to 24 hours")
}
