package store

import (
	"context"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// User is a person who signs in to the console.
type User struct {
	ID           ident.ID       `json:"id"`
	Merchant     ident.Merchant `json:"-"`
	Username     string         `json:"username"`
	Name         string         `json:"name"`
	Role         access.Role    `json:"role" enum:"owner,marketer,finance,viewer,admin"`
	PasswordHash string         `json:"-"`
	CreatedAt    time.Time      `json:"created_at"`
	SignedInAt   time.Time      `json:"signed_in_at,omitzero" required:"false"`
}

// Actor returns the user as an access.Actor.
func (u User) Actor() access.Actor {
	return access.Actor{Kind: access.User, ID: u.ID, Name: u.Name, Person: u.ID}
}

var (
	userColumns = []string{"id", "merchant_id", "username", "name", "role", "password_hash", "created_at", "signed_in_at"}
	selectUser  = "SELECT " + strings.Join(userColumns, ", ") + " FROM users "
)

func userFields(u *User) []any {
	return []any{&u.ID, &u.Merchant, &u.Username, &u.Name, &u.Role, &u.PasswordHash, db.Time(&u.CreatedAt), db.Time(&u.SignedInAt)}
}

// AddUser stores a new user. A username that is taken gives a duplicate error.
func AddUser(ctx context.Context, tx *db.Tx, u User) error {
	return tx.Insert(ctx, db.Insert{Table: "users", Columns: userColumns}, userFields(&u)...)
}

// SaveUser updates a user's role, password hash and sign-in time. The caller must have locked the user.
func SaveUser(ctx context.Context, tx *db.Tx, u User) error {
	_, err := tx.Exec(ctx, "UPDATE users SET role = ?, password_hash = ?, signed_in_at = ? WHERE id = ?",
		u.Role, u.PasswordHash, db.Millis(u.SignedInAt), u.ID)
	if err != nil {
		return err
	}
	return LoginChanges.Raise(ctx, tx)
}

// GetUser returns one of a merchant's users.
func GetUser(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (User, error) {
	return db.One(ctx, q, userFields, selectUser+"WHERE merchant_id = ? AND id = ?", merchant, id)
}

// LockUser returns a user whom nobody else can change or sign in as until the commit.
func LockUser(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) (User, error) {
	return db.One(ctx, tx, userFields, selectUser+"WHERE merchant_id = ? AND id = ?"+tx.ForUpdate(), merchant, id)
}

// LockOwners returns a merchant's owners, or the platform's administrators, and locks them until the commit.
func LockOwners(ctx context.Context, tx *db.Tx, merchant ident.Merchant) ([]User, error) {
	return db.All(ctx, tx, userFields, selectUser+"WHERE merchant_id = ? AND role IN (?, ?) ORDER BY id"+tx.ForUpdate(),
		merchant, access.Owner, access.Admin)
}

// UserByName returns the user who signs in with a name.
func UserByName(ctx context.Context, q db.Querier, username string) (User, error) {
	return db.One(ctx, q, userFields, selectUser+"WHERE username = ?", username)
}

// UsersAfter returns a merchant's oldest users after an ID.
func UsersAfter(ctx context.Context, q db.Querier, merchant ident.Merchant, after ident.ID, limit int) ([]User, error) {
	return db.All(ctx, q, userFields, selectUser+"WHERE merchant_id = ? AND id > ? ORDER BY id LIMIT ?", merchant, after, limit)
}

// DeleteUser removes a user's row.
func DeleteUser(ctx context.Context, tx *db.Tx, u User) error {
	_, err := tx.Exec(ctx, "DELETE FROM users WHERE id = ?", u.ID)
	if err != nil {
		return err
	}
	return LoginChanges.Raise(ctx, tx)
}
