package deliverytest

import (
	"context"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/callback"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/health"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Counts returns the number of a campaign's messages in each state.
func (env *Env) Counts(campaign messaging.Command) messaging.Counts {
	progress, err := env.Batches.Progress(env.t.Context(), campaign.Merchant, []ident.ID{campaign.Batch})
	require.NoError(env.t, err)
	return progress[0].Counts
}

// Message returns a row of the ledger.
func (env *Env) Message(id messaging.MessageID) messaging.Message {
	found, err := store.Messages(env.t.Context(), env.DB, &store.Batch{ID: id.Batch}, []int64{id.Seq})
	require.NoError(env.t, err)
	return found[0]
}

// Wallet returns the balance, what is reserved and what is spent.
func (env *Env) Wallet(merchant ident.Merchant) [3]string {
	found, err := env.Wallets.Get(env.t.Context(), Holder(merchant))
	require.NoError(env.t, err)
	return [3]string{found.Balance, found.Reserved, found.Spent}
}

// Blacklist returns the source of each entry in a merchant's blacklist.
func (env *Env) Blacklist(merchant ident.Merchant) map[phone.Number]string {
	listed, err := env.Consent.Blacklist(env.t.Context(), merchant, consent.Filter{}, page.Request{Limit: 100})
	require.NoError(env.t, err)
	sources := map[phone.Number]string{}
	for _, entry := range listed.Items {
		sources[entry.Phone] = entry.Source
	}
	return sources
}

// Replies returns the texts of a merchant's replies.
func (env *Env) Replies(merchant ident.Merchant) []string {
	listed, err := env.Callbacks.Replies(env.t.Context(), merchant, callback.ReplyFilter{}, page.Request{Limit: 100})
	require.NoError(env.t, err)
	return xslices.Map(listed.Items, func(r callback.Reply) string { return r.Text })
}

// Conditions runs one of the health package's watches, by name. Every campaign is called "campaign", and no merchant has
// set a low-balance threshold.
func (env *Env) Conditions(watch string) []alert.Condition {
	conditions, err := env.Watch(watch)(env.t.Context())
	require.NoError(env.t, err)
	return conditions
}

// Watch returns one of the health watches, which remembers nothing yet.
func (env *Env) Watch(name string) alert.Watch {
	watches := health.Watches(health.Deps{
		DB: env.DB, Clock: env.deps.Clock, Batches: env.Batches, Channels: env.Channels,
		Campaigns: func(_ context.Context, _ ident.Merchant, ids []ident.ID) (map[ident.ID]string, error) {
			return map[ident.ID]string{ids[0]: "campaign"}, nil
		},
		LowBalances: func(context.Context) (map[ident.Merchant]money.Amount, error) { return nil, nil },
	})
	return watches[name]
}

// ConditionTexts returns the English text of each of a watch's Conditions.
func (env *Env) ConditionTexts(watch string) []string {
	return xslices.Map(env.Conditions(watch), func(c alert.Condition) string { return c.Text.Error() })
}
