package limittest

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/limit"
)

func marker() limit.Window {
	w := perMinute(1)
	w.Marker = true
	return w
}

func undoes(t *testing.T, s *subject) {
	w := perMinute(2)
	first := s.take(t, w)
	s.Pass(10 * time.Second)
	second := s.take(t, w)
	require.Nil(t, s.take(t, w).Undo, "a refusal has nothing to undo")
	require.NoError(t, first.Undo(t.Context()))
	s.expect(t, limit.Verdict{}, w)
	s.expect(t, limit.Verdict{Wait: time.Minute}, w)

	// An event that has left its window takes no later one with it.
	s.Pass(time.Minute)
	s.expect(t, limit.Verdict{}, w)
	s.expect(t, limit.Verdict{}, w)
	require.NoError(t, second.Undo(t.Context()))
	s.expect(t, limit.Verdict{Wait: time.Minute}, w)
}

func repeats(t *testing.T, s *subject) {
	w, request, refused := perMinute(1), marker(), marker()
	first := s.take(t, w, request)
	require.Equal(t, limit.Verdict{}, s.take(t, w, request))
	for range 2 {
		s.expect(t, limit.Verdict{Wait: time.Minute}, w, refused)
	}
	require.NoError(t, first.Undo(t.Context()))
	require.NotNil(t, s.take(t, w, request).Undo, "the marker went with the count")
	s.Pass(time.Minute)
	require.NotNil(t, s.take(t, w, request).Undo, "the marker has expired")
}

func repeatsAtOnce(t *testing.T, s *subject) {
	w, request := perMinute(1), marker()
	var counted atomic.Int64
	var takers sync.WaitGroup
	for range 64 {
		takers.Go(func() {
			verdict, err := s.Take(t.Context(), w, request)
			assert.True(t, err == nil && verdict.Allowed(), "%+v, %v", verdict, err)
			if verdict.Undo != nil {
				counted.Add(1)
			}
		})
	}
	takers.Wait()
	require.EqualValues(t, 1, counted.Load())
}
