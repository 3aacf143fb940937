package account

import (
	"cmp"
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const (
	maxConcurrentHashes = 2
	minPasswordLength   = 10
	minUsernameLength   = 2
	maxUsernameLength   = 100
)

// hashCost is OWASP's recommendation for low memory. Each hash stores its own parameters, so they can be raised.
var hashCost = argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

var (
	errUsername = problem.Define(problem.Invalid, "invalid_username",
		"give %d to %d characters with no spaces, such as an email address", "须为 %d 至 %d 个字符且不含空格，如邮箱地址")
	errUsernameTaken = problem.Define(problem.Conflict, "username_taken", "somebody else signs in with this name", "该登录名已被使用")
	errWeakPassword  = problem.Define(problem.Invalid, "weak_password",
		"give at least %d characters, at least 5 of them different, and not the username", "至少 %d 个字符，其中至少 5 个互不相同，且不能与登录名相同")
)

// Credentials is what a new user chooses.
type Credentials struct {
	Username string `json:"username" maxLength:"100" doc:"Unique on the platform, in any letter case."`
	Name     string `json:"name" required:"false" maxLength:"100" doc:"What others see. The username by default."`
	Password string `json:"password" maxLength:"200"`
}

// usernameKey normalises a username, so that it can be typed in any letter case or character width.
func usernameKey(typed string) string {
	return strings.ToLower(strings.TrimSpace(norm.NFKC.String(typed)))
}

// newUser returns a user who still needs an ID, a merchant and a role. The attempt is counted after validation, so that
// a typing mistake costs none, and before hashing, which is the work that the throttles protect.
func (a *Accounts) newUser(ctx context.Context, c Credentials, counters ...counter) (u User, err error) {
	u = User{Username: usernameKey(c.Username), CreatedAt: a.now()}
	length := utf8.RuneCountInString(u.Username)
	if length < minUsernameLength || length > maxUsernameLength ||
		strings.ContainsFunc(u.Username, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }) {
		return u, errUsername.New(minUsernameLength, maxUsernameLength).At("username")
	}
	u.Name = cmp.Or(strings.TrimSpace(c.Name), u.Username)
	if err := checkStrength(u.Username, c.Password); err != nil {
		return u, problem.In("password", err)
	}
	if err := a.recordAttempt(ctx, counters...); err != nil {
		return u, err
	}
	u.PasswordHash, err = a.hashNewPassword(ctx, u.Username, c.Password)
	return u, err
}

func checkStrength(username, password string) error {
	const minDistinct = 5
	distinct := map[rune]bool{}
	for _, r := range password {
		distinct[r] = true
	}
	if utf8.RuneCountInString(password) < minPasswordLength || len(distinct) < minDistinct || usernameKey(password) == username {
		return errWeakPassword.New(minPasswordLength)
	}
	return nil
}

func (a *Accounts) hashNewPassword(ctx context.Context, username, password string) (hash string, err error) {
	if err := checkStrength(username, password); err != nil {
		return "", err
	}
	err = a.withHashSlot(ctx, func() (err error) {
		hash, err = argon2id.CreateHash(password, &hashCost)
		return err
	})
	return hash, err
}

// verifyPassword takes the same time whether or not the user exists and has a password.
func (a *Accounts) verifyPassword(ctx context.Context, password string, u User) (match bool, err error) {
	err = a.withHashSlot(ctx, func() (err error) {
		if u.PasswordHash == "" {
			_, err = argon2id.CreateHash(password, &hashCost)
		} else {
			match, err = argon2id.ComparePasswordAndHash(password, u.PasswordHash)
		}
		return err
	})
	return match, err
}

// withHashSlot runs hash once fewer than maxConcurrentHashes others are running.
func (a *Accounts) withHashSlot(ctx context.Context, hash func() error) error {
	select {
	case a.hashing <- struct{}{}:
		defer func() { <-a.hashing }()
		return hash()
	case <-ctx.Done():
		return ctx.Err()
	}
}
