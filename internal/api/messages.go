package api

import (
	"context"
	"net/http"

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

func (s *server) messageRoutes() {
	messages := s.Delivery.Messages
	route(s, withAudit(auditUsersOnly, operation("POST /messages", "send-message", "Send a message", http.StatusAccepted, access.SendMessages)),
		func(ctx context.Context, c caller, in *sendMessage) (message.Message, error) {
			number, err := c.phone(in.Body.Phone)
			if err != nil {
				return message.Message{}, err
			}
			return messages.Send(ctx, c.Merchant.ID, c.Merchant.Timezone, in.Key,
				message.Request{Phone: number, Template: in.Body.TemplateID, Variables: in.Body.Variables})
		})
	route(s, operation("GET /messages", "list-messages", "List messages", http.StatusOK, access.ReadCampaigns), s.listMessages)
	s.logExportRoutes()
	route(s, operation("GET /messages/{id}", "get-message", "Get a message", http.StatusOK, access.ReadCampaigns),
		named(s, func(ctx context.Context, c caller, in *ByMessage) (message.Message, error) {
			return messages.Get(ctx, c.Merchant.ID, in.id())
		}))
	route(s, operation("GET /messages/{id}/attempts", "list-message-attempts", "List a message's attempts", http.StatusOK, access.ReadCampaigns),
		func(ctx context.Context, c caller, in *listAttempts) (page.Of[message.Attempt], error) {
			return messages.Attempts(ctx, c.Merchant.ID, in.id(), in.Request)
		})
	route(s, operation("POST /messages/{id}/resend", "resend-message", "Resend a message", http.StatusAccepted, access.SendMessages),
		named(s, func(ctx context.Context, c caller, in *resendMessage) (message.Message, error) {
			return messages.Resend(ctx, c.Merchant.ID, in.id(), in.IncludeUnknown)
		}))
}
