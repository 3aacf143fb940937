package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

// limiters are the ways in which gateways count so many parts a second.
var limiters = map[string]func(perSecond int) (allow func() bool){
	"evenly":        func(n int) func() bool { return rate.NewLimiter(rate.Limit(n), 1).Allow },
	"a deep bucket": func(n int) func() bool { return rate.NewLimiter(rate.Limit(n), 8*n).Allow },
	"by the clock": func(n int) func() bool {
		seen := map[int64]int{}
		return func() bool { seen[time.Now().Unix()]++; return seen[time.Now().Unix()] <= n }
	},
	"the last second": func(n int) func() bool {
		var times []time.Time
		return func() bool {
			times = slices.DeleteFunc(times, func(at time.Time) bool { return time.Since(at) >= time.Second })
			if len(times) == n {
				return false
			}
			times = append(times, time.Now())
			return true
		}
	},
}

// campaign sends through a full window with the default time-out, and again what is not taken. It returns how many
// parts were taken and refused.
func (s *harness) campaign(messages, parts int, latency time.Duration, allow func() bool) (taken, refused int64) {
	var takes, refusals, unsent, unknown atomic.Int64
	go func() {
		for part, err := (fakeProtocol{}).Dialect().Read(s.peer); err == nil; part, err = (fakeProtocol{}).Dialect().Read(s.peer) {
			answer := part.Response(0, nil)
			if part.Command == submit && allow() {
				takes.Add(1)
			} else if part.Command == submit {
				answer = part.Response(1, []byte(Throttled))
				refusals.Add(1)
			}
			time.AfterFunc(latency, func() { _, _ = s.peer.Write(fakeProtocol{}.Dialect().Append(nil, answer)) })
		}
	}()
	unsent.Store(int64(messages))
	var calls sync.WaitGroup
	for range s.sender.description.InFlightLimit {
		calls.Go(func() {
			for unsent.Add(-1) >= 0 {
				for outcome := provider.NotTaken; outcome == provider.NotTaken; time.Sleep(time.Millisecond) {
					ctx, cancel := context.WithTimeout(s.Context(), 10*time.Second)
					if outcome = s.sender.send(ctx, provider.Message{Text: strings.Repeat("a ", parts)}).Outcome; outcome == provider.Unknown {
						unknown.Add(1)
					}
					cancel()
				}
			}
		})
	}
	calls.Wait()
	require.Zero(s, unknown.Load(), "messages were cut short")
	return takes.Load(), refusals.Load()
}

func TestAThrottlingGatewayGetsWholeMessagesAtItsOwnRate(t *testing.T) {
	for name, limiter := range limiters {
		for _, c := range []struct{ messages, parts, perSecond int }{{150, 2, 20}, {40, 8, 5}, {60, 8, 20}} {
			for _, latency := range []time.Duration{time.Millisecond, 200 * time.Millisecond} {
				t.Run(fmt.Sprint(name, c, latency), func(t *testing.T) {
					runHarness(t, 16, func(s *harness) {
						s.start()
						start, parts := time.Now(), c.messages*c.parts
						taken, refused := s.campaign(c.messages, c.parts, latency, limiter(c.perSecond))
						require.EqualValues(s, parts, taken)
						require.Less(s, refused, taken/2, "it slows down")
						require.Less(s, time.Since(start).Seconds(), 1.5*float64(parts/c.perSecond)+5, "but not by much")
					})
				})
			}
		}
	}
}

func TestTheRateRecovers(t *testing.T) {
	runHarness(t, 16, func(s *harness) {
		s.start()
		require.Zero(s, s.sender.Describe().RateLimit)
		s.campaign(30, 2, time.Millisecond, limiters["the last second"](20))
		require.InDelta(s, 20, s.sender.Describe().RateLimit, 4)
		time.Sleep(doublingTime)
		require.Greater(s, s.sender.Describe().RateLimit, 35.0)
		time.Sleep(historySpan)
		require.Zero(s, s.sender.Describe().RateLimit)
	})
}
