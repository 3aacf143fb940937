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

// Merchant adds a merchant with the given caps and no send window.
func (env *Env) Merchant(caps ...policy.MarketingCap) ident.Merchant {
	merchant := ident.Merchant(ident.New())
	_, err := env.Consent.ChangeSettings(env.t.Context(), merchant,
		consent.SettingsChange{Settings: policy.Settings{MarketingCaps: caps}, Window: true, Caps: true})
	require.NoError(env.t, err)
	return merchant
}

// Channel adds a FakeKind channel.
func (env *Env) Channel(merchant ident.Merchant, batchSize int, lookup bool, limits channel.Limits) channel.Channel {
	return env.ChannelOfKind(merchant, FakeKind, map[string]any{"BatchSize": batchSize, "Lookup": lookup}, limits)
}

// ChannelOfKind adds a channel of any kind. The test answers its calls, so nothing is sent to the provider.
func (env *Env) ChannelOfKind(merchant ident.Merchant, kind string, config map[string]any, limits channel.Limits) channel.Channel {
	made, err := env.Channels.Create(env.t.Context(), merchant, "CN", channel.NewChannel{Name: kind, Kind: kind, Config: config, Limits: limits})
	require.NoError(env.t, err)
	return made
}

// StaffChannel adds a webhook, a dingtalk_robot or a wecom_robot.
func (env *Env) StaffChannel(merchant ident.Merchant, kind string) channel.Channel {
	config := map[string]any{"url": "http://127.0.0.1:1/?key=k&access_token=k"}
	if kind == "webhook" {
		config["secret"] = webhooktest.Secret
	}
	return env.ChannelOfKind(merchant, kind, config, channel.Limits{})
}

// SharedChannel adds a channel of the platform with a price for each part, and grants it to some merchants.
func (env *Env) SharedChannel(price string, limits channel.Limits, to ...ident.Merchant) channel.Channel {
	limits.Price = &price
	made := env.Channel(channel.Platform, 1, false, limits)
	env.Grant(made.ID, to...)
	return made
}

// Grant lets merchants use one of the platform's channels.
func (env *Env) Grant(id ident.ID, to ...ident.Merchant) {
	for _, merchant := range to {
		_, err := env.Channels.SetGrant(env.t.Context(), id, merchant, "CNY", true)
		require.NoError(env.t, err)
	}
}

// Holder returns a merchant as the holder of a wallet in CNY.
func Holder(merchant ident.Merchant) wallet.Holder {
	return wallet.Holder{Merchant: merchant, Currency: "CNY", Timezone: "UTC"}
}

// TopUp credits a merchant's wallet.
func (env *Env) TopUp(merchant ident.Merchant, amount string) {
	_, err := env.Wallets.TopUp(env.t.Context(), Holder(merchant), wallet.TopUp{Amount: amount, Reference: ident.New().String()})
	require.NoError(env.t, err)
}
