// Package message adds single messages, notifications and test messages to the ledger, and reads the ledger as the
// message log: it lists, searches and exports messages, and feeds the search index and the saved log in the file store.
package message

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

// Admit counts a single message against its number, or returns an error if the number has had too many. A request that
// it has just admitted is admitted again, and counted once.
type Admit func(ctx context.Context, merchant ident.Merchant, to phone.Number, kind sms.Kind, request []byte) (undo func(), err error)

// Service sends and finds messages.
type Service struct {
	ledger    *ledger.Ledger
	templates *template.Service
	channels  *channel.Service
	inboxOf   func(store.Channel) provider.Inbox
	admit     Admit
	singles   *ledger.Group[*single]
}

// New returns the service. If admit is nil, a number may get any number of messages.
func New(l *ledger.Ledger, templates *template.Service, channels *channel.Service, inboxOf func(store.Channel) provider.Inbox, admit Admit) *Service {
	return &Service{
		ledger: l, templates: templates, channels: channels, inboxOf: inboxOf, admit: admit,
		singles: &ledger.Group[*single]{Ledger: l, Steps: singleSteps},
	}
}

// Request asks for one message.
type Request struct {
	Phone     phone.Number
	Template  ident.ID
	Variables map[string]string
	// Channels is empty to allow all of the merchant's channels.
	Channels []ident.ID `json:",omitempty"`
}

// Send adds one message to the ledger. An idempotency key that was used in the last 24 hours returns the message that
// it was used for. The send window and the daily quota go by the given zone.
func (s *Service) Send(ctx context.Context, merchant ident.Merchant, zone, key string, request Request) (Message, error) {
	item := &single{traceID: trace.ID(ctx)}
	if key != "" {
		body, err := json.Marshal(request)
		if err != nil {
			return Message{}, err
		}
		item.keyDigest = s.ledger.Keys.Digest("idempotency key", key)
		item.bodyDigest = s.ledger.Keys.Digest("idempotency body", string(body))
	}
	filled, err := s.templates.Fill(ctx, merchant, request.Template, request.Phone, request.Variables)
	item.filled = filled
	item.batch = store.Batch{
		Merchant: merchant, Kind: policy.SingleBatch, Source: request.Template, Version: filled.Version, Timezone: zone, Channels: request.Channels,
	}
	undo, admittedAt := func() {}, ident.New()
	if err != nil {
		item.fillErr = problem.In("template_id", err)
	} else if s.admit != nil { // It may call Redis, which must not happen under the merchant's lock.
		undo, item.admitErr = s.admit(ctx, merchant, filled.To.Phone, filled.Version.Kind, slices.Concat(item.keyDigest, item.bodyDigest))
	}

	err = s.singles.Submit(ctx, ledger.Item[*single]{Value: item, Merchants: []ident.Merchant{merchant}, Urgent: filled.Version.Kind == sms.Code})
	// Only a new message counts against its number. A repeat of one that was added meanwhile may hold its only count.
	switch {
	case errors.Is(err, db.ErrCommit):
		return Message{}, err
	case err != nil || item.refusal != nil:
		undo()
		return Message{}, cmp.Or(err, item.refusal)
	case item.added.ID != "":
		return item.added, nil
	case ident.ID(item.repeatOf.Seq) < admittedAt:
		undo()
	}
	return s.Get(ctx, merchant, item.repeatOf)
}
