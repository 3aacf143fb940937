package flow_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/limit"
	"github.com/hongyan-sms/hongyan/internal/infra/limit/limittest"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

const victim = "+8613800138000"

// fixture wraps the limiter of the control under test.
type fixture struct {
	*flow.Control
	limittest.Clock
	settings flow.Settings
	memory   *limit.Memory
	keys     []string
	fault    error
}

func newFixture() *fixture {
	r := &fixture{settings: flow.Defaults()}
	r.memory = limit.NewMemory(r.Now, 1000)
	r.Control = flow.New(flow.Deps{
		Settings: func() flow.Settings { return r.settings }, Requests: r, Numbers: r, Log: slog.New(slog.DiscardHandler),
		Digest: func(purpose, value string) []byte { return token.Digest(purpose + value) },
	})
	return r
}

func (r *fixture) Take(ctx context.Context, windows ...limit.Window) (limit.Verdict, error) {
	for _, w := range windows {
		r.keys = append(r.keys, w.Key)
	}
	verdict, _ := r.memory.Take(ctx, windows...)
	return verdict, r.fault
}

func (r *fixture) Forget(ctx context.Context, windows ...limit.Window) error {
	return r.memory.Forget(ctx, windows...)
}

// flood sends until it is refused.
func (r *fixture) flood(t *testing.T, merchant ident.Merchant, kind sms.Kind) (sent int, refusal *problem.Problem) {
	for ; sent < 1000; sent++ {
		if _, err := r.AdmitSingle(t.Context(), merchant, victim, kind, nil); err != nil {
			return sent, problem.From(err)
		}
	}
	return sent, nil
}

func TestAFloodThatObeysRetryAfterGetsTwentyCodesADay(t *testing.T) {
	r := newFixture()
	total, english, chinese := 0, []string{}, []string{}
	for start := r.Now(); r.Now().Sub(start) < 24*time.Hour; {
		sent, refusal := r.flood(t, 1, sms.Code)
		require.Positive(t, sent)
		total, english, chinese = total+sent, append(english, refusal.English), append(chinese, refusal.Chinese)
		r.Pass(refusal.Wait)
	}
	require.Equal(t, 20, total)
	require.Subset(t, english, []string{
		"too many codes to one number: the limit is 3 a minute; try again in 60 s",
		"too many codes to one number: the limit is 10 an hour; try again in 57 min",
		"too many codes to one number: the limit is 20 in 24 hours; try again in 23 h",
	})
	require.Contains(t, chinese, "发往同一号码的验证码过多：每小时最多 10 次，请 57 分钟后再试")
	for _, key := range r.keys {
		require.NotContains(t, key, victim[3:])
	}
}

func TestMerchantsShareAWiderLimitOnCodesButNoneOnNotices(t *testing.T) {
	r := newFixture()
	for merchant := range ident.Merchant(3) {
		sent, _ := r.flood(t, merchant+1, sms.Code)
		require.Equal(t, 3, sent)
	}
	sent, refusal := r.flood(t, 4, sms.Code)
	require.Equal(t, 1, sent)
	require.Contains(t, refusal.English, "from all merchants: the limit is 10 a minute")
	_, err := r.AdmitSingle(t.Context(), 4, "+8613800138001", sms.Code, nil)
	require.NoError(t, err)

	for merchant, kind := range map[ident.Merchant]sms.Kind{1: sms.Notice, 2: sms.Marketing} {
		sent, _ = r.flood(t, merchant, kind)
		require.Equal(t, 20, sent, kind)
	}
}

func TestOnlyTheFirstOfARequestCountsUntilItIsUndone(t *testing.T) {
	r := newFixture()
	r.settings.Normal[flow.CodesPerMinute] = 1
	ctx, hangUp := context.WithCancel(t.Context())
	undoFirst, err := r.AdmitSingle(ctx, 1, victim, sms.Code, []byte("a"))
	require.NoError(t, err)
	undoRepeat, err := r.AdmitSingle(ctx, 1, victim, sms.Code, []byte("a"))
	require.NoError(t, err)
	undoRepeat()
	undoRefused, err := r.AdmitSingle(ctx, 1, victim, sms.Code, []byte("b"))
	require.Error(t, err)
	undoRefused()

	hangUp()
	undoFirst()
	_, err = r.AdmitSingle(t.Context(), 1, victim, sms.Code, []byte("b"))
	require.NoError(t, err)
	undoFirst()
	_, err = r.AdmitSingle(t.Context(), 1, victim, sms.Code, []byte("a"))
	require.Error(t, err)
}

func TestASwitchOfProfileKeepsTheCounts(t *testing.T) {
	r := newFixture()
	r.settings.Promotion[flow.CodesPerMinute] = 5
	_, _ = r.flood(t, 1, sms.Code)
	r.settings.Profile = flow.Promotion
	sent, _ := r.flood(t, 1, sms.Code)
	require.Equal(t, 2, sent)
}

func TestLoginRequestsHaveALimitThatNoProfileSets(t *testing.T) {
	r, stranger := newFixture(), flow.Caller{Address: "a"}
	r.settings.Normal[flow.AddressRequests] = 1
	for range 600 {
		require.NoError(t, r.AdmitLoginRequest(t.Context(), stranger))
	}
	require.ErrorContains(t, r.AdmitLoginRequest(t.Context(), stranger), "requests about a login")
	require.NoError(t, r.AdmitLoginRequest(t.Context(), flow.Caller{Address: "a", Merchant: 1, Actor: 2}))
}

func TestABrokenLimiterStopsNoCode(t *testing.T) {
	r := newFixture()
	r.fault = errors.New("unreachable")
	_, refusal := r.flood(t, 1, sms.Code)
	require.Nil(t, refusal)
}
