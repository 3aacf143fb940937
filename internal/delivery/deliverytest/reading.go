package deliverytest

import (
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/delivery/callback"
	"github.com/hongyan-sms/hongyan/internal/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/ledger"
	"github.com/hongyan-sms/hongyan/internal/page"
	"github.com/hongyan-sms/hongyan/internal/phone"
)

// Counts is how a campaign stands.
func (w *World) Counts(campaign ledger.Directive) ledger.Counts {
	progress, err := w.Batches.Progress(w.t.Context(), campaign.Merchant, []ident.ID{campaign.Batch})
	require.NoError(w.t, err)
	return progress[0].Counts
}

// Message returns a row of the ledger.
func (w *World) Message(id ledger.MessageID) ledger.Message {
	found, err := store.Messages(w.t.Context(), w.DB, &store.Batch{ID: id.Batch}, []int64{id.Seq})
	require.NoError(w.t, err)
	return found[0]
}

// Wallet returns the balance, what is reserved and what is spent.
func (w *World) Wallet(merchant ident.Merchant) [3]string {
	found, err := w.Wallets.Get(w.t.Context(), Holder(merchant))
	require.NoError(w.t, err)
	return [3]string{found.Balance, found.Reserved, found.Spent}
}

// Blacklist returns the source of each entry.
func (w *World) Blacklist(merchant ident.Merchant) map[phone.Number]string {
	listed, err := w.Consent.Blacklist(w.t.Context(), merchant, consent.Filter{}, page.Request{Limit: 100})
	require.NoError(w.t, err)
	sources := map[phone.Number]string{}
	for _, entry := range listed.Items {
		sources[entry.Phone] = entry.Source
	}
	return sources
}

// Replies returns their texts.
func (w *World) Replies(merchant ident.Merchant) []string {
	listed, err := w.Callbacks.Replies(w.t.Context(), merchant, callback.ReplyFilter{}, page.Request{Limit: 100})
	require.NoError(w.t, err)
	return page.Convert(listed.Items, func(r callback.Reply) string { return r.Text })
}
