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

type sendMessageInput struct {
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"For 24 hours the same key gives the same message again."`
	Body NewMessage
}

// ByMessageID is the input of a route that names a message.
type ByMessageID struct {
	ID string `path:"id"`
}

func (in ByMessageID) parse() messaging.MessageID { return messaging.ParseMessageID(in.ID) }

type listAttemptsInput struct {
	ByMessageID
	page.Request
}

type resendMessageInput struct {
	ByMessageID
	IncludeUnknown bool `query:"include_unknown" doc:"Resend it even if it may have arrived."`
}

func (h *handlers) messageRoutes() {
	rest.Route(h.router, rest.Operation("POST /messages", "send-message", "Send a message", http.StatusAccepted, access.SendMessages).
		WithAudit(rest.AuditUsersOnly),
		h.sendMessage)
	rest.Route(h.router, rest.Operation("GET /messages", "list-messages", "List messages", http.StatusOK, access.ReadCampaigns),
		h.listMessages)
	rest.Route(h.router, rest.Operation("GET /messages/{id}", "get-message", "Get a message", http.StatusOK, access.ReadCampaigns),
		withCampaignName(h, h.getMessage))
	rest.Route(h.router, rest.Operation("GET /messages/{id}/attempts", "list-message-attempts", "List a message's attempts", http.StatusOK, access.ReadCampaigns),
		h.listMessageAttempts)
	rest.Route(h.router, rest.Operation("POST /messages/{id}/resend", "resend-message", "Resend a message", http.StatusAccepted, access.SendMessages),
		withCampaignName(h, h.resendMessage))
}

func (h *handlers) sendMessage(ctx context.Context, c rest.Caller, in *sendMessageInput) (message.Message, error) {
	number, err := c.ParsePhone(in.Body.Phone)
	if err != nil {
		return message.Message{}, err
	}
	return h.Delivery.Messages.Send(ctx, c.Merchant.ID, c.Merchant.Timezone, in.Key,
		message.Request{Phone: number, Template: in.Body.TemplateID, Variables: in.Body.Variables})
}

func (h *handlers) getMessage(ctx context.Context, c rest.Caller, in *ByMessageID) (message.Message, error) {
	return h.Delivery.Messages.Get(ctx, c.Merchant.ID, in.parse())
}

func (h *handlers) listMessageAttempts(ctx context.Context, c rest.Caller, in *listAttemptsInput) (page.Of[message.Attempt], error) {
	return h.Delivery.Messages.Attempts(ctx, c.Merchant.ID, in.parse(), in.Request)
}

func (h *handlers) resendMessage(ctx context.Context, c rest.Caller, in *resendMessageInput) (message.Message, error) {
	return h.Delivery.Messages.Resend(ctx, c.Merchant.ID, in.parse(), in.IncludeUnknown)
}
