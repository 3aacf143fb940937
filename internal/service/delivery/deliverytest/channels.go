package deliverytest

import (
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/wallet"
)

// Merchant returns a new one, with no send window.
func (w *World) Merchant(caps ...policy.MarketingCap) ident.Merchant {
	merchant := ident.Merchant(ident.New())
	_, err := w.Consent.ChangeSettings(w.t.Context(), merchant,
		consent.SettingsChange{Settings: policy.Settings{MarketingCaps: caps}, Window: true, Caps: true})
	require.NoError(w.t, err)
	return merchant
}

// Channel adds a FakeKind channel.
func (w *World) Channel(merchant ident.Merchant, batchSize int, lookup bool, limits channel.Limits) channel.Channel {
	return w.ChannelOfKind(merchant, FakeKind, map[string]any{"BatchSize": batchSize, "Lookup": lookup}, limits)
}

// ChannelOfKind adds any channel. The test answers its calls, so none is made.
func (w *World) ChannelOfKind(merchant ident.Merchant, kind string, config map[string]any, limits channel.Limits) channel.Channel {
	made, err := w.Channels.Create(w.t.Context(), merchant, "CN", channel.NewChannel{Name: kind, Kind: kind, Config: config, Limits: limits})
	require.NoError(w.t, err)
	return made
}

// StaffChannel adds a webhook, a dingtalk_robot or a wecom_robot.
func (w *World) StaffChannel(merchant ident.Merchant, kind string) channel.Channel {
	config := map[string]any{"url": "http://127.0.0.1:1/?key=k&access_token=k"}
	if kind == "webhook" {
		config["secret"] = webhooktest.Secret
	}
	return w.ChannelOfKind(merchant, kind, config, channel.Limits{})
}

// SharedChannel adds one of the platform's at a price for each part, and grants it.
func (w *World) SharedChannel(price string, limits channel.Limits, to ...ident.Merchant) channel.Channel {
	limits.Price = &price
	made := w.Channel(channel.Platform, 1, false, limits)
	w.Grant(made.ID, to...)
	return made
}

// Grant lets merchants use one of the platform's channels.
func (w *World) Grant(id ident.ID, to ...ident.Merchant) {
	for _, merchant := range to {
		_, err := w.Channels.SetGrant(w.t.Context(), id, merchant, "CNY", true)
		require.NoError(w.t, err)
	}
}

// Holder is a merchant as the wallet knows it.
func Holder(merchant ident.Merchant) wallet.Holder {
	return wallet.Holder{Merchant: merchant, Currency: "CNY", Timezone: "UTC"}
}

// TopUp credits a merchant's wallet.
func (w *World) TopUp(merchant ident.Merchant, amount string) {
	_, err := w.Wallets.TopUp(w.t.Context(), Holder(merchant), wallet.TopUp{Amount: amount, Reference: ident.New().String()})
	require.NoError(w.t, err)
}
