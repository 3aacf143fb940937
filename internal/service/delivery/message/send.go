// Package message adds single messages, notifications and test messages to the ledger, and reads the ledger as the
// message log: it lists, searches and exports messages, and feeds the search index and the saved log in the file store.
package message

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

var (
	errKeyReused = problem.Define(problem.Invalid, "idempotency_key_reused",
		"this key was used in the last 24 hours for a different message", "此幂等键在 24 小时内已用于另一条不同的消息")
	errQuota = problem.Define(problem.TooMany, "daily_quota",
		"the merchant has sent its %d messages for today; codes still go out", "商户今日的 %d 条发送配额已用完，验证码不受影响")
)

// Admit returns an error if a number has had too many single messages. The request is a digest of the idempotency key
// and the body, or nil without a key. Of the same requests within a minute all are admitted, and only the first counts.
//
// The undo is never nil, and takes back what its call has counted. The request that counted may lose the race to one that
// did not, so a repeat is undone only if its key was used before the call. A repeat that is older than a minute may be
// refused, so the key is checked before the refusal is returned.
type Admit func(ctx context.Context, merchant ident.Merchant, to phone.Number, kind sms.Kind, request []byte) (undo func(), err error)

// Service sends and finds messages.
type Service struct {
	ledger    *ledger.Ledger
	templates *template.Service
	channels  *channel.Service
	inboxOf   func(store.Channel) provider.Inbox
	admit     Admit
}

// New returns the service. If admit is nil, a number may get any number of messages.
func New(ledger *ledger.Ledger, templates *template.Service, channels *channel.Service, inboxOf func(store.Channel) provider.Inbox, admit Admit) *Service {
	return &Service{ledger: ledger, templates: templates, channels: channels, inboxOf: inboxOf, admit: admit}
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
	body, err := json.Marshal(request)
	if err != nil {
		return Message{}, err
	}
	keyDigest := s.ledger.Keys.Digest("idempotency key", key)
	bodyDigest := s.ledger.Keys.Digest("idempotency body", string(body))
	// A repeat gets its message even if the template has been deleted since, so fillErr waits until the key is checked.
	filled, fillErr := s.templates.Fill(ctx, merchant, request.Template, request.Phone, request.Variables)

	var id messaging.MessageID
	err = s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) (err error) {
		if key != "" {
			use, used, err := findKeyUse(ctx, tx, merchant, keyDigest)
			if err != nil {
				return err
			}
			if used && !bytes.Equal(use.BodyDigest, bodyDigest) {
				return errKeyReused.New().At("Idempotency-Key")
			}
			if used {
				id = use.Message
				return nil
			}
		}
		if fillErr != nil {
			return problem.In("template_id", fillErr)
		}
		id, err = s.addMessage(ctx, tx, merchant, zone, filled, request.Channels)
		if err != nil || key == "" {
			return err
		}
		return store.SaveKeyUse(ctx, tx.SQL, merchant, keyDigest, store.KeyUse{BodyDigest: bodyDigest, Message: id}, tx.Now)
	})
	if err != nil {
		return Message{}, err
	}
	return s.Get(ctx, merchant, id)
}

func (s *Service) addMessage(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, zone string, filled template.Filled, channels []ident.ID) (id messaging.MessageID, err error) {
	wanted := store.Batch{Merchant: merchant, Kind: policy.SingleBatch, Source: filled.Version.Template, Version: filled.Version, Timezone: zone, Channels: channels}
	if err := route.Choose(ctx, tx.SQL, &wanted); err != nil {
		return id, err
	}
	m := ledger.NewMessage(filled.Wording, filled.To, 0, tx.Now)
	account := tx.Account(merchant)
	if wanted.HasOwnChannel && wanted.Tariff.Reserve.Times(m.Parts) > account.Balance {
		route.UseOwnChannelsOnly(&wanted)
	}
	location := ledger.Zone(zone)
	if quota := account.Quota.On(tx.Now.In(location)); wanted.Metered() && quota.Left() == 0 {
		nextDay := quota.Day.In(location).AddDate(0, 0, 1)
		return id, errQuota.New(quota.Daily).After(nextDay.Sub(tx.Now))
	}

	batch, err := tx.DailyBatch(ctx, wanted)
	if err != nil {
		return id, err
	}
	m.Seq = batch.NewSeq()
	m.TraceID = trace.ID(ctx)
	if filled.Validity > 0 {
		m.ExpiresAt = tx.Now.Add(filled.Validity)
	}
	if err := batch.Add(ctx, []messaging.Message{m}); err != nil {
		return id, err
	}
	// Admission comes last, so that a message which is refused for another reason does not count against its number.
	if s.admit != nil {
		if _, err := s.admit(ctx, merchant, filled.To.Phone, filled.Version.Kind, nil); err != nil {
			return id, err
		}
	}
	return messaging.MessageID{Batch: batch.ID, Seq: m.Seq}, nil
}
