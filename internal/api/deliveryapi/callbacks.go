package deliveryapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/callback"
)

type callbackInput struct {
	Channel rest.TextID `path:"channel_id"`
	Secret  string      `path:"secret"`
	RawBody []byte      `contentType:"application/json"`
	request *http.Request
}

// Resolve keeps the request, whose query and headers some providers sign.
func (in *callbackInput) Resolve(request huma.Context) []error {
	in.request, _ = humago.Unwrap(request)
	return nil
}

// callbackOutput is the acknowledgement, in the format that the provider expects.
type callbackOutput struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func (h *handlers) callbackRoutes() {
	// Only a wrong secret counts against the rate limits, since a receipt that is refused may never be sent again.
	receive := rest.Operation("POST /callbacks/{channel_id}/{secret}", "post-receipts-and-replies", "Post receipts and replies", http.StatusOK).
		LimitOnlyNotFound().LogOnlyFailures()
	receive.SkipValidateBody = true // Each kind of channel has its own format.
	rest.PublicRoute(h.router, receive, h.receiveCallback)
}

func (h *handlers) receiveCallback(ctx context.Context, in *callbackInput) (*callbackOutput, error) {
	response, err := h.Delivery.Callbacks.Receive(ctx, callback.Post{
		Channel: in.Channel.Parse(), Secret: in.Secret, Query: in.request.URL.RawQuery, Header: in.request.Header, Body: in.RawBody,
	})
	return &callbackOutput{ContentType: response.ContentType, Body: []byte(response.Body)}, err
}
