package books

import (
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ledger"
)

// standing is what a message's state means for its cost.
type standing int

const (
	free standing = iota
	reserved
	charged
)

func standingOf(state ledger.State) standing {
	switch state {
	case ledger.Pending, ledger.Sending, ledger.Unknown:
		return reserved
	case ledger.Accepted, ledger.Delivered:
		return charged
	default:
		return free
	}
}

var entryKinds = map[[2]standing]store.EntryKind{
	{free, reserved}:    store.Reserve,
	{reserved, free}:    store.Release,
	{reserved, charged}: store.Charge,
	{charged, free}:     store.Refund,
}

// count moves an amount between totals, and bills it. A zero status is outside the ledger.
func (b *Batch) count(from, to ledger.Status, amount store.Amount) {
	for sign, status := range map[int64]ledger.Status{-1: from, +1: to} {
		if status.State != 0 {
			bucket := store.BucketOf(status)
			sum := b.totals[bucket]
			b.totals[bucket] = store.Amount{Messages: sum.Messages + sign*amount.Messages, Parts: sum.Parts + sign*amount.Parts}
		}
	}
	b.bill(from.State, to, amount.Parts)
}

func (b *Batch) bill(from ledger.State, to ledger.Status, parts int64) {
	if kind, moves := entryKinds[[2]standing{standingOf(from), standingOf(to.State)}]; moves && !b.Sandbox {
		b.entries[store.Entry{Kind: kind, Channel: to.Channel}] += parts
	}
}
