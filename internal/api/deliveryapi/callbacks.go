package deliveryapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/callback"
)

type postedCallback struct {
	Channel rest.TextID `path:"channel_id"`
	Secret  string      `path:"secret"`
	RawBody []byte      `contentType:"application/json"`
	request *http.Request
}

// Resolve keeps the request, whose query and headers some providers sign.
func (in *postedCallback) Resolve(request huma.Context) []error {
	in.request, _ = humago.Unwrap(request)
	return nil
}

// acknowledgement is in whatever form the provider expects.
type acknowledgement struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

type listReplies struct {
	page.Request
	ByNumber
	Unclear bool `query:"unclear" doc:"Only those that wait to be settled."`
}

// ReplyVerdict is a person's word on an unclear reply.
type ReplyVerdict struct {
	OptOut bool `json:"opt_out" doc:"True puts the number on the blacklist. False ends this reply's hold on marketing."`
}

func (h *handlers) callbackRoutes() {
	callbacks := h.Delivery.Callbacks
	// Only a wrong secret counts against the rate limits, since a receipt that is refused may never be sent again.
	receive := rest.Operation("POST /callbacks/{channel_id}/{secret}", "post-receipts-and-replies", "Post receipts and replies", http.StatusOK).LimitOnlyNotFound()
	receive.SkipValidateBody = true // Each kind of channel has its own format.
	rest.PublicRoute(h.router, receive, func(ctx context.Context, in *postedCallback) (*acknowledgement, error) {
		answer, err := callbacks.Receive(ctx, callback.Post{
			Channel: in.Channel.Parse(), Secret: in.Secret, Query: in.request.URL.RawQuery, Header: in.request.Header, Body: in.RawBody,
		})
		return &acknowledgement{ContentType: answer.ContentType, Body: []byte(answer.Body)}, err
	})
	rest.Route(h.router, rest.Operation("GET /replies", "list-replies", "List replies", http.StatusOK, access.ReadCampaigns),
		func(ctx context.Context, c rest.Caller, in *listReplies) (page.Of[callback.Reply], error) {
			number, digits, err := h.numbersIn(ctx, c, in.ByNumber)
			if err != nil {
				return page.Of[callback.Reply]{}, err
			}
			return callbacks.Replies(ctx, c.Merchant.ID, callback.ReplyFilter{Phone: number, LastDigits: digits, Unclear: in.Unclear}, in.Request)
		})
	rest.Route(h.router, rest.Operation("POST /replies/{id}/settle", "settle-unclear-reply", "Settle an unclear reply", http.StatusOK, access.ReadCampaigns, access.WriteCustomers),
		func(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[ReplyVerdict]) (callback.Reply, error) {
			return callbacks.Settle(ctx, c.Merchant.ID, in.ID.Parse(), in.Body.OptOut)
		})
	rest.Route(h.router, rest.Operation("GET /admin/replies", "list-replies-to-no-merchant", "List replies to no merchant", http.StatusOK, access.Administer),
		rest.OnPage(func(ctx context.Context, platform ident.Merchant, request page.Request) (page.Of[callback.Reply], error) {
			return callbacks.Replies(ctx, platform, callback.ReplyFilter{}, request)
		}))
}
