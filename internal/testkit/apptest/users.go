package apptest

import (
	"context"
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
)

// Password is the password of every test user.
const Password = "wild goose carries letters"

// Login is what a browser holds for a user.
type Login struct {
	UserID, Username string
	Cookie           *http.Cookie
	CSRFToken        string
}

func (s *Shop) credentials() []string {
	switch {
	case s.Login != nil:
		return []string{"Cookie", s.Login.Cookie.Name + "=" + s.Login.Cookie.Value, "X-CSRF-Token", s.Login.CSRFToken}
	case s.Key != "":
		return []string{"Authorization", "Bearer " + s.Key}
	}
	return nil
}

// Stranger returns a client of the same node with neither a key nor a login.
func (s *Shop) Stranger() *Shop { return &Shop{T: s.T, URL: s.URL} }

// SignedIn returns a client that uses the login which an answer has started.
func (s *Shop) SignedIn(answer Answer) *Shop {
	s.T.Helper()
	require.Less(s.T, answer.Status, http.StatusMultipleChoices, "%s", answer.Raw)
	cookie, err := http.ParseSetCookie(answer.Header.Get("Set-Cookie"))
	require.NoError(s.T, err)
	user := answer.Body["user"].(Object)
	client := &Shop{T: s.T, URL: s.URL, Login: &Login{
		UserID: user["id"].(string), Username: user["username"].(string), Cookie: cookie, CSRFToken: answer.Body["csrf_token"].(string),
	}}
	if merchant, ok := answer.Body["merchant"].(Object); ok {
		client.ID = ident.Merchant(ident.Parse(merchant["id"].(string)))
	}
	return client
}

// SecretOf returns the secret of a link.
func SecretOf(url any) string {
	_, secret, _ := strings.Cut(url.(string), "#")
	return secret
}

// Join redeems an invitation link, and returns the new user, signed in.
func (s *Shop) Join(url any, name string) *Shop {
	s.T.Helper()
	return s.SignedIn(s.Stranger().Try("POST /links/redeem",
		Object{"secret": SecretOf(url), "username": name + "-" + ident.New().String(), "name": name, "password": Password}))
}

// Member invites a user, who is named after their role, and returns them signed in.
func (s *Shop) Member(role access.Role) *Shop {
	s.T.Helper()
	return s.Join(s.Call("POST /invitations", Object{"name": role, "role": role})["url"], string(role))
}

// Admin returns a new administrator of the platform, signed in.
func (n *Node) Admin() *Shop {
	link, err := n.Customer.Accounts.Invite(context.Background(), account.Platform, access.Admin, "", 0)
	require.NoError(n.t, err)
	return (&Shop{T: n.t, URL: n.URL}).Join(link.URL, "admin")
}
