package deliverytest

import (
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/callback"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Counts is how a campaign stands.
func (w *World) Counts(campaign messaging.Command) messaging.Counts {
	progress, err := w.Batches.Progress(w.t.Context(), campaign.Merchant, []ident.ID{campaign.Batch})
	require.NoError(w.t, err)
	return progress[0].Counts
}

// Message returns a row of the ledger.
func (w *World) Message(id messaging.MessageID) messaging.Message {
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
	return xslices.Map(listed.Items, func(r callback.Reply) string { return r.Text })
}
