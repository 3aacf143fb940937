package asset

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Content opens an asset for one of its merchant's own users or keys, who need no link.
func (s *Service) Content(ctx context.Context, merchant ident.Merchant, id ident.ID) (Opened, error) {
	asset, err := s.Get(ctx, merchant, id)
	if err != nil {
		return Opened{}, err
	}
	file, err := s.deps.Files.Open(ctx, fileKey(merchant, id))
	if errors.Is(err, blob.ErrNotFound) {
		return Opened{}, errNotFound.New()
	}
	return Opened{Asset: asset, ReadSeekCloser: file}, err
}
