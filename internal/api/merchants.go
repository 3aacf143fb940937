package api

import (
	"context"
	"net/http"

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

type listMerchants struct {
	page.Request
	State merchant.Standing `query:"state" enum:"applied,refused,active,suspended"`
}

func (s *server) merchantRoutes() {
	accounts := s.Customer.Accounts
	route(s, operation("GET /merchant", "get-merchant", "Get the merchant", http.StatusOK),
		func(_ context.Context, c caller, _ *struct{}) (merchant.Merchant, error) { return c.Merchant, nil })
	route(s, personal(operation("PUT /merchant/application", "apply-again", "Apply again", http.StatusOK, access.ManageTeam)),
		func(ctx context.Context, c caller, in *withBody[merchant.Application]) (merchant.Merchant, error) {
			return accounts.Reapply(ctx, c.Merchant.ID, in.Body)
		})

	route(s, operation("GET /admin/merchants", "list-merchants", "List merchants", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, in *listMerchants) (page.Of[merchant.Merchant], error) {
			return s.Customer.Merchants.List(ctx, in.State, in.Request)
		})
	decide := func(decision account.Decision) func(context.Context, caller, *byID) (merchant.Merchant, error) {
		return func(ctx context.Context, _ caller, in *byID) (merchant.Merchant, error) {
			return accounts.Decide(ctx, ident.Merchant(in.ID.id()), decision, "")
		}
	}
	decideWithReason := func(decision account.Decision) func(context.Context, caller, *changeOf[DecisionReason]) (merchant.Merchant, error) {
		return func(ctx context.Context, _ caller, in *changeOf[DecisionReason]) (merchant.Merchant, error) {
			return accounts.Decide(ctx, ident.Merchant(in.ID.id()), decision, in.Body.Reason)
		}
	}
	route(s, operation("POST /admin/merchants/{id}/approve", "approve-merchant", "Approve a merchant", http.StatusOK, access.Administer),
		decide(account.Approve))
	route(s, operation("POST /admin/merchants/{id}/reinstate", "reinstate-merchant", "Reinstate a merchant", http.StatusOK, access.Administer),
		decide(account.Reinstate))
	route(s, operation("POST /admin/merchants/{id}/refuse", "refuse-merchant", "Refuse a merchant", http.StatusOK, access.Administer),
		decideWithReason(account.Refuse))
	route(s, operation("POST /admin/merchants/{id}/suspend", "suspend-merchant", "Suspend a merchant", http.StatusOK, access.Administer),
		decideWithReason(account.Suspend))
}
