package imports

import (
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// applyClosing closes a receivable on its paid date, or reopens it if an earlier file closed it and this file shows it
// as open. What a user closed stays closed.
func (p *plan) applyClosing(e *entry, r *store.Receivable, total optionalAmount) {
	o := p.job.Options
	current := o.Snapshot || o.Date() >= r.ClosedOn
	// A payment that has bounced shows as a balance, a lower total, an unpaid status or a paid date that has gone.
	bounced := o.Snapshot || e.open.given || e.status == unpaid || e.status == partlyPaid || total.given && (abs(total.Amount) < abs(r.Paid) || p.file.has(paidDateField))
	switch {
	case e.paidOn != date.Always && total.given && abs(total.Amount) > abs(r.Amount): // What was paid too much is still a credit.
		r.ClosedOn, r.Vanished, r.ClosedByFile = date.Never, false, false
	case e.paidOn == r.ClosedOn: // As in an export of the books.
	case e.paidOn != date.Always:
		r.ClosedOn, r.Vanished, r.ClosedByFile = e.paidOn, false, true
	case total.given && total.Amount == r.Amount && !r.Vanished:
	case current && (r.Vanished || bounced && (r.ClosedByFile || r.Paid == r.Amount && r.Amount != 0)):
		r.ClosedOn, r.Vanished, r.ClosedByFile = date.Never, false, false
	}
}

// closeVoided closes the stored receivable of a row that is void, as a snapshot that lacked it would.
func (p *plan) closeVoided(r store.Receivable) {
	if r.ID == 0 || r.SettledOn != date.Never {
		return
	}
	r.ClosedOn, r.Vanished = p.job.Options.Date(), true
	r.Settle(p.payments[r.ID])
	p.changed = append(p.changed, r)
}
