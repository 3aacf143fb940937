package coalesce

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNobodyGetsWhatWasReadBeforeTheyAsked(t *testing.T) {
	const callers, times = 32, 200
	var (
		reads          Reads[int64]
		stored, loaded atomic.Int64
		all            sync.WaitGroup
	)
	for range callers {
		all.Go(func() {
			for range times {
				written := stored.Add(1)
				got, err := reads.Do(t.Context(), "key", func(context.Context) (int64, error) {
					loaded.Add(1)
					return stored.Load(), nil
				})
				if assert.NoError(t, err) {
					assert.GreaterOrEqual(t, got, written)
				}
			}
		})
	}
	all.Wait()
	assert.Less(t, loaded.Load(), int64(callers*times), "some reads were shared")
}

func TestAReadThatHasBegunIsNotJoined(t *testing.T) {
	var reads Reads[string]
	outer, err := reads.Do(t.Context(), "key", func(ctx context.Context) (string, error) {
		inner, err := reads.Do(ctx, "key", func(context.Context) (string, error) { return "later", nil })
		return "earlier, " + inner, err
	})
	require.NoError(t, err)
	assert.Equal(t, "earlier, later", outer)
}
