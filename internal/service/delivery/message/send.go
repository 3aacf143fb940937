// Package message sends single messages, and reads the ledger as a log.
package message

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

const idempotencyKeyTTL = 24 * time.Hour

var (
	errKeyReused = problem.Define(problem.Invalid, "idempotency_key_reused",
		"this key was used in the last 24 hours for a different message", "此幂等键在 24 小时内已用于另一条不同的消息")
	errQuota = problem.Define(problem.TooMany, "daily_quota",
		"the merchant has sent its %d messages for today; codes still go out", "商户今日的 %d 条发送配额已用完，验证码不受影响")
)

// Admit refuses a single message to a number that has had too many.
type Admit func(ctx context.Context, merchant ident.Merchant, to phone.Number, kind sms.Kind) error

// Service sends and finds messages.
type Service struct {
	ledger    *ledger.Ledger
	templates *template.Service
	channels  *channel.Service
	inboxOf   func(store.Channel) provider.Inbox
	admit     Admit
}

// New returns the service. With no admit, a number may get any amount of messages.
func New(ledger *ledger.Ledger, templates *template.Service, channels *channel.Service, inboxOf func(store.Channel) provider.Inbox, admit Admit) *Service {
	return &Service{ledger: ledger, templates: templates, channels: channels, inboxOf: inboxOf, admit: admit}
}

// Request asks for one message.
type Request struct {
	Phone     phone.Number
	Template  ident.ID
	Variables map[string]string
	// Channels is empty for all of the merchant's.
	Channels []ident.ID `json:",omitempty"`
}

// Send enters one message into the ledger. A key that was used before gives that message again. The send window is
// in the given zone.
func (s *Service) Send(ctx context.Context, merchant ident.Merchant, zone, key string, request Request) (Message, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return Message{}, err
	}
	keyDigest, bodyDigest := s.ledger.Keys.Digest("idempotency key", key), s.ledger.Keys.Digest("idempotency body", string(body))
	// A repeat gets its message even if the template has gone since, so this error waits until the key is looked at.
	filled, fillErr := s.templates.Fill(ctx, merchant, request.Template, request.Phone, request.Variables)

	var id messaging.MessageID
	err = s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		if key != "" {
			use, err := store.GetKeyUse(ctx, tx.SQL, merchant, keyDigest, tx.Now.Add(-idempotencyKeyTTL))
			if err == nil && !bytes.Equal(use.BodyDigest, bodyDigest) {
				return errKeyReused.New().At("Idempotency-Key")
			}
			if id = use.Message; !errors.Is(err, db.ErrNoRows) {
				return err
			}
		}
		if fillErr != nil {
			return problem.In("template_id", fillErr)
		}
		if id, err = s.addMessage(ctx, tx, merchant, zone, filled, request.Channels); err != nil || key == "" {
			return err
		}
		return store.SaveKeyUse(ctx, tx.SQL, merchant, keyDigest, store.KeyUse{BodyDigest: bodyDigest, Message: id}, tx.Now)
	})
	if err != nil {
		return Message{}, err
	}
	return s.Get(ctx, merchant, id)
}

var lanes = map[sms.Kind]store.Lane{sms.Code: store.CodeLane, sms.Notice: store.NoticeLane, sms.Marketing: store.BulkLane}

func (s *Service) addMessage(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, zone string, filled template.Filled, channels []ident.ID) (id messaging.MessageID, err error) {
	wanted := store.Batch{Merchant: merchant, Version: filled.Version, Lane: lanes[filled.Version.Kind], Timezone: zone, Channels: channels}
	if err := route.Choose(ctx, tx.SQL, &wanted); err != nil {
		return id, err
	}
	m, account := ledger.NewMessage(filled.Wording, filled.To, 0, tx.Now), tx.Account(merchant)
	if wanted.HasOwnChannel && wanted.Tariff.Reserve.Times(m.Parts) > account.Balance {
		route.UseOwnChannelsOnly(&wanted)
	}
	if quota := account.Quota.On(tx.Now.In(ledger.Zone(zone))); wanted.Metered() && quota.Left() == 0 {
		return id, errQuota.New(quota.Daily).After(quota.Day.In(ledger.Zone(zone)).AddDate(0, 0, 1).Sub(tx.Now))
	}
	batch, err := tx.DailyBatch(ctx, wanted)
	if err != nil {
		return id, err
	}
	if m.Seq, m.TraceID = batch.NewSeq(), trace.ID(ctx); filled.Validity > 0 {
		m.ExpiresAt = tx.Now.Add(filled.Validity)
	}
	if err := batch.Add(ctx, []messaging.Message{m}); err != nil || s.admit == nil {
		return messaging.MessageID{Batch: batch.ID, Seq: m.Seq}, err
	}
	// It comes last, so that a message which is refused for another reason uses up nothing of its number's windows.
	return messaging.MessageID{Batch: batch.ID, Seq: m.Seq}, s.admit(ctx, merchant, filled.To.Phone, filled.Version.Kind)
}

// ForgetOldKeys removes the idempotency keys that have run out.
func (s *Service) ForgetOldKeys(ctx context.Context) error {
	return store.DeleteKeyUses(ctx, s.ledger.DB, s.ledger.Now().Add(-idempotencyKeyTTL))
}
