package ledger

import (
	"context"
	"maps"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// ErrFunds refuses messages that the wallet cannot pay for.
var ErrFunds = problem.Define(problem.Conflict, "insufficient_funds",
	"the wallet does not hold enough for this; ask the administrator for a top-up, or choose only your own channels",
	"钱包余额不足，请联系管理员充值，或只选择自有通道")

// billingState says whether a message's cost is reserved in the wallet, charged, or neither.
type billingState int

const (
	free billingState = iota
	reserved
	charged
)

func billingStateOf(status messaging.Status) billingState {
	switch {
	case status.Billed():
		return charged
	case status.State == messaging.Pending, status.State == messaging.Sending, status.State == messaging.Unknown:
		return reserved
	default:
		return free
	}
}

// ReserveFor returns what the wallet must have reserved for a batch with these totals.
func ReserveFor(batch *store.Batch, messages []store.Total) (held money.Amount) {
	for _, total := range messages {
		if !batch.Sandbox && billingStateOf(messaging.Status{State: total.State, Reason: total.Reason}) == reserved {
			held += batch.Tariff.Reserve.Times(total.Parts)
		}
	}
	return held
}

// entryKinds gives the billing entries for each change of billing state. From charged to reserved is the resend of an
// unknown message, whose first copy stays charged.
var entryKinds = map[[2]billingState][]store.EntryKind{
	{free, reserved}:    {store.Reserve},
	{reserved, free}:    {store.Release},
	{reserved, charged}: {store.Charge},
	{charged, free}:     {store.Refund},
	{charged, reserved}: {store.Reserve},
}

// posting is the key by which a transaction's billing entries are grouped, so that each is one row.
type posting struct {
	kind    store.EntryKind
	channel ident.ID
}

// postingsOf returns the billing entries that a transition makes. An unknown message that a person resends is charged
// at once, as it would have been after 72 hours, because the provider may bill both copies.
func postingsOf(from, to messaging.Status) (postings []posting) {
	kinds := entryKinds[[2]billingState{billingStateOf(from), billingStateOf(to)}]
	if from.State == messaging.Unknown && !from.Billed() && to.Reason == messaging.Resent {
		kinds = []store.EntryKind{store.Charge, store.Reserve}
	}
	for _, kind := range kinds {
		key := posting{kind, to.Channel}
		if kind == store.Refund {
			key.channel = from.Channel
		}
		postings = append(postings, key)
	}
	return postings
}

// bill applies a transition of some parts to the wallet in memory, and adds them to the postings.
func (b *Batch) bill(from, to messaging.Status, parts int64) {
	if b.Sandbox || parts == 0 {
		return
	}
	for _, key := range postingsOf(from, to) {
		b.postings[key] += parts
		b.Account.Add(b.walletChange(key, parts))
	}
}

// walletChange returns what a posting of some parts does to the wallet. The three amounts sum to zero.
func (b *Batch) walletChange(key posting, parts int64) store.Wallet {
	held := b.Tariff.Reserve.Times(parts)
	var paid money.Amount // The wallet pays only for shared channels.
	if rate := b.Tariff.Rates[key.channel]; rate.Shared {
		paid = rate.Price.Times(parts)
	}
	switch key.kind {
	case store.Reserve:
		return store.Wallet{Balance: -held, Reserved: held}
	case store.Release:
		return store.Wallet{Balance: held, Reserved: -held}
	case store.Charge:
		return store.Wallet{Balance: held - paid, Reserved: -held, Spent: paid}
	default: // A refund.
		return store.Wallet{Balance: paid, Spent: -paid}
	}
}

// reserveForResend reports whether the balance covers a message's resend on top of those already buffered, and counts
// it if so. The wallet itself changes at the next Flush.
func (b *Batch) reserveForResend(m *messaging.Message) bool {
	needed := b.buffer.resendCost
	for _, key := range postingsOf(m.Status, m.To(messaging.Pending, messaging.Resent, "")) {
		needed -= b.walletChange(key, m.Parts).Balance
	}
	if needed > b.Account.Balance {
		return false
	}
	b.buffer.resendCost = needed
	return true
}

// addRate adds to the tariff the price of a channel that the batch did not have when it was created. It copies the map,
// so that the comparison with the original batch sees the change.
func (b *Batch) addRate(channel *store.Channel) {
	if _, known := b.Tariff.Rates[channel.ID]; known || b.Traits().Notification || channel.Rate() == (messaging.Rate{}) {
		return
	}
	rates := map[ident.ID]messaging.Rate{channel.ID: channel.Rate()}
	maps.Copy(rates, b.Tariff.Rates)
	b.Tariff.Rates = rates
	b.Tariff.Currency = channel.Currency
}

// saveEntries writes the postings as billing entries, and adds the charges and refunds to the statement.
func (b *Batch) saveEntries(ctx context.Context) error {
	var (
		entries []store.Entry
		lines   []store.StatementLine
	)
	for key, parts := range b.postings {
		entry := store.Entry{Kind: key.kind, Batch: b.ID, Channel: key.channel, Parts: parts, Change: b.walletChange(key, parts)}
		entries = append(entries, entry)
		if rate := b.Tariff.Rates[key.channel]; rate.Price > 0 && (key.kind == store.Charge || key.kind == store.Refund) {
			lines = append(lines, b.statementLine(entry, rate))
		}
	}
	if err := store.AddEntries(ctx, b.Tx.SQL, b.Merchant, b.Tx.Now, entries...); err != nil {
		return err
	}
	return store.AddToStatement(ctx, b.Tx.SQL, b.Merchant, lines...)
}

func (b *Batch) statementLine(entry store.Entry, rate messaging.Rate) store.StatementLine {
	line := store.StatementLine{
		StatementKey: store.StatementKey{Day: b.localNow().Format(time.DateOnly), Source: b.Source, Channel: entry.Channel},
		Kind:         store.CampaignLine,
		Parts:        entry.Parts,
		Charged:      max(entry.Change.Spent, 0),
		Refunded:     max(-entry.Change.Spent, 0),
	}
	if b.Kind != policy.CampaignBatch {
		line.Kind = store.SinglesLine
	}
	if entry.Kind == store.Refund {
		line.Parts = -line.Parts
	}
	if !rate.Shared {
		line.OwnCost = rate.Price.Times(line.Parts)
	}
	return line
}
