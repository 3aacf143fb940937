package message

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var (
	errNotFound  = problem.Define(problem.NotFound, "message_not_found", "there is no such message", "消息不存在")
	errNoResend  = problem.Define(problem.Conflict, "cannot_resend", "only a failed, capped or unknown message can be resent; this one is %s", "只有失败、被频控或状态未知的消息才能重发，此消息为 %s")
	errMayRepeat = problem.Define(problem.Conflict, "may_have_arrived",
		"this message may have arrived, so resending it risks a repeat; open it again to choose that", "此消息可能已送达，重发可能导致重复；如需重发，请重新打开后确认")
	errEnded = problem.Define(problem.Conflict, "cannot_resend",
		"it has expired, its campaign was cancelled, or its recipient was erased", "消息已过期、所属活动已取消，或收件人已被删除")
)

// Message is a message as its merchant sees it.
type Message struct {
	ID              string           `json:"id"`
	Phone           string           `json:"phone" doc:"Empty once the customer is erased. In a note to staff, whom it is for or about."`
	Text            string           `json:"text" doc:"Empty if it could not be made, or the customer is erased. A code's values are masked."`
	Staff           bool             `json:"staff" doc:"Whether it is a note to staff or to a webhook, instead of an SMS."`
	Parts           int64            `json:"parts"`
	State           string           `json:"state" enum:"pending,sending,accepted,delivered,undelivered,failed,unknown,suppressed,cancelled"`
	Reason          messaging.Reason `json:"reason" doc:"Why it is in that state, if that needs saying."`
	Code            string           `json:"code,omitempty" doc:"The provider's own word for it."`
	Attempts        int64            `json:"attempts"`
	Sandbox         bool             `json:"sandbox" doc:"Whether it went to a sandbox channel, which sends nothing."`
	Test            bool             `json:"test" doc:"Whether it is a test of a campaign, which belongs to no campaign."`
	CampaignID      ident.ID         `json:"campaign_id,omitempty"`
	CampaignName    string           `json:"campaign_name,omitempty"`
	ChannelID       ident.ID         `json:"channel_id,omitempty"`
	TemplateID      ident.ID         `json:"template_id,omitempty"`
	TemplateVersion int64            `json:"template_version"`
	TraceID         string           `json:"trace_id"`
	At              time.Time        `json:"at" doc:"When it was last sent or left out, or else when it was made."`
}

// view renders the messages of one batch for their merchant.
type view struct {
	*store.Batch
	wording *sms.Template
}

func viewOf(batch *store.Batch) view {
	wording, _ := batch.Version.Parse() // A version that no longer parses leaves the texts empty.
	return view{batch, wording}
}

func (v view) present(m messaging.Message) Message {
	return Message{
		ID: messaging.MessageID{Batch: v.ID, Seq: m.Seq}.String(), Phone: m.Recipient, Text: v.text(m), Parts: m.Parts,
		State: m.State.String(), Reason: m.Reason, Code: m.Code, Attempts: m.Attempts, Sandbox: v.Sandbox, Test: v.Kind == policy.TestBatch, Staff: v.Traits().Notification,
		CampaignID: v.Campaign(), ChannelID: m.Channel, TemplateID: v.Version.Template, TemplateVersion: v.Version.Number,
		TraceID: cmp.Or(m.TraceID, v.TraceID), At: m.At,
	}
}

func (v view) text(m messaging.Message) (text string) {
	if v.Traits().Notification {
		notification := m.Notification()
		if notification.Confidential {
			return notification.Subject
		}
		return cmp.Or(notification.Text, string(notification.Event))
	}
	if v.Version.Kind == sms.Code { // Whoever reads the log could otherwise sign in as the customer.
		m.Values = slices.Repeat([]string{"******"}, len(m.Values))
	}
	if v.wording != nil && m.Recipient != "" && m.Parts > 0 {
		text, _, _ = v.wording.Render(sms.Recipient{Phone: phone.Number(m.Recipient), Values: m.Values})
	}
	return text
}

// find reads a message and its batch. A batch that is staging or discarded has no messages for its merchant.
func find(ctx context.Context, q db.Querier, merchant ident.Merchant, id messaging.MessageID) (*store.Batch, messaging.Message, error) {
	batch, err := store.GetBatch(ctx, q, merchant, id.Batch)
	if err != nil {
		return nil, messaging.Message{}, db.OrElse(err, errNotFound.New())
	}
	found, err := store.Messages(ctx, q, &batch, []int64{id.Seq})
	if err != nil {
		return nil, messaging.Message{}, fmt.Errorf("read message: %w", err)
	}
	if len(found) == 0 || batch.State == messaging.BatchStaging || batch.State == messaging.BatchDiscarded {
		return nil, messaging.Message{}, errNotFound.New()
	}
	return &batch, found[0], nil
}

// Get returns one message.
func (s *Service) Get(ctx context.Context, merchant ident.Merchant, id messaging.MessageID) (Message, error) {
	batch, m, err := find(ctx, s.ledger.DB, merchant, id)
	if err != nil {
		return Message{}, err
	}
	return viewOf(batch).present(m), nil
}

// Resend makes a failed or capped message pending again, or by explicit choice an unknown one.
func (s *Service) Resend(ctx context.Context, merchant ident.Merchant, id messaging.MessageID, includeUnknown bool) (Message, error) {
	err := s.ledger.WriteBatch(ctx, merchant, id.Batch, func(batch *ledger.Batch) error {
		_, m, err := find(ctx, batch.Tx.SQL, merchant, id)
		if err != nil {
			return err
		}
		expiresAt := cmp.Or(m.ExpiresAt, batch.ExpiresAt)
		expired := !expiresAt.IsZero() && !batch.Tx.Now.Before(expiresAt)
		switch {
		case m.State == messaging.Sending || !m.CanTransitionTo(messaging.Pending):
			return errNoResend.New(problem.State(m.State.String()))
		case m.State == messaging.Unknown && !includeUnknown:
			return errMayRepeat.New().WithHint("include_unknown=true resends it")
		case batch.State == messaging.BatchCancelled || expired || m.Recipient == "":
			return errEnded.New()
		}
		if paid := batch.Resend(&m); !paid {
			return ledger.ErrFunds.New()
		}
		return nil
	})
	if err != nil {
		return Message{}, db.OrElse(err, errNotFound.New())
	}
	return s.Get(ctx, merchant, id)
}
