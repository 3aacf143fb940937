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
	hashesAtOnce     = 2
	shortestPassword = 10
	shortestUsername = 2
	longestUsername  = 100
)

// OWASP's first choice for a small memory. A hash holds its own parameters, so these can be raised.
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

// usernameKey lets a name be typed in any letter case or width.
func usernameKey(typed string) string {
	return strings.ToLower(strings.TrimSpace(norm.NFKC.String(typed)))
}

// newUser returns a user who still lacks an ID, a merchant and a role. The meters count after the checks, so that a
// slip costs no try, and before the hash, which is what they spare.
func (a *Accounts) newUser(ctx context.Context, c Credentials, meters ...meter) (u User, err error) {
	u = User{Username: usernameKey(c.Username), CreatedAt: a.now()}
	length := utf8.RuneCountInString(u.Username)
	if length < shortestUsername || length > longestUsername ||
		strings.ContainsFunc(u.Username, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }) {
		return u, errUsername.New(shortestUsername, longestUsername).At("username")
	}
	u.Name = cmp.Or(strings.TrimSpace(c.Name), u.Username)
	if err := checkStrength(u.Username, c.Password); err != nil {
		return u, problem.In("password", err)
	}
	if err := a.try(ctx, meters...); err != nil {
		return u, err
	}
	u.PasswordHash, err = a.hashNew(ctx, u.Username, c.Password)
	return u, err
}

func checkStrength(username, password string) error {
	const fewestDifferent = 5
	different := map[rune]bool{}
	for _, r := range password {
		different[r] = true
	}
	if utf8.RuneCountInString(password) < shortestPassword || len(different) < fewestDifferent || usernameKey(password) == username {
		return errWeakPassword.New(shortestPassword)
	}
	return nil
}

func (a *Accounts) hashNew(ctx context.Context, username, password string) (hash string, err error) {
	if err := checkStrength(username, password); err != nil {
		return "", err
	}
	err = a.inTurn(ctx, func() (err error) {
		hash, err = argon2id.CreateHash(password, &hashCost)
		return err
	})
	return hash, err
}

// matches takes as long for a user who has no password, or does not exist, as for any other.
func (a *Accounts) matches(ctx context.Context, password string, u User) (match bool, err error) {
	err = a.inTurn(ctx, func() (err error) {
		if u.PasswordHash == "" {
			_, err = argon2id.CreateHash(password, &hashCost)
		} else {
			match, err = argon2id.ComparePasswordAndHash(password, u.PasswordHash)
		}
		return err
	})
	return match, err
}

func (a *Accounts) inTurn(ctx context.Context, hash func() error) error {
	select {
	case a.hashing <- struct{}{}:
		defer func() { <-a.hashing }()
		return hash()
	case <-ctx.Done():
		return ctx.Err()
	}
}
