package deliveryapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

// NewMessage asks for one message.
type NewMessage struct {
	Addressee
	TemplateID ident.ID `json:"template_id"`
}

type sendMessage struct {
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"For 24 hours the same key gives the same message again."`
	Body NewMessage
}

// ByMessage is the input of a route that names a message.
type ByMessage struct {
	ID string `path:"id"`
}

func (in ByMessage) id() messaging.MessageID { return messaging.ParseMessageID(in.ID) }

type listAttempts struct {
	ByMessage
	page.Request
}

type resendMessage struct {
	ByMessage
	IncludeUnknown bool `query:"include_unknown" doc:"Resend it even if it may have arrived."`
}

func (h *handlers) messageRoutes() {
	messages := h.Delivery.Messages
	rest.Route(h.router, rest.Operation("POST /messages", "send-message", "Send a message", http.StatusAccepted, access.SendMessages).WithAudit(rest.AuditUsersOnly),
		func(ctx context.Context, c rest.Caller, in *sendMessage) (message.Message, error) {
			number, err := c.ParsePhone(in.Body.Phone)
			if err != nil {
				return message.Message{}, err
			}
			return messages.Send(ctx, c.Merchant.ID, c.Merchant.Timezone, in.Key,
				message.Request{Phone: number, Template: in.Body.TemplateID, Variables: in.Body.Variables})
		})
	rest.Route(h.router, rest.Operation("GET /messages", "list-messages", "List messages", http.StatusOK, access.ReadCampaigns), h.listMessages)
	rest.Route(h.router, rest.Operation("GET /messages/{id}", "get-message", "Get a message", http.StatusOK, access.ReadCampaigns),
		named(h, func(ctx context.Context, c rest.Caller, in *ByMessage) (message.Message, error) {
			return messages.Get(ctx, c.Merchant.ID, in.id())
		}))
	rest.Route(h.router, rest.Operation("GET /messages/{id}/attempts", "list-message-attempts", "List a message's attempts", http.StatusOK, access.ReadCampaigns),
		func(ctx context.Context, c rest.Caller, in *listAttempts) (page.Of[message.Attempt], error) {
			return messages.Attempts(ctx, c.Merchant.ID, in.id(), in.Request)
		})
	rest.Route(h.router, rest.Operation("POST /messages/{id}/resend", "resend-message", "Resend a message", http.StatusAccepted, access.SendMessages),
		named(h, func(ctx context.Context, c rest.Caller, in *resendMessage) (message.Message, error) {
			return messages.Resend(ctx, c.Merchant.ID, in.id(), in.IncludeUnknown)
		}))
}
