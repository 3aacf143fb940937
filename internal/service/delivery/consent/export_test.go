package consent

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// ForgetInSteps returns a function that runs the next transaction of Forget.
func (s *Service) ForgetInSteps(merchant ident.Merchant, number phone.Number) func(context.Context) (more bool, err error) {
	return s.newErasure(merchant, number).step
}
