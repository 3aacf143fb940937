package asset

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Content opens an asset for one of its merchant's own users or keys, who need no link.
func (s *Service) Content(ctx context.Context, merchant ident.Merchant, id ident.ID) (opened Opened, err error) {
	if opened.Asset, err = s.Get(ctx, merchant, id); err != nil {
		return Opened{}, err
	}
	if opened.ReadSeekCloser, err = s.deps.Files.Open(ctx, fileKey(merchant, id)); errors.Is(err, blob.ErrNotFound) {
		err = errNotFound.New()
	}
	return opened, err
}
