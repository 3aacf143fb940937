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
	linkLifetimes = map[store.Purpose]time.Duration{
		store.Setup: 24 * time.Hour, store.Invite: 7 * 24 * time.Hour, store.Reset: 24 * time.Hour, store.SignIn: 7 * 24 * time.Hour,
	}
)

// Link is a link that works once.
type Link = store.Link

// IssuedLink is a link at the one moment when it can be read.
type IssuedLink struct {
	Link
	URL string `json:"url" doc:"It is never shown again."`
}

func (a *Accounts) issue(ctx context.Context, tx *db.Tx, l Link) (IssuedLink, error) {
	secret := token.Secret()
	l.ID, l.CreatedAt, l.ExpiresAt = ident.New(), a.now(), a.now().Add(linkLifetimes[l.Purpose])
	// Browsers keep a fragment to themselves, so the secret reaches no proxy's log.
	return IssuedLink{Link: l, URL: a.deps.PublicURL + "/welcome#" + secret}, store.AddLink(ctx, tx, l, token.Digest(secret))
}

func (a *Accounts) issueAlone(ctx context.Context, l Link) (issued IssuedLink, err error) {
	err = a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		issued, err = a.issue(ctx, tx, l)
		return err
	})
	return issued, err
}

// SetupLink returns a link that makes the first administrator, or "" once there is one.
func (a *Accounts) SetupLink(ctx context.Context) (string, error) {
	if admins, err := store.UsersAfter(ctx, a.deps.DB, Platform, 0, 1); err != nil || len(admins) > 0 {
		return "", err
	}
	issued, err := a.issueAlone(ctx, Link{Purpose: store.Setup, Role: access.Admin})
	return issued.URL, err
}

// SignInLink makes an owner with no password, and a link that signs in as them until it expires. It is for the demo.
func (a *Accounts) SignInLink(ctx context.Context, merchant ident.Merchant, username, name string) (url string, err error) {
	u := User{ID: ident.New(), Merchant: merchant, Username: usernameKey(username), Name: name, Role: access.Owner, CreatedAt: a.now()}
	if err := a.deps.DB.Write(ctx, func(tx *db.Tx) error { return addUser(ctx, tx, u) }); err != nil {
		return "", err
	}
	issued, err := a.issueAlone(ctx, Link{Purpose: store.SignIn, Merchant: merchant, User: u.ID, Role: u.Role})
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

// Inspect tells what a link will do, and leaves it unused.
func (a *Accounts) Inspect(ctx context.Context, secret string) (LinkOffer, error) {
	l, u, err := a.find(ctx, secret)
	offer := LinkOffer{Purpose: l.Purpose, Role: l.Role, Name: l.Name, Username: u.Username}
	if err != nil || l.Merchant == Platform {
		return offer, err
	}
	m, err := store.GetMerchant(ctx, a.deps.DB, l.Merchant)
	offer.Merchant = m.Name
	return offer, err
}

func (a *Accounts) find(ctx context.Context, secret string) (l Link, u User, err error) {
	l, err = store.LinkByDigest(ctx, a.deps.DB, token.Digest(secret), a.now())
	if err == nil && l.User != 0 {
		u, err = store.GetUser(ctx, a.deps.DB, l.Merchant, l.User)
	}
	return l, u, db.OrElse(err, errLink.New())
}

// Redeem does what a link is for, and signs its user in. Input that is refused leaves the link unused.
func (a *Accounts) Redeem(ctx context.Context, secret string, c Credentials, from LoginRequest) (login Login, err error) {
	l, chosen, err := a.find(ctx, secret)
	switch {
	case err != nil:
	case l.User == 0:
		chosen, err = a.newUser(ctx, c)
		chosen.ID, chosen.Merchant, chosen.Role = ident.New(), l.Merchant, l.Role
	case l.Purpose == store.Reset:
		chosen.PasswordHash, err = a.hashNew(ctx, chosen.Username, c.Password)
		err = problem.In("password", err)
	}
	if err != nil {
		return Login{}, err
	}
	err = a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		u, err := use(ctx, tx, l, chosen)
		if err == nil {
			login, err = a.start(ctx, tx, u, from)
		}
		return err
	})
	return login, db.OrElse(err, errLink.New())
}

// use returns the link's user, new or locked.
func use(ctx context.Context, tx *db.Tx, l Link, chosen User) (User, error) {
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
