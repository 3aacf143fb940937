package deliveryapi

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/wallet"
)

var walletLabels = sheet.Glossary{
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

type walletStatementInput struct {
	page.Request
	wallet.Days
}

type exportWalletInput struct {
	rest.ExportOptions
	wallet.Days
}

func walletHolder(m merchant.Merchant) wallet.Holder {
	return wallet.Holder{Merchant: m.ID, Currency: m.Currency, Timezone: m.Timezone}
}

func (h *handlers) walletRoutes() {
	rest.Route(h.router, rest.Operation("GET /wallet", "get-wallet", "Get the wallet", http.StatusOK, access.ReadCampaigns),
		h.getWallet)
	rest.Route(h.router, rest.Operation("GET /wallet/statement", "list-wallet-statement", "List the wallet's statement", http.StatusOK, access.ReadCampaigns),
		h.listWalletStatement)
	export := h.router.ExportOperation("GET /wallet/export", "export-wallet-statement", "Export the wallet's statement", access.ReadCampaigns, access.Export)
	export.RejectUnknownQueryParameters = false // Programs may rely on this export ignoring unknown parameters.
	rest.RawRoute(h.router, export, h.exportWalletStatement)
}

func (h *handlers) getWallet(ctx context.Context, c rest.Caller, _ *struct{}) (wallet.Wallet, error) {
	return h.Delivery.Wallets.Get(ctx, walletHolder(c.Merchant))
}

func (h *handlers) listWalletStatement(ctx context.Context, c rest.Caller, in *walletStatementInput) (page.Of[wallet.WalletLine], error) {
	return h.Delivery.Wallets.Statement(ctx, walletHolder(c.Merchant), in.Days, h.CampaignCalls.Names, in.Request)
}

func (h *handlers) exportWalletStatement(ctx context.Context, c rest.Caller, in *exportWalletInput) (*huma.StreamResponse, error) {
	return h.router.Export(ctx, c, in.ExportOptions, "wallet", func(out io.Writer) error {
		return h.Delivery.Wallets.Export(ctx, walletHolder(c.Merchant), in.Days, h.CampaignCalls.Names, in.SheetFormat(walletLabels), out)
	})
}
