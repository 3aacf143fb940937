package policy

import (
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
)

// OldCopyHold stops a batch that another copy of the data may have sent.
const OldCopyHold Hold = "old_copy"

func notFromOldCopy(b *Batch) Verdict {
	return when(slices.Contains(b.Holds, OldCopyHold), Verdict{Reason: messaging.OldCopy})
}
