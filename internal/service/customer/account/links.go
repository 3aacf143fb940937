package account

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var (
	errLink = problem.Define(problem.NotFound, "link_not_valid",
		"this link was used, has expired or was withdrawn; ask for a new one", "此链接已使用、已过期或已被撤回，请重新获取")
	linkTTLs = map[store.Purpose]time.Duration{
		store.Setup: 24 * time.Hour, store.Invite: 7 * 24 * time.Hour, store.Reset: 24 * time.Hour, store.SignIn: 7 * 24 * time.Hour,
	}
)

// Link is a link that works once.
type Link = store.Link

// IssuedLink is a new link with its URL, which is not stored and cannot be shown again.
type IssuedLink struct {
	Link
	URL string `json:"url" doc:"It is never shown again."`
}

func (a *Accounts) createLinkIn(ctx context.Context, tx *db.Tx, l Link) (IssuedLink, error) {
	secret := token.Secret()
	l.ID = ident.New()
	l.CreatedAt = a.now()
	l.ExpiresAt = a.now().Add(linkTTLs[l.Purpose])
	// Browsers do not send a URL's fragment, so the secret stays out of proxies' logs.
	return IssuedLink{Link: l, URL: a.deps.PublicURL + "/welcome#" + secret}, store.AddLink(ctx, tx, l, token.Digest(secret))
}

func (a *Accounts) createLink(ctx context.Context, l Link) (issued IssuedLink, err error) {
	err = a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		issued, err = a.createLinkIn(ctx, tx, l)
		return err
	})
	return issued, err
}

// SetupLink returns a link that creates the first administrator, or "" if there already is one.
func (a *Accounts) SetupLink(ctx context.Context) (string, error) {
	if admins, err := store.UsersAfter(ctx, a.deps.DB, Platform, 0, 1); err != nil || len(admins) > 0 {
		return "", err
	}
	issued, err := a.createLink(ctx, Link{Purpose: store.Setup, Role: access.Admin})
	return issued.URL, err
}

// SignInLink creates an owner with no password, and returns a link that signs in as them until it expires. It is for
// the demo.
func (a *Accounts) SignInLink(ctx context.Context, merchant ident.Merchant, username, name string) (url string, err error) {
	u := User{ID: ident.New(), Merchant: merchant, Username: usernameKey(username), Name: name, Role: access.Owner, CreatedAt: a.now()}
	if err := a.deps.DB.Write(ctx, func(tx *db.Tx) error { return addUser(ctx, tx, u) }); err != nil {
		return "", err
	}
	issued, err := a.createLink(ctx, Link{Purpose: store.SignIn, Merchant: merchant, User: u.ID, Role: u.Role})
	return issued.URL, err
}

// LinkOffer is what a link will do.
type LinkOffer struct {
	Purpose  store.Purpose `json:"purpose" enum:"setup,invite,reset,sign_in"`
	Role     access.Role   `json:"role" enum:"owner,marketer,finance,viewer,admin"`
	Merchant string        `json:"merchant,omitempty" doc:"Its name."`
	Name     string        `json:"name,omitempty" doc:"Whom it is meant for."`
	Username string        `json:"username,omitempty" doc:"Whose password it sets."`
}

// Inspect describes a link without consuming it.
func (a *Accounts) Inspect(ctx context.Context, secret string) (LinkOffer, error) {
	l, u, err := a.findLink(ctx, secret)
	offer := LinkOffer{Purpose: l.Purpose, Role: l.Role, Name: l.Name, Username: u.Username}
	if err != nil || l.Merchant == Platform {
		return offer, err
	}
	m, err := store.GetMerchant(ctx, a.deps.DB, l.Merchant)
	offer.Merchant = m.Name
	return offer, err
}

// findLink returns the valid link with a secret, and its user if it is for an existing one.
func (a *Accounts) findLink(ctx context.Context, secret string) (Link, User, error) {
	l, err := store.LinkByDigest(ctx, a.deps.DB, token.Digest(secret), a.now())
	if err != nil || l.User == 0 {
		return l, User{}, db.OrElse(err, errLink.New())
	}
	u, err := store.GetUser(ctx, a.deps.DB, l.Merchant, l.User)
	return l, u, db.OrElse(err, errLink.New())
}

// Redeem carries out a link's purpose and signs its user in. Invalid input does not consume the link.
func (a *Accounts) Redeem(ctx context.Context, secret string, c Credentials, from LoginRequest) (login Login, err error) {
	l, chosen, err := a.findLink(ctx, secret)
	if err != nil {
		return Login{}, err
	}
	switch {
	case l.User == 0:
		chosen, err = a.newUser(ctx, c)
		chosen.ID = ident.New()
		chosen.Merchant, chosen.Role = l.Merchant, l.Role
	case l.Purpose == store.Reset:
		chosen.PasswordHash, err = a.hashNewPassword(ctx, chosen.Username, c.Password)
		err = problem.In("password", err)
	}
	if err != nil {
		return Login{}, err
	}
	err = a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		u, err := applyLink(ctx, tx, l, chosen)
		if err != nil {
			return err
		}
		login, err = a.startLogin(ctx, tx, u, from)
		return err
	})
	return login, db.OrElse(err, errLink.New())
}

// applyLink consumes a link, unless it is a reusable sign-in link, and returns its user, who is new or locked.
func applyLink(ctx context.Context, tx *db.Tx, l Link, chosen User) (User, error) {
	if l.User == 0 {
		if err := store.ConsumeLink(ctx, tx, l); err != nil {
			return User{}, err
		}
		return chosen, addUser(ctx, tx, chosen)
	}
	u, err := store.LockUser(ctx, tx, l.Merchant, l.User)
	if err != nil || l.Purpose == store.SignIn {
		return u, err
	}
	if err := store.ConsumeLink(ctx, tx, l); err != nil {
		return User{}, err
	}
	u.PasswordHash = chosen.PasswordHash
	return u, store.DeleteLoginsOf(ctx, tx, u)
}

func addUser(ctx context.Context, tx *db.Tx, u User) error {
	err := store.AddUser(ctx, tx, u)
	if db.IsDuplicate(err) {
		return errUsernameTaken.New().At("username")
	}
	return err
}
