package api_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func signIn(user *apptest.Shop, password string, headers ...string) apptest.Answer {
	return user.Stranger().Try("POST /session", object{"username": user.Login.Username, "password": password}, headers...)
}

func requireSignedOut(user *apptest.Shop) {
	user.T.Helper()
	user.Refused(http.StatusUnauthorized, "unauthorized", "GET /customers", nil)
}

func TestALoginIsAJWTInACookieThatScriptsAndOtherSitesCannotUse(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.PublicURL = "https://sms.example.com"
	node := apptest.StartWith(t, config)
	user := node.Shop().Member(access.Marketer)
	cookie := user.Login.Cookie
	require.True(t, cookie.HttpOnly && cookie.Secure && cookie.SameSite == http.SameSiteStrictMode)
	require.Len(t, strings.Split(cookie.Value, "."), 3)

	segment := object{"name": "all", "rule": "true"}
	for _, headers := range [][]string{
		{"X-CSRF-Token", ""}, {"X-CSRF-Token", "guessed"}, {"Origin", "https://elsewhere.example"}, {"Sec-Fetch-Site", "cross-site"},
	} {
		require.Equal(t, "csrf", user.Try("POST /segments", segment, headers...).Body["code"], headers)
	}
	user.Call("POST /segments", segment, "Origin", config.PublicURL)
	require.Equal(t, "csrf", signIn(user, apptest.Password, "Sec-Fetch-Site", "cross-site").Body["code"])
	require.Equal(t, http.StatusUnauthorized, user.Try("GET /segments", nil, "Authorization", "Bearer wrong").Status)

	node.Stop()
	for _, secret := range []string{cookie.Value, user.Login.CSRFToken, apptest.Password} {
		require.NotContains(t, node.Logged(), secret)
	}
}

func TestALoginEndsAtOnce(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	desk := shop.Member(access.Marketer)
	laptop, tablet := shop.SignedIn(signIn(desk, apptest.Password)), shop.SignedIn(signIn(desk, apptest.Password))
	desk.Call("DELETE /session", nil)
	requireSignedOut(desk)
	laptop.Call("GET /customers", nil)

	const next = "a newer and longer one"
	laptop.Refused(http.StatusUnprocessableEntity, "wrong_password", "PUT /session/password", object{"password": "no", "new_password": next})
	laptop.Refused(http.StatusUnprocessableEntity, "weak_password", "PUT /session/password", object{"password": apptest.Password, "new_password": "1212121212"})
	renewed := shop.SignedIn(laptop.Try("PUT /session/password", object{"password": apptest.Password, "new_password": next}))
	requireSignedOut(laptop)
	requireSignedOut(tablet)
	require.Equal(t, "wrong_login", signIn(desk, apptest.Password).Body["code"])

	shop.Call("PATCH /users/"+desk.Login.UserID, object{"role": "viewer"})
	renewed.Refused(http.StatusForbidden, "forbidden", "POST /segments", object{"name": "all", "rule": "true"})
	shop.Call("DELETE /users/"+desk.Login.UserID, nil)
	requireSignedOut(renewed)
	require.Equal(t, "wrong_login", signIn(desk, next).Body["code"])
}

func TestGuessingIsThrottledByUserAndAddress(t *testing.T) {
	t.Parallel()
	for _, proxied := range []bool{false, true} {
		config := apptest.Config(t)
		if proxied {
			config.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
		}
		shop := apptest.StartWith(t, config).Shop()
		user, other := shop.Member(access.Viewer), shop.Member(access.Viewer)
		for i := range 5 { // What the client itself put first in the header is never believed.
			require.Equal(t, "wrong_login", signIn(user, "guess", "X-Forwarded-For", fmt.Sprintf("192.0.2.%d, 198.51.100.1", i)).Body["code"])
		}
		refused := signIn(user, apptest.Password, "X-Forwarded-For", "198.51.100.1")
		require.Equal(t, []any{http.StatusTooManyRequests, "too many tries; wait 15 min"}, []any{refused.Status, refused.Body["detail"]})
		wait, err := strconv.Atoi(refused.Header.Get("Retry-After"))
		require.NoError(t, err)
		require.InDelta(t, 15*60, wait, 60)
		require.Equal(t, http.StatusCreated, signIn(other, apptest.Password, "X-Forwarded-For", "198.51.100.1").Status)
		require.Equal(t, proxied, signIn(user, apptest.Password, "X-Forwarded-For", "198.51.100.2").Status == http.StatusCreated)
	}
}

func TestAPasswordResetLiftsTheLockout(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
	shop := apptest.StartWith(t, config).Shop()
	user := shop.Member(access.Viewer)
	from := func(n int) []string { return []string{"X-Forwarded-For", fmt.Sprint("198.51.100.", n)} }
	for i := range 50 {
		require.Equal(t, "wrong_login", signIn(user, "guess", from(i/5)...).Body["code"])
	}
	link := shop.Call("POST /users/"+user.Login.UserID+"/reset-link", nil)["url"]
	require.Equal(t, "too_many_tries", signIn(user, apptest.Password, from(99)...).Body["code"])

	shop.Stranger().Call("POST /links/redeem", object{"secret": apptest.SecretOf(link), "password": apptest.Password}, from(99)...)
	for _, address := range []int{0, 99} {
		require.Equal(t, http.StatusCreated, signIn(user, apptest.Password, from(address)...).Status)
	}
}

func TestAnInvitationWorksOnceAndSurvivesBadInput(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	owner, stranger := shop.Member(access.Owner), shop.Stranger()
	invite := func(by *apptest.Shop) (id string, secret object) {
		made := by.Call("POST /invitations", object{"name": "小王", "role": "finance"})
		return made["id"].(string), object{"secret": apptest.SecretOf(made["url"])}
	}
	_, link := invite(owner)
	require.Equal(t, object{"purpose": "invite", "role": "finance", "merchant": "shop", "name": "小王"}, stranger.Call("POST /links/inspect", link))
	redeem := func(username, password string) apptest.Answer {
		return stranger.Try("POST /links/redeem", object{"secret": link["secret"], "username": username, "password": password})
	}
	require.Equal(t, "password", redeem("wang", "short").Body["field"])
	require.Equal(t, "invalid_username", redeem("xiao wang", apptest.Password).Body["code"])
	require.Equal(t, "username_taken", redeem(strings.ToUpper(owner.Login.Username), apptest.Password).Body["code"])
	joined := shop.SignedIn(redeem(" Ｗang ", apptest.Password))
	require.Equal(t, "wang", joined.Login.Username)
	require.Equal(t, "link_not_valid", redeem("again", apptest.Password).Body["code"])

	id, withdrawn := invite(owner)
	owner.Call("DELETE /invitations/"+id, nil)
	_, orphaned := invite(owner)
	require.Len(t, shop.Items("/invitations"), 1)
	owner.Refused(http.StatusConflict, "last_owner", "DELETE /users/"+owner.Login.UserID, nil)
	owner.Refused(http.StatusConflict, "last_owner", "PATCH /users/"+owner.Login.UserID, object{"role": "viewer"})
	owner.Call("PATCH /users/"+joined.Login.UserID, object{"role": "owner"})
	joined.Call("DELETE /users/"+owner.Login.UserID, nil)
	for _, dead := range []object{withdrawn, orphaned} {
		stranger.Refused(http.StatusNotFound, "link_not_valid", "POST /links/inspect", dead)
	}
}

func TestAKeyHasItsScopesUntilItIsRevoked(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Call("POST /channels", object{"name": "sandbox", "kind": "sandbox"})
	shop.Refused(http.StatusUnprocessableEntity, "invalid_field", "POST /keys", object{"name": "k", "scopes": []string{"platform:administer"}})
	made := shop.Call("POST /keys", object{"name": "codes", "scopes": []string{"messages:send"}})
	program := &apptest.Shop{T: t, URL: shop.URL, Key: made["key"].(string)}
	program.Call("POST /messages", object{"phone": "13800138000", "template_id": shop.Template("code", "1234")})
	require.Contains(t, program.Refused(http.StatusForbidden, "forbidden", "GET /customers", nil), "customers:read")
	require.NotContains(t, string(shop.Try("GET /keys", nil).Raw), program.Key)

	require.Contains(t, shop.Call("DELETE /keys/"+made["id"].(string), nil), "revoked_at")
	program.Refused(http.StatusUnauthorized, "unauthorized", "GET /merchant", nil)
}
