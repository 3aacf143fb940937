package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/wallet"
)

// Quota is a merchant's daily limit.
type Quota struct {
	DailyQuota int64 `json:"daily_quota" minimum:"0" maximum:"1000000000" doc:"The most SMS in one of the merchant's days, codes apart. 0 for no limit."`
}

type walletQuery struct {
	page.Request
	wallet.Days
}

type walletQueryOf struct {
	ID textID `path:"id"`
	page.Request
	wallet.Days
}

type walletExport struct {
	InFormat
	wallet.Days
}

func holder(m merchant.Merchant) wallet.Holder {
	return wallet.Holder{Merchant: m.ID, Currency: m.Currency, Timezone: m.Timezone}
}

func (s *server) walletRoutes() {
	wallets := s.Delivery.Wallets
	route(s, operation("GET /wallet", "get-wallet", "Get the wallet", http.StatusOK, access.ReadCampaigns),
		func(ctx context.Context, c caller, _ *struct{}) (wallet.Wallet, error) {
			return wallets.Get(ctx, holder(c.Merchant))
		})
	route(s, operation("GET /wallet/statement", "list-wallet-statement", "List the wallet's statement", http.StatusOK, access.ReadCampaigns),
		func(ctx context.Context, c caller, in *walletQuery) (page.Of[wallet.WalletLine], error) {
			return wallets.Statement(ctx, holder(c.Merchant), in.Days, s.CampaignCalls.Names, in.Request)
		})
	export := s.withExport(operation("GET /wallet/export", "export-wallet-statement", "Export the wallet's statement", http.StatusOK, access.ReadCampaigns, access.Export))
	rawRoute(s, export, func(ctx context.Context, c caller, in *walletExport) (*huma.StreamResponse, error) {
		return s.export(ctx, c, in.InFormat, "wallet", func(out io.Writer) error {
			return wallets.Export(ctx, holder(c.Merchant), in.Days, s.CampaignCalls.Names, in.writer(walletWords), out)
		})
	})

	route(s, operation("GET /admin/merchants/{id}/wallet", "get-merchant-wallet", "Get a merchant's wallet", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, in *byID) (wallet.Wallet, error) {
			return onHolder(ctx, s, in.ID, func(h wallet.Holder) (wallet.Wallet, error) { return wallets.Get(ctx, h) })
		})
	route(s, operation("GET /admin/merchants/{id}/wallet/statement", "list-merchant-statement", "List a merchant's statement", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, in *walletQueryOf) (page.Of[wallet.WalletLine], error) {
			return onHolder(ctx, s, in.ID, func(h wallet.Holder) (page.Of[wallet.WalletLine], error) {
				return wallets.Statement(ctx, h, in.Days, s.CampaignCalls.Names, in.Request)
			})
		})
	route(s, operation("POST /admin/merchants/{id}/top-ups", "top-up-wallet", "Top up a wallet", http.StatusCreated, access.Administer),
		func(ctx context.Context, _ caller, in *changeOf[wallet.TopUp]) (wallet.Wallet, error) {
			return onHolder(ctx, s, in.ID, func(h wallet.Holder) (wallet.Wallet, error) { return wallets.TopUp(ctx, h, in.Body) })
		})
	route(s, operation("PUT /admin/merchants/{id}/quota", "set-daily-quota", "Set a daily quota", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, in *changeOf[Quota]) (wallet.Wallet, error) {
			return onHolder(ctx, s, in.ID, func(h wallet.Holder) (wallet.Wallet, error) { return wallets.SetQuota(ctx, h, in.Body.DailyQuota) })
		})
}

func onHolder[Out any](ctx context.Context, s *server, id textID, serve func(wallet.Holder) (Out, error)) (Out, error) {
	found, err := s.CustomerCalls.Merchant(ctx, ident.Merchant(id.id()))
	if err != nil {
		return *new(Out), err
	}
	return serve(holder(found))
}
