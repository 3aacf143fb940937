package segment

import (
	"context"
	"path"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// ReleaseOlder deletes a merchant's frozen audiences whose IDs are older than before.
func (s *Segments) ReleaseOlder(ctx context.Context, merchant ident.Merchant, before ident.ID) error {
	return blob.DeleteOlder(ctx, s.files, path.Dir(audienceKey(merchant, before)), before)
}
