package account

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const (
	// A token is renewed while it is used, so this is how long a login outlives its last open page.
	tokenLifetime = 30 * time.Minute
	renewAfter    = time.Minute
	loginLifetime = 12 * time.Hour
)

var (
	errWrongLogin    = problem.Define(problem.Unauthorized, "wrong_login", "the username or the password is wrong", "登录名或密码不正确")
	errWrongPassword = problem.Define(problem.Invalid, "wrong_password", "this is not your password", "当前密码不正确")
	errSignedOut     = problem.Define(problem.Unauthorized, "unauthorized", "the login has ended; sign in again", "登录已失效，请重新登录")
)

// Login is a user who is signed in.
type Login struct {
	store.Login
	// Merchant is zero for an administrator.
	Merchant store.Merchant
	// Token is set when the browser should keep a new one.
	Token string
}

// LoginRequest is a request that may start a login.
type LoginRequest struct {
	// Network is the address that throttles count.
	Network string
	// Entry, if it has an ID, goes into the audit log in the user's name, in the transaction of the login.
	Entry audit.Entry
}

// SignIn checks a password.
func (a *Accounts) SignIn(ctx context.Context, username, password string, from LoginRequest) (Login, error) {
	u, err := store.UserByName(ctx, a.deps.DB, usernameKey(username))
	if err != nil && !errors.Is(err, db.ErrNoRows) {
		return Login{}, err
	}
	u.Username = usernameKey(username)
	return a.withPassword(ctx, u, password, from, errWrongLogin.New(), func(*db.Tx, *User) error { return nil })
}

// ChangePassword ends every login of a user, and starts a new one for the browser that asked.
func (a *Accounts) ChangePassword(ctx context.Context, merchant ident.Merchant, user ident.ID, current, next string, from LoginRequest) (Login, error) {
	u, err := store.GetUser(ctx, a.deps.DB, merchant, user)
	if err != nil {
		return Login{}, db.OrElse(err, errSignedOut.New())
	}
	hash, err := a.hashNew(ctx, u.Username, next)
	if err != nil {
		return Login{}, problem.In("new_password", err)
	}
	return a.withPassword(ctx, u, current, from, errWrongPassword.New().At("password"), func(tx *db.Tx, locked *User) error {
		locked.PasswordHash = hash
		return store.DeleteLoginsOf(ctx, tx, *locked)
	})
}

// withPassword makes a change and starts a login, if the password is the user's and is still so at the commit.
func (a *Accounts) withPassword(ctx context.Context, u User, password string, from LoginRequest, wrong error, change func(*db.Tx, *User) error) (login Login, err error) {
	meters := guessMeters(u, from.Network)
	if err := a.try(ctx, meters...); err != nil {
		return Login{}, err
	}
	if match, err := a.matches(ctx, password, u); err != nil {
		return Login{}, err
	} else if !match {
		return Login{}, wrong
	}
	err = a.deps.DB.Write(ctx, func(tx *db.Tx) error {
		locked, err := store.LockUser(ctx, tx, u.Merchant, u.ID)
		if err != nil {
			return db.OrElse(err, wrong)
		}
		if locked.PasswordHash != u.PasswordHash {
			return wrong
		}
		if err := change(tx, &locked); err != nil {
			return err
		}
		if login, err = a.start(ctx, tx, locked, from); err != nil {
			return err
		}
		return forgive(ctx, tx, meters)
	})
	return login, err
}

// start saves a user who is new or locked, and signs them in.
func (a *Accounts) start(ctx context.Context, tx *db.Tx, u User, from LoginRequest) (Login, error) {
	u.SignedInAt = a.now()
	started := store.Login{ID: ident.New(), User: u, CSRFToken: rand.Text(), ExpiresAt: u.SignedInAt.Add(loginLifetime)}
	if err := store.SaveUser(ctx, tx, u); err != nil {
		return Login{}, err
	}
	if err := store.AddLogin(ctx, tx, started); err != nil {
		return Login{}, err
	}
	if from.Entry.ID != 0 {
		from.Entry.Actor = u.Actor()
		if err := audit.RecordIn(ctx, tx, u.Merchant, from.Entry, u.SignedInAt); err != nil {
			return Login{}, err
		}
	}
	login, err := withMerchant(ctx, tx, started)
	login.Token = a.sign(started.ID)
	return login, err
}

// Resume returns the login that a token stands for.
func (a *Accounts) Resume(ctx context.Context, signed string) (Login, error) {
	return a.resume(ctx, signed, a.read)
}

// ResumeCached is Resume for a request that changes nothing.
func (a *Accounts) ResumeCached(ctx context.Context, signed string) (Login, error) {
	return a.resume(ctx, signed, func(ctx context.Context, id ident.ID) (Login, error) {
		return cache.Get(ctx, a.deps.Cache, cache.Query[Login]{
			Scope: cache.ScopeOf(a.deps.DB, store.LoginChanges), Key: id.String(),
			Load: func(ctx context.Context) (Login, error) { return a.read(ctx, id) },
		})
	})
}

func (a *Accounts) resume(ctx context.Context, signed string, read func(context.Context, ident.ID) (Login, error)) (Login, error) {
	id, until, ok := a.deps.Logins.Verify(signed, a.now())
	if !ok {
		return Login{}, errSignedOut.New()
	}
	login, err := read(ctx, ident.Parse(id))
	switch {
	case err != nil:
		return Login{}, db.OrElse(err, errSignedOut.New())
	case !login.ExpiresAt.After(a.now()): // A copy can outlive it.
		return Login{}, errSignedOut.New()
	case until.Sub(a.now()) < tokenLifetime-renewAfter:
		login.Token = a.sign(login.ID)
	}
	return login, nil
}

func (a *Accounts) read(ctx context.Context, id ident.ID) (Login, error) {
	stored, err := store.GetLogin(ctx, a.deps.DB, id, a.now())
	if err != nil {
		return Login{}, err
	}
	stored.User.PasswordHash = "" // It must not reach the cache.
	return withMerchant(ctx, a.deps.DB, stored)
}

func withMerchant(ctx context.Context, q db.Querier, stored store.Login) (login Login, err error) {
	if login.Login = stored; stored.User.Merchant != Platform {
		login.Merchant, err = store.GetMerchant(ctx, q, stored.User.Merchant)
	}
	return login, err
}

func (a *Accounts) sign(login ident.ID) string {
	return a.deps.Logins.Sign(login.String(), a.now().Add(tokenLifetime))
}

// SignOut ends one login, for every copy of its token.
func (a *Accounts) SignOut(ctx context.Context, login ident.ID) error {
	return store.DeleteLogin(ctx, a.deps.DB, login)
}
