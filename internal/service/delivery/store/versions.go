package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// GetVersion returns one version, even of a template that was deleted.
func GetVersion(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Version, error) {
	return db.One(ctx, q, versionFields, "SELECT "+versionColumns+" FROM template_versions v WHERE v.merchant_id = ? AND v.id = ?", merchant, id)
}

// BodiesSentTo returns the body of each version that a merchant has tried to send to a number, except in archived
// batches.
func BodiesSentTo(ctx context.Context, q db.Querier, merchant ident.Merchant, number phone.Number) ([]string, error) {
	return db.All(ctx, q, db.Column[string], "SELECT body FROM template_versions WHERE id IN (SELECT b.version_id"+liveTable.fromRecipients()+
		"AND r.recipient = ? AND m.attempts > 0 AND NOT b.sandbox)", merchant, number)
}
