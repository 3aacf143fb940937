// Package limittest is the suite that every back end of limit passes.
package limittest

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hongyan-sms/hongyan/internal/infra/limit"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Clock moves only when it is told to.
type Clock struct{ passed atomic.Int64 }

// Now is the time.
func (c *Clock) Now() time.Time {
	return time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(c.passed.Load()))
}

// Pass moves the clock on.
func (c *Clock) Pass(d time.Duration) { c.passed.Add(int64(d)) }

type subject struct {
	Clock
	limit.Limiter
}

// Run tests a back end, which must tell time by the clock that it is given. No two cases share a key.
func Run(t *testing.T, open func(t *testing.T, clock func() time.Time) limit.Limiter) {
	for name, test := range map[string]func(*testing.T, *subject){
		"a window slides":                    slides,
		"a window is forgotten":              forgets,
		"a take is undone":                   undoes,
		"a repeat counts nothing":            repeats,
		"repeats at once count once":         repeatsAtOnce,
		"all or none":                        allOrNone,
		"a limit may change":                 limitChanges,
		"takes at once stay under the limit": atOnce,
		"any history keeps the promises":     anyHistory,
	} {
		t.Run(name, func(t *testing.T) {
			s := &subject{}
			s.Limiter = open(t, s.Now)
			test(t, s)
		})
	}
}

func perMinute(most int) limit.Window {
	return limit.Window{Key: ident.New().String(), Span: time.Minute, Limit: most}
}

func (s *subject) expect(t *testing.T, want limit.Verdict, windows ...limit.Window) {
	t.Helper()
	got, err := s.Take(t.Context(), windows...)
	require.NoError(t, err)
	got.Undo = nil
	require.Equal(t, want, got)
}

func (s *subject) take(t *testing.T, windows ...limit.Window) limit.Verdict {
	t.Helper()
	verdict, err := s.Take(t.Context(), windows...)
	require.NoError(t, err)
	return verdict
}

func slides(t *testing.T, s *subject) {
	w := perMinute(2)
	s.expect(t, limit.Verdict{}, w)
	s.Pass(50 * time.Second)
	s.expect(t, limit.Verdict{}, w)
	s.expect(t, limit.Verdict{Wait: 10 * time.Second}, w)
	s.expect(t, limit.Verdict{}, perMinute(2))
	s.Pass(10 * time.Second)
	s.expect(t, limit.Verdict{}, w)
	s.expect(t, limit.Verdict{Wait: 50 * time.Second}, w)
}

func forgets(t *testing.T, s *subject) {
	gone, kept := perMinute(1), perMinute(1)
	s.expect(t, limit.Verdict{}, gone, kept)
	require.NoError(t, s.Forget(t.Context(), gone, perMinute(1)))
	s.expect(t, limit.Verdict{}, gone)
	s.expect(t, limit.Verdict{Wait: time.Minute}, kept)
}

func allOrNone(t *testing.T, s *subject) {
	minute := perMinute(1)
	hour := limit.Window{Key: minute.Key, Span: time.Hour, Limit: 2}
	s.expect(t, limit.Verdict{}, hour, minute)
	for range 3 {
		s.expect(t, limit.Verdict{Wait: time.Minute, Full: 1}, hour, minute)
	}
	s.Pass(time.Minute)
	s.expect(t, limit.Verdict{}, hour, minute)
	s.expect(t, limit.Verdict{Wait: 59 * time.Minute}, hour, minute)
	s.expect(t, limit.Verdict{Wait: 59 * time.Minute, Full: 1}, minute, hour)
}

func limitChanges(t *testing.T, s *subject) {
	w := perMinute(3)
	for range 3 {
		s.expect(t, limit.Verdict{}, w)
		s.Pass(10 * time.Second)
	}
	w.Limit = 1
	s.expect(t, limit.Verdict{Wait: 50 * time.Second}, w)
	w.Limit = 4
	s.expect(t, limit.Verdict{}, w)
	s.expect(t, limit.Verdict{Wait: 30 * time.Second}, w)
}

func atOnce(t *testing.T, s *subject) {
	wide, narrow := perMinute(11), perMinute(10)
	var allowed atomic.Int64
	var takers sync.WaitGroup
	for range 64 {
		takers.Go(func() {
			if verdict, err := s.Take(t.Context(), wide, narrow); assert.NoError(t, err) && verdict.Allowed() {
				allowed.Add(1)
			}
		})
	}
	takers.Wait()
	require.EqualValues(t, 10, allowed.Load())
	s.expect(t, limit.Verdict{}, wide)
	s.expect(t, limit.Verdict{Wait: time.Minute}, wide)
}

func anyHistory(t *testing.T, s *subject) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		w := perMinute(rapid.IntRange(1, 8).Draw(t, "limit"))
		var taken []time.Time
		within := func(span time.Duration) (count int) {
			for _, at := range taken {
				if s.Now().Sub(at) < span {
					count++
				}
			}
			return count
		}
		for _, gap := range rapid.SliceOfN(rapid.IntRange(0, 30_000), 10, 60).Draw(t, "gaps") {
			s.Pass(time.Duration(gap) * time.Millisecond)
			verdict, err := s.Take(ctx, w)
			require.NoError(t, err)
			if !verdict.Allowed() {
				require.GreaterOrEqual(t, within(w.Span+w.Span/limit.Slots), w.Limit, "refused with room to spare")
				if !rapid.Bool().Draw(t, "waits") {
					continue
				}
				s.Pass(verdict.Wait)
				verdict, err = s.Take(ctx, w)
				require.NoError(t, err)
				require.True(t, verdict.Allowed(), "refused after the wait")
			}
			taken = append(taken, s.Now())
			require.LessOrEqual(t, within(w.Span), w.Limit)
		}
	})
}
