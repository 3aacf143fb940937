package account

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const (
	// A token is renewed while it is in use, so tokenTTL is how long a login lasts after its last request.
	tokenTTL   = 30 * time.Minute
	renewAfter = time.Minute
	loginTTL   = 12 * time.Hour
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
	// Token is set when the browser must store a new token.
	Token string
}

// LoginRequest describes the request that may start a login.
type LoginRequest struct {
	// Network is the client address by which attempts are throttled.
	Network string
	// Entry, if it has an ID, is added to the audit log with the user as its actor, in the login's transaction.
	Entry audit.Entry
}

// SignIn checks a password and starts a login.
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
	hash, err := a.hashNewPassword(ctx, u.Username, next)
	if err != nil {
		return Login{}, problem.In("new_password", err)
	}
	return a.withPassword(ctx, u, current, from, errWrongPassword.New().At("password"), func(tx *db.Tx, locked *User) error {
		locked.PasswordHash = hash
		return store.DeleteLoginsOf(ctx, tx, *locked)
	})
}

// withPassword verifies a password, and then applies change and starts a login in one transaction. It returns wrong if
// the password does not match, or has been changed since it was verified.
func (a *Accounts) withPassword(ctx context.Context, u User, password string, from LoginRequest, wrong error, change func(*db.Tx, *User) error) (login Login, err error) {
	counters := guessCounters(u, from.Network)
	if err := a.recordAttempt(ctx, counters...); err != nil {
		return Login{}, err
	}
	match, err := a.verifyPassword(ctx, password, u)
	if err != nil {
		return Login{}, fmt.Errorf("verify password: %w", err)
	}
	if !match {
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
		if login, err = a.startLogin(ctx, tx, locked, from); err != nil {
			return err
		}
		return refundAttempt(ctx, tx, counters)
	})
	return login, err
}

// startLogin saves a user who is new or locked, and creates a login for them.
func (a *Accounts) startLogin(ctx context.Context, tx *db.Tx, u User, from LoginRequest) (Login, error) {
	u.SignedInAt = a.now()
	started := store.Login{ID: ident.New(), User: u, CSRFToken: rand.Text(), ExpiresAt: u.SignedInAt.Add(loginTTL)}
	if err := store.SaveUser(ctx, tx, u); err != nil {
		return Login{}, fmt.Errorf("save user: %w", err)
	}
	if err := store.AddLogin(ctx, tx, started); err != nil {
		return Login{}, fmt.Errorf("add login: %w", err)
	}
	if from.Entry.ID != 0 {
		from.Entry.Actor = u.Actor()
		if err := audit.RecordIn(ctx, tx, u.Merchant, from.Entry, u.SignedInAt); err != nil {
			return Login{}, fmt.Errorf("record audit entry: %w", err)
		}
	}
	login, err := withMerchant(ctx, tx, started)
	login.Token = a.sign(started.ID)
	return login, err
}

// Resume returns the login that a token identifies.
func (a *Accounts) Resume(ctx context.Context, signed string) (Login, error) {
	return a.resume(ctx, signed, a.loadLogin)
}

// ResumeCached is Resume for a request that changes nothing.
func (a *Accounts) ResumeCached(ctx context.Context, signed string) (Login, error) {
	return a.resume(ctx, signed, func(ctx context.Context, id ident.ID) (Login, error) {
		return cache.Get(ctx, a.deps.Cache, cache.Query[Login]{
			Scope: cache.ScopeOf(a.deps.DB, store.LoginChanges), Key: id.String(),
			Load: func(ctx context.Context) (Login, error) { return a.loadLogin(ctx, id) },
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
	case !login.ExpiresAt.After(a.now()): // A cached login may have expired.
		return Login{}, errSignedOut.New()
	case until.Sub(a.now()) < tokenTTL-renewAfter:
		login.Token = a.sign(login.ID)
	}
	return login, nil
}

func (a *Accounts) loadLogin(ctx context.Context, id ident.ID) (Login, error) {
	stored, err := store.GetLogin(ctx, a.deps.DB, id, a.now())
	if err != nil {
		return Login{}, err
	}
	stored.User.PasswordHash = "" // It must not reach the cache.
	return withMerchant(ctx, a.deps.DB, stored)
}

func withMerchant(ctx context.Context, q db.Querier, stored store.Login) (login Login, err error) {
	login.Login = stored
	if stored.User.Merchant != Platform {
		login.Merchant, err = store.GetMerchant(ctx, q, stored.User.Merchant)
	}
	return login, err
}

func (a *Accounts) sign(login ident.ID) string {
	return a.deps.Logins.Sign(login.String(), a.now().Add(tokenTTL))
}

// SignOut ends one login, for every copy of its token.
func (a *Accounts) SignOut(ctx context.Context, login ident.ID) error {
	return store.DeleteLogin(ctx, a.deps.DB, login)
}
