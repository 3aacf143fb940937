package customer

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// runPurges adds this service's own files to the others'. Theirs come first, since their launches need its audiences.
func (s *Service) runPurges(ctx context.Context) {
	s.Directory.RunPurges(ctx, s.log, directory.Purge{
		Scrub: s.purge.Scrub,
		Files: func(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, before ident.ID) (bool, error) {
			if done, err := s.purge.Files(ctx, merchant, numbers, before); !done || err != nil {
				return false, err
			}
			if done, err := s.Imports.Purge(ctx, merchant, numbers, before); !done || err != nil {
				return false, err
			}
			return true, s.Segments.ReleaseOlder(ctx, merchant, before) // It comes last, since an import may keep its rows there.
		},
	})
}
