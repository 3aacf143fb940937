package store

import (
	"context"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Purpose is what a link is for.
type Purpose string

// The purposes. Setup and Invite create a user, and the others are for an existing user.
const (
	Setup  Purpose = "setup"
	Invite Purpose = "invite"
	Reset  Purpose = "reset"
	SignIn Purpose = "sign_in"
)

// Link is a link that works once.
type Link struct {
	ID        ident.ID       `json:"id"`
	Purpose   Purpose        `json:"-"`
	Merchant  ident.Merchant `json:"-"`
	User      ident.ID       `json:"-"`
	Role      access.Role    `json:"role" enum:"owner,marketer,finance,viewer,admin"`
	Name      string         `json:"name" doc:"Whom it is meant for."`
	CreatedBy ident.ID       `json:"-"`
	CreatedAt time.Time      `json:"created_at"`
	ExpiresAt time.Time      `json:"expires_at"`
}

var (
	linkColumns = []string{"id", "purpose", "merchant_id", "user_id", "role", "note", "created_by", "created_at", "expires_at"}
	// A link is valid only while its creator is still an owner or an administrator.
	selectLink = "SELECT " + strings.Join(linkColumns, ", ") + ` FROM links WHERE expires_at > ?
		AND (created_by = 0 OR EXISTS (SELECT 1 FROM users u WHERE u.id = links.created_by AND u.role IN ('owner', 'admin'))) `
)

func linkFields(l *Link) []any {
	return []any{&l.ID, &l.Purpose, &l.Merchant, &l.User, &l.Role, &l.Name, &l.CreatedBy, db.Time(&l.CreatedAt), db.Time(&l.ExpiresAt)}
}

// AddLink stores a new link, by the digest of its secret.
func AddLink(ctx context.Context, tx *db.Tx, l Link, digest []byte) error {
	return tx.Insert(ctx, db.Insert{Table: "links", Columns: append([]string{"digest"}, linkColumns...)}, append([]any{digest}, linkFields(&l)...)...)
}

// LinkByDigest returns a link that still works.
func LinkByDigest(ctx context.Context, q db.Querier, digest []byte, now time.Time) (Link, error) {
	return db.One(ctx, q, linkFields, selectLink+"AND digest = ?", db.Millis(now), digest)
}

// GetInvitation returns one of a merchant's open invitations.
func GetInvitation(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID, now time.Time) (Link, error) {
	return db.One(ctx, q, linkFields, selectLink+"AND merchant_id = ? AND purpose = ? AND id = ?", db.Millis(now), merchant, Invite, id)
}

// InvitationsAfter returns a merchant's oldest open invitations after an ID.
func InvitationsAfter(ctx context.Context, q db.Querier, merchant ident.Merchant, after ident.ID, limit int, now time.Time) ([]Link, error) {
	return db.All(ctx, q, linkFields, selectLink+"AND merchant_id = ? AND purpose = ? AND id > ? ORDER BY id LIMIT ?",
		db.Millis(now), merchant, Invite, after, limit)
}

// InvitationsBy returns the open invitations created by a user or their keys, oldest first.
func InvitationsBy(ctx context.Context, q db.Querier, u User, now time.Time) ([]Link, error) {
	return db.All(ctx, q, linkFields, selectLink+"AND created_by = ? AND purpose = ? ORDER BY id", db.Millis(now), u.ID, Invite)
}

// ConsumeLink deletes a link, or returns db.ErrNoRows if it is already gone. Consuming an administrator's link also
// deletes every setup link.
func ConsumeLink(ctx context.Context, tx *db.Tx, l Link) error {
	removed, err := tx.Exec(ctx, "DELETE FROM links WHERE id = ?", l.ID)
	if err != nil {
		return err
	}
	if removed == 0 {
		return db.ErrNoRows
	}
	if l.Role == access.Admin {
		_, err = tx.Exec(ctx, "DELETE FROM links WHERE purpose = ?", Setup)
	}
	return err
}

// DeleteLinksBy removes the links that a user or their keys made.
func DeleteLinksBy(ctx context.Context, tx *db.Tx, u User) error {
	_, err := tx.Exec(ctx, "DELETE FROM links WHERE created_by = ?", u.ID)
	return err
}
