package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// GetVersion returns one version, even of a template that was deleted.
func GetVersion(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Version, error) {
	return db.One(ctx, q, versionFields, "SELECT "+versionColumns+" FROM template_versions v WHERE v.merchant_id = ? AND v.id = ?", merchant, id)
}
