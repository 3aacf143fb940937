package ledger

import "github.com/hongyan-sms/hongyan/internal/contract/messaging"

// updateQuota counts a message against the daily quota when it is marked as sending. It takes the count back if the
// message was certainly not taken, unless a new day has begun since.
func (b *Batch) updateQuota(m *messaging.Message, to messaging.Status) {
	if !b.Metered() {
		return
	}
	quota := &b.Account.Quota
	if to.State == messaging.Sending {
		quota.Used++
	} else if notTaken(to) && !m.At.Before(quota.Day) {
		quota.Used--
	}
}
