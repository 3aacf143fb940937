package deliveryapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/callback"
)

type listRepliesInput struct {
	page.Request
	NumberFilter
	Unclear bool `query:"unclear" doc:"Only those that wait to be settled."`
}

// ReplyVerdict is a user's decision on whether an unclear reply is an opt-out.
type ReplyVerdict struct {
	OptOut bool `json:"opt_out" doc:"True puts the number on the blacklist. False ends this reply's hold on marketing."`
}

func (h *handlers) replyRoutes() {
	rest.Route(h.router, rest.Operation("GET /replies", "list-replies", "List replies", http.StatusOK, access.ReadCampaigns),
		h.listReplies)
	rest.Route(h.router, rest.Operation("POST /replies/{id}/settle", "settle-unclear-reply", "Settle an unclear reply",
		http.StatusOK, access.ReadCampaigns, access.WriteCustomers),
		h.settleUnclearReply)
	rest.Route(h.router, rest.Operation("GET /admin/replies", "list-replies-to-no-merchant", "List replies to no merchant", http.StatusOK, access.Administer),
		rest.OnPage(func(ctx context.Context, platform ident.Merchant, request page.Request) (page.Of[callback.Reply], error) {
			return h.Delivery.Callbacks.Replies(ctx, platform, callback.ReplyFilter{}, request)
		}))
}

func (h *handlers) listReplies(ctx context.Context, c rest.Caller, in *listRepliesInput) (page.Of[callback.Reply], error) {
	number, digits, err := h.parseNumberFilter(ctx, c, in.NumberFilter)
	if err != nil {
		return page.Of[callback.Reply]{}, err
	}
	return h.Delivery.Callbacks.Replies(ctx, c.Merchant.ID, callback.ReplyFilter{Phone: number, LastDigits: digits, Unclear: in.Unclear}, in.Request)
}

func (h *handlers) settleUnclearReply(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[ReplyVerdict]) (callback.Reply, error) {
	return h.Delivery.Callbacks.Settle(ctx, c.Merchant.ID, in.ID.Parse(), in.Body.OptOut)
}
