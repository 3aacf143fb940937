package chase

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// HandlePolicyChangeLate handles a policy's event as another node would, whose removal of the job arrives after meanwhile.
func (s *Service) HandlePolicyChangeLate(ctx context.Context, merchant ident.Merchant, meanwhile func()) error {
	deps := s.deps
	deps.Jobs.Remove = func(ctx context.Context, ref job.Ref) error {
		meanwhile()
		return s.deps.Jobs.Remove(ctx, ref)
	}
	return New(deps).onPolicyChanged(ctx, merchant)
}
