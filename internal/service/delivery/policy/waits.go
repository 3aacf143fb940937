package policy

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
)

// WaitEnds returns when a verdict that waits should be checked again, unless a setting or a hold changes first. That is
// within longest, or after short if the wait may end unannounced.
func (b *Batch) WaitEnds(verdict Verdict, short, longest time.Duration) time.Time {
	latest := b.Now.Add(longest)
	switch verdict.Reason {
	case messaging.OutsideWindow:
		// Windows begin on a minute. Trying each one is right also on a day when the clocks change.
		for at := b.Now.Truncate(time.Minute).Add(time.Minute); at.Before(latest); at = at.Add(time.Minute) {
			if b.Settings.SendWindow.contains(at) {
				return at
			}
		}
	case messaging.OverQuota:
		if next := b.Quota.NextDay(b.Now.Location()); next.Before(latest) {
			return next
		}
	case messaging.OnHold, messaging.BatchClosed:
	default:
		return b.Now.Add(short)
	}
	return latest
}
