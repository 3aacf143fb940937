package deliveryapi

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/wallet"
)

var walletWords = sheet.Glossary{
	"date":          {"Date", "日期"},
	"kind":          {"Type", "类型"},
	"name":          {"Item", "项目"},
	"channel":       {"Channel", "通道"},
	"parts":         {"Parts", "计费条数"},
	"topped_up":     {"Topped up", "充值"},
	"charged":       {"Charged", "扣费"},
	"refunded":      {"Refunded", "退款"},
	"own_cost":      {"Own channel's cost", "自有通道成本"},
	"currency":      {"Currency", "币种"},
	"note":          {"Note", "备注"},
	"kind=top_up":   {"Top-up", "充值"},
	"kind=campaign": {"Campaign", "活动"},
	"kind=messages": {"Single messages", "单条短信"},
}

// Quota is a merchant's daily limit.
type Quota struct {
	DailyQuota int64 `json:"daily_quota" minimum:"0" maximum:"1000000000" doc:"The most SMS in one of the merchant's days, codes apart. 0 for no limit."`
}

type walletQuery struct {
	page.Request
	wallet.Days
}

type walletQueryOf struct {
	ID rest.TextID `path:"id"`
	page.Request
	wallet.Days
}

type walletExport struct {
	rest.ExportOptions
	wallet.Days
}

func holder(m merchant.Merchant) wallet.Holder {
	return wallet.Holder{Merchant: m.ID, Currency: m.Currency, Timezone: m.Timezone}
}

func (h *handlers) walletRoutes() {
	wallets := h.Delivery.Wallets
	rest.Route(h.router, rest.Operation("GET /wallet", "get-wallet", "Get the wallet", http.StatusOK, access.ReadCampaigns),
		func(ctx context.Context, c rest.Caller, _ *struct{}) (wallet.Wallet, error) {
			return wallets.Get(ctx, holder(c.Merchant))
		})
	rest.Route(h.router, rest.Operation("GET /wallet/statement", "list-wallet-statement", "List the wallet's statement", http.StatusOK, access.ReadCampaigns),
		func(ctx context.Context, c rest.Caller, in *walletQuery) (page.Of[wallet.WalletLine], error) {
			return wallets.Statement(ctx, holder(c.Merchant), in.Days, h.CampaignCalls.Names, in.Request)
		})
	export := h.router.ExportOperation("GET /wallet/export", "export-wallet-statement", "Export the wallet's statement", access.ReadCampaigns, access.Export)
	export.RejectUnknownQueryParameters = false // As released, this export ignores a parameter that it does not know.
	rest.RawRoute(h.router, export, func(ctx context.Context, c rest.Caller, in *walletExport) (*huma.StreamResponse, error) {
		return h.router.Export(ctx, c, in.ExportOptions, "wallet", func(out io.Writer) error {
			return wallets.Export(ctx, holder(c.Merchant), in.Days, h.CampaignCalls.Names, in.SheetFormat(walletWords), out)
		})
	})

	rest.Route(h.router, rest.Operation("GET /admin/merchants/{id}/wallet", "get-merchant-wallet", "Get a merchant's wallet", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *rest.ByID) (wallet.Wallet, error) {
			return onHolder(ctx, h, in.ID, func(owner wallet.Holder) (wallet.Wallet, error) { return wallets.Get(ctx, owner) })
		})
	rest.Route(h.router, rest.Operation("GET /admin/merchants/{id}/wallet/statement", "list-merchant-statement", "List a merchant's statement", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *walletQueryOf) (page.Of[wallet.WalletLine], error) {
			return onHolder(ctx, h, in.ID, func(owner wallet.Holder) (page.Of[wallet.WalletLine], error) {
				return wallets.Statement(ctx, owner, in.Days, h.CampaignCalls.Names, in.Request)
			})
		})
	rest.Route(h.router, rest.Operation("POST /admin/merchants/{id}/top-ups", "top-up-wallet", "Top up a wallet", http.StatusCreated, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *rest.ByIDWithBody[wallet.TopUp]) (wallet.Wallet, error) {
			return onHolder(ctx, h, in.ID, func(owner wallet.Holder) (wallet.Wallet, error) { return wallets.TopUp(ctx, owner, in.Body) })
		})
	rest.Route(h.router, rest.Operation("PUT /admin/merchants/{id}/quota", "set-daily-quota", "Set a daily quota", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *rest.ByIDWithBody[Quota]) (wallet.Wallet, error) {
			return onHolder(ctx, h, in.ID, func(owner wallet.Holder) (wallet.Wallet, error) {
				return wallets.SetQuota(ctx, owner, in.Body.DailyQuota)
			})
		})
}

func onHolder[Out any](ctx context.Context, h *handlers, id rest.TextID, serve func(wallet.Holder) (Out, error)) (Out, error) {
	found, err := h.CustomerCalls.Merchant(ctx, ident.Merchant(id.Parse()))
	if err != nil {
		return *new(Out), err
	}
	return serve(holder(found))
}
