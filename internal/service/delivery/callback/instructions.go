package callback

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// matchesInstruction reports whether a reply, such as 9 or Q, is the one that a message from one of the merchants told
// the number to send in order to opt out.
func (c classifier) matchesInstruction(ctx context.Context, merchants []ident.Merchant, number phone.Number, reply string) (bool, error) {
	bare := sms.BareReply(reply)
	if bare == "" {
		return false, nil
	}
	for _, merchant := range slices.Compact(merchants) {
		bodies, err := store.BodiesSentTo(ctx, c.q, merchant, number)
		if err != nil {
			return false, err
		}
		for _, body := range bodies {
			if slices.ContainsFunc(sms.FindOptOutInstructions(body), func(i sms.OptOutInstruction) bool { return i.Reply == bare }) {
				return true, nil
			}
		}
	}
	return false, nil
}
