package customerapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

// DecisionReason is why a merchant is refused or suspended.
type DecisionReason struct {
	Reason string `json:"reason" maxLength:"500" doc:"The merchant sees it."`
}

type listMerchantsInput struct {
	page.Request
	State merchant.State `query:"state" enum:"applied,refused,active,suspended"`
}

func (h *handlers) merchantRoutes() {
	rest.Route(h.router, rest.Operation("GET /merchant", "get-merchant", "Get the merchant", http.StatusOK), h.getMerchant)
	rest.Route(h.router, rest.Operation("PUT /merchant/application", "apply-again", "Apply again", http.StatusOK, access.ManageTeam).
		ForOwnAccount(),
		h.applyAgain)

	rest.Route(h.router, rest.Operation("GET /admin/merchants", "list-merchants", "List merchants", http.StatusOK, access.Administer),
		h.listMerchants)
	rest.Route(h.router, rest.Operation("POST /admin/merchants/{id}/approve", "approve-merchant", "Approve a merchant", http.StatusOK, access.Administer),
		h.decideMerchant(account.Approve))
	rest.Route(h.router, rest.Operation("POST /admin/merchants/{id}/reinstate", "reinstate-merchant", "Reinstate a merchant", http.StatusOK, access.Administer),
		h.decideMerchant(account.Reinstate))
	rest.Route(h.router, rest.Operation("POST /admin/merchants/{id}/refuse", "refuse-merchant", "Refuse a merchant", http.StatusOK, access.Administer),
		h.decideMerchantWithReason(account.Refuse))
	rest.Route(h.router, rest.Operation("POST /admin/merchants/{id}/suspend", "suspend-merchant", "Suspend a merchant", http.StatusOK, access.Administer),
		h.decideMerchantWithReason(account.Suspend))
}

func (h *handlers) getMerchant(_ context.Context, c rest.Caller, _ *struct{}) (merchant.Merchant, error) {
	return c.Merchant, nil
}

func (h *handlers) applyAgain(ctx context.Context, c rest.Caller, in *rest.WithBody[merchant.Application]) (merchant.Merchant, error) {
	return h.Customer.Accounts.Reapply(ctx, c.Merchant.ID, in.Body)
}

func (h *handlers) listMerchants(ctx context.Context, _ rest.Caller, in *listMerchantsInput) (page.Of[merchant.Merchant], error) {
	return h.Customer.Merchants.List(ctx, in.State, in.Request)
}

func (h *handlers) decideMerchant(decision account.Decision) rest.Handler[rest.ByID, merchant.Merchant] {
	return func(ctx context.Context, _ rest.Caller, in *rest.ByID) (merchant.Merchant, error) {
		return h.Customer.Accounts.Decide(ctx, ident.Merchant(in.ID.Parse()), decision, "")
	}
}

func (h *handlers) decideMerchantWithReason(decision account.Decision) rest.Handler[rest.ByIDWithBody[DecisionReason], merchant.Merchant] {
	return func(ctx context.Context, _ rest.Caller, in *rest.ByIDWithBody[DecisionReason]) (merchant.Merchant, error) {
		return h.Customer.Accounts.Decide(ctx, ident.Merchant(in.ID.Parse()), decision, in.Body.Reason)
	}
}
