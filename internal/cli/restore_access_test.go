package cli_test

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// signIn gives a user a new login, as after a restore.
func signIn(user *apptest.Shop) *apptest.Shop {
	return user.SignedIn(user.Stranger().Try("POST /session", object{"username": user.Login.Username, "password": apptest.Password}))
}

func TestARestoreEndsLoginsAndLinksAndKeysWaitForTheRelease(t *testing.T) {
	t.Parallel()
	original := apptest.Start(t)
	shop := original.Shop()
	owner := shop.Member(access.Owner)
	leaked := owner.Call("POST /keys", object{"name": "leaked", "scopes": []string{"customers:read"}})
	invitation := apptest.SecretOf(shop.Call("POST /invitations", object{"name": "guest", "role": "owner"})["url"])
	asset := "/assets/" + shop.Call("POST /assets?filename=poster", []byte("八折"))["id"].(string)
	assetLink, exportLink := shop.Call("POST "+asset+"/link", object{})["url"].(string), shop.Call("GET /customers/export?link=true", nil)["url"].(string)
	status := func(link string) int { return apptest.Exchange(t, http.MethodGet, link, nil).Status }
	require.Equal(t, []int{http.StatusOK, http.StatusOK}, []int{status(assetLink), status(exportLink)})
	file, to := filepath.Join(t.TempDir(), "backup.zip"), apptest.EmptyConfig(t)
	runOn(t, original.Config, "backup", file).succeeds()
	owner.Call("DELETE /keys/"+leaked["id"].(string), nil)
	original.Stop()

	require.Contains(t, runOn(t, to, "restore", file).succeeds(), "2 API keys wait")
	to.Listen = original.Config.Listen
	apptest.StartWith(t, to)
	thief := &apptest.Shop{T: t, URL: shop.URL, Key: leaked["key"].(string)}
	for _, program := range []*apptest.Shop{shop, thief} {
		program.Refused(http.StatusUnauthorized, "key_held", "GET /customers", nil)
	}
	require.Equal(t, http.StatusUnauthorized, owner.Try("GET /customers", nil).Status)
	require.Equal(t, []int{http.StatusNotFound, http.StatusNotFound}, []int{status(assetLink), status(exportLink)})
	joining := shop.Stranger().Try("POST /links/redeem", object{"secret": invitation, "username": "guest", "name": "guest", "password": apptest.Password})
	require.Equal(t, http.StatusNotFound, joining.Status)
	require.Equal(t, http.StatusOK, status(signIn(owner).Call("POST "+asset+"/link", object{})["url"].(string)))

	require.Regexp(t, leaked["id"].(string)+` +"shop" +"leaked" .*made by "owner"`, runOn(t, to, "hold", "list").succeeds())
	runOn(t, to, "release", "--revoke", "mistyped").fails("nothing was released")
	shop.Refused(http.StatusUnauthorized, "key_held", "GET /customers", nil)
	released := runOn(t, to, "release", "--revoke", leaked["id"].(string)).succeeds()
	require.Regexp(t, `These keys work again:\n.*the command line"\nNothing is held`, released)
	apptest.Until(t, "the good key works", func() bool { return shop.Try("GET /customers", nil).Status == http.StatusOK })
	require.Equal(t, http.StatusUnauthorized, thief.Try("GET /customers", nil).Status)
}
