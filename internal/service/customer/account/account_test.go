package account

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

const password = "wild goose carries letters"

// open returns accounts on a clock that the test moves, and the secret of a first run's link.
func open(t *testing.T) (a *Accounts, now *time.Time, secret string) {
	database := dbtest.Open(t, store.Schema)
	now = new(time.Now())
	a = New(Deps{
		DB: database, Outbox: outbox.New(database, "customer", slog.Default(), time.Now), Logins: token.NewSigner([]byte("secret"), "login"),
		Clock: func() time.Time { return *now },
	})
	link, err := a.SetupLink(t.Context())
	require.NoError(t, err)
	_, secret, _ = strings.Cut(link, "#")
	return a, now, secret
}

func TestATokenExpiresUnlessItIsUsedAndALoginExpiresAnyway(t *testing.T) {
	t.Parallel()
	a, now, secret := open(t)
	first, err := a.Redeem(t.Context(), secret, Credentials{Username: "root", Password: password}, LoginRequest{})
	require.NoError(t, err)
	require.True(t, strings.HasPrefix(first.User.PasswordHash, "$argon2id$"))

	login := first
	for range 35 {
		*now = now.Add(20 * time.Minute)
		login, err = a.Resume(t.Context(), login.Token)
		require.NoError(t, err)
	}
	_, err = a.Resume(t.Context(), first.Token)
	require.ErrorIs(t, err, errSignedOut)
	*now = now.Add(20 * time.Minute)
	_, err = a.Resume(t.Context(), login.Token)
	require.ErrorIs(t, err, errSignedOut)
}

func TestALinkExpires(t *testing.T) {
	t.Parallel()
	a, now, secret := open(t)
	*now = now.Add(24 * time.Hour)
	_, err := a.Redeem(t.Context(), secret, Credentials{Username: "root", Password: password}, LoginRequest{})
	require.ErrorIs(t, err, errLink)
}

func TestConcurrentRequestsGetOneUseOfALinkAndFiveGuesses(t *testing.T) {
	t.Parallel()
	a, now, secret := open(t)
	atOnce := func(passes func(name string) bool) int32 {
		var (
			all    sync.WaitGroup
			synced atomic.Int32
		)
		for name := range strings.FieldsSeq("aa bb cc dd ee ff gg hh") {
			all.Go(func() {
				if passes(name) {
					synced.Add(1)
				}
			})
		}
		all.Wait()
		return synced.Load()
	}
	require.EqualValues(t, 1, atOnce(func(name string) bool {
		_, err := a.Redeem(t.Context(), secret, Credentials{Username: name, Password: password}, LoginRequest{})
		return err == nil
	}))
	guess := func(guess string) bool {
		_, err := a.SignIn(t.Context(), "nobody", guess, LoginRequest{Network: "192.0.2.1"})
		return errWrongLogin.New().Error() == err.Error()
	}
	require.EqualValues(t, 5, atOnce(guess))
	*now = now.Add(15 * time.Minute)
	require.EqualValues(t, 5, atOnce(guess))
}

func TestAThrottledApplicationTakesNoHashSlot(t *testing.T) {
	t.Parallel()
	a, _, _ := open(t)
	const address = "192.0.2.1"
	for range applicationsFromAddress.attempts {
		require.NoError(t, a.recordAttempt(t.Context(), applicationsFromAddress.on(address)))
	}
	for range maxConcurrentHashes {
		a.hashing <- struct{}{}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	shop := merchant.Application{Name: "shop", Timezone: "Asia/Shanghai", Region: "CN", Currency: "CNY"}
	_, err := a.Apply(ctx, shop, Credentials{Username: "owner", Password: "short"}, LoginRequest{Network: address})
	require.ErrorIs(t, err, errWeakPassword)
	_, err = a.Apply(ctx, shop, Credentials{Username: "owner", Password: password}, LoginRequest{Network: address})
	require.ErrorIs(t, err, errThrottled)
}
