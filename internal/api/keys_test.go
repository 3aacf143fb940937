package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// addKey makes a key, and returns the program that has it.
func addKey(maker *apptest.Shop, name string, scopes ...string) *apptest.Shop {
	return &apptest.Shop{T: maker.T, URL: maker.URL, Key: maker.Call("POST /keys", object{"name": name, "scopes": scopes})["key"].(string)}
}

func keysByName(shop *apptest.Shop) map[string]object {
	keys := map[string]object{}
	for _, key := range shop.Items("/keys") {
		keys[key["name"].(string)] = key
	}
	return keys
}

func invitationBy(maker *apptest.Shop) object {
	return object{"secret": apptest.SecretOf(maker.Call("POST /invitations", object{"name": "back door", "role": "owner"})["url"])}
}

func affectedCredentials(shop, user *apptest.Shop, query string) (kept map[string]any, invitations int) {
	answer := shop.Call("GET /users/"+user.Login.UserID+"/affected-credentials"+query, nil)
	kept = map[string]any{}
	for _, key := range answer["keys"].([]any) {
		kept[key.(object)["name"].(string)] = key.(object)["kept_scopes"]
	}
	return kept, len(answer["invitations"].([]any))
}

func TestDeletingAUserRevokesEveryKeyAndLinkDerivedFromThem(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	stays, leaves := shop.Member(access.Owner), shop.Member(access.Owner)
	theirs, first := addKey(stays, "theirs", "*"), addKey(leaves, "first", "*")
	second := addKey(first, "second", "*")
	third, invitation := addKey(second, "third", "customers:read"), invitationBy(second)
	reset := object{"secret": apptest.SecretOf(second.Call("POST /users/"+stays.Login.UserID+"/reset-link", nil)["url"])}
	third.Call("GET /customers", nil)

	kept, invitations := affectedCredentials(stays, leaves, "")
	require.Equal(t, object{"first": []any{}, "second": []any{}, "third": []any{}}, kept)
	require.Equal(t, 1, invitations)
	stays.Call("DELETE /users/"+leaves.Login.UserID, nil)

	for _, ended := range []*apptest.Shop{first, second, third} {
		requireSignedOut(ended)
	}
	for _, link := range []object{invitation, reset} {
		shop.Stranger().Refused(http.StatusNotFound, "link_not_valid", "POST /links/inspect", link)
	}
	keys := keysByName(theirs)
	require.Subset(t, keys["third"], object{"maker_id": leaves.Login.UserID, "maker_name": "owner", "made_with": "second", "scopes": []any{"customers:read"}})
	require.Contains(t, keys["third"], "revoked_at")
	require.NotContains(t, keysByName(shop)["hongyan merchant add"], "maker_id")
}

func TestKeysShrinkWithTheirMakersRole(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Member(access.Owner)
	user := shop.Member(access.Owner)
	shop.Create("/customers", object{"phone": "13800138000"})
	all := addKey(user, "all", "*")
	sender, reader, invitation := addKey(all, "sender", "messages:send", "campaigns:read"), addKey(user, "reader", "customers:read"), invitationBy(all)
	require.Equal(t, "+8613800138000", all.Items("/customers")[0]["phone"])

	kept, _ := affectedCredentials(shop, user, "?role=marketer")
	require.Len(t, kept, 1)
	require.NotContains(t, kept["all"], "campaigns:approve")
	kept, _ = affectedCredentials(shop, user, "?role=viewer")
	viewing := []any{"customers:read", "campaigns:read", "receivables:read"}
	require.Equal(t, object{"all": viewing, "sender": []any{"campaigns:read"}}, kept)
	shop.Call("PATCH /users/"+user.Login.UserID, object{"role": "viewer"})

	require.Equal(t, "+86138****8000", all.Items("/customers")[0]["phone"])
	all.Refused(http.StatusForbidden, "forbidden", "GET /customers/export", nil)
	all.Refused(http.StatusForbidden, "forbidden", "PATCH /users/"+user.Login.UserID, object{"role": "owner"})
	sender.Refused(http.StatusForbidden, "forbidden", "POST /messages", nil)
	reader.Call("GET /customers", nil)
	shop.Stranger().Refused(http.StatusNotFound, "link_not_valid", "POST /links/inspect", invitation)
	require.Subset(t, keysByName(shop)["all"], object{"scopes": viewing, "granted_scopes": []any{"*"}})
}

func TestAKeyShowsItsLastUseAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	program := addKey(shop, "till", "customers:read")
	require.NotContains(t, keysByName(shop)["till"], "last_used_at")
	node.Advance(time.Hour)
	program.Call("GET /customers", nil)
	shown := keysByName(shop)["till"]["last_used_at"]
	at, err := time.Parse(time.RFC3339, shown.(string))
	require.NoError(t, err)
	require.WithinDuration(t, time.Now().Add(time.Hour), at, 10*time.Minute)

	node.Restart()
	shop.URL = node.URL
	require.Equal(t, shown, keysByName(shop)["till"]["last_used_at"])
}

func TestHeldKeysWaitForTheirReleaseAndLoginsAndLinksEnd(t *testing.T) {
	t.Parallel()
	node, ctx := apptest.Start(t), t.Context()
	shop, other := node.Shop(), node.Shop()
	owner := shop.Member(access.Owner)
	leaked, invitation := addKey(owner, "leaked", "*"), invitationBy(owner)
	leaked.Call("GET /customers", nil)

	require.NoError(t, node.Customer.Accounts.EndLoginsAndLinks(ctx))
	count, err := node.Customer.Merchants.HoldKeys(ctx)
	require.NoError(t, err)
	require.EqualValues(t, 3, count)
	requireSignedOut(owner)
	shop.Stranger().Refused(http.StatusNotFound, "link_not_valid", "POST /links/inspect", invitation)
	leaked.Refused(http.StatusUnauthorized, "key_held", "GET /customers", nil)

	owner = shop.SignedIn(signIn(owner, apptest.Password))
	addKey(owner, "new", "*").Call("GET /customers", nil)
	require.Equal(t, true, keysByName(owner)["leaked"]["held"])
	owner.Call("DELETE /keys/"+keysByName(owner)["leaked"]["id"].(string), nil)
	freed, err := node.Customer.Merchants.ReleaseKeys(ctx, shop.ID)
	require.NoError(t, err)
	require.Len(t, freed, 1)
	require.Equal(t, []string{"shop", "hongyan merchant add"}, []string{freed[0].Merchant.Name, freed[0].Key.Name})
	shop.Call("GET /customers", nil)
	requireSignedOut(leaked)
	other.Refused(http.StatusUnauthorized, "key_held", "GET /customers", nil)
}
