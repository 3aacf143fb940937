package deliveryapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/wallet"
)

// Quota is a merchant's daily limit.
type Quota struct {
	DailyQuota int64 `json:"daily_quota" minimum:"0" maximum:"1000000000" doc:"The most SMS in one of the merchant's days, codes apart. 0 for no limit."`
}

type merchantStatementInput struct {
	ID rest.TextID `path:"id"`
	page.Request
	wallet.Days
}

func (h *handlers) walletAdminRoutes() {
	rest.Route(h.router, rest.Operation("GET /admin/merchants/{id}/wallet", "get-merchant-wallet", "Get a merchant's wallet", http.StatusOK, access.Administer),
		h.getMerchantWallet)
	rest.Route(h.router, rest.Operation("GET /admin/merchants/{id}/wallet/statement", "list-merchant-statement", "List a merchant's statement",
		http.StatusOK, access.Administer),
		h.listMerchantStatement)
	rest.Route(h.router, rest.Operation("POST /admin/merchants/{id}/top-ups", "top-up-wallet", "Top up a wallet", http.StatusCreated, access.Administer),
		h.topUpWallet)
	rest.Route(h.router, rest.Operation("PUT /admin/merchants/{id}/quota", "set-daily-quota", "Set a daily quota", http.StatusOK, access.Administer),
		h.setDailyQuota)
}

func (h *handlers) getMerchantWallet(ctx context.Context, _ rest.Caller, in *rest.ByID) (wallet.Wallet, error) {
	holder, err := h.findWalletHolder(ctx, in.ID)
	if err != nil {
		return wallet.Wallet{}, err
	}
	return h.Delivery.Wallets.Get(ctx, holder)
}

func (h *handlers) listMerchantStatement(ctx context.Context, _ rest.Caller, in *merchantStatementInput) (page.Of[wallet.WalletLine], error) {
	holder, err := h.findWalletHolder(ctx, in.ID)
	if err != nil {
		return page.Of[wallet.WalletLine]{}, err
	}
	return h.Delivery.Wallets.Statement(ctx, holder, in.Days, h.CampaignCalls.Names, in.Request)
}

func (h *handlers) topUpWallet(ctx context.Context, _ rest.Caller, in *rest.ByIDWithBody[wallet.TopUp]) (wallet.Wallet, error) {
	holder, err := h.findWalletHolder(ctx, in.ID)
	if err != nil {
		return wallet.Wallet{}, err
	}
	return h.Delivery.Wallets.TopUp(ctx, holder, in.Body)
}

func (h *handlers) setDailyQuota(ctx context.Context, _ rest.Caller, in *rest.ByIDWithBody[Quota]) (wallet.Wallet, error) {
	holder, err := h.findWalletHolder(ctx, in.ID)
	if err != nil {
		return wallet.Wallet{}, err
	}
	return h.Delivery.Wallets.SetQuota(ctx, holder, in.Body.DailyQuota)
}

func (h *handlers) findWalletHolder(ctx context.Context, merchantID rest.TextID) (wallet.Holder, error) {
	found, err := h.CustomerCalls.Merchant(ctx, ident.Merchant(merchantID.Parse()))
	if err != nil {
		return wallet.Holder{}, err
	}
	return walletHolder(found), nil
}
