// Package message sends single messages, and reads the ledger as a log.
package message

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/delivery/books"
	"github.com/hongyan-sms/hongyan/internal/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/delivery/template"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/ledger"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/sms"
	"github.com/hongyan-sms/hongyan/internal/trace"
)

const keyLifetime = 24 * time.Hour

var errKeyReused = problem.Define(problem.Invalid, "idempotency_key_reused",
	"this key was used in the last 24 hours for a different message", "此幂等键在 24 小时内已用于另一条不同的消息")

// Service sends and finds messages.
type Service struct {
	keeper    *books.Keeper
	templates *template.Service
}

// New returns the service.
func New(keeper *books.Keeper, templates *template.Service) *Service {
	return &Service{keeper: keeper, templates: templates}
}

// Request asks for one message.
type Request struct {
	Phone     phone.Number
	Template  ident.ID
	Variables map[string]string
}

// Send enters one message into the ledger. A key that was used before gives that message again. The send window is
// in the given zone.
func (s *Service) Send(ctx context.Context, merchant ident.Merchant, zone, key string, request Request) (Message, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return Message{}, err
	}
	keyDigest, bodyDigest := s.keeper.Keys.Digest("idempotency key", key), s.keeper.Keys.Digest("idempotency body", string(body))
	// A repeat gets its message even if the template has gone since, so this error waits until the key is looked at.
	filled, unfilled := s.templates.Fill(ctx, merchant, request.Template, request.Phone, request.Variables)

	var id ledger.MessageID
	err = s.keeper.Write(ctx, merchant, func(b *books.Books) error {
		if key != "" {
			use, err := store.GetKeyUse(ctx, b.Tx, merchant, keyDigest, b.Now.Add(-keyLifetime))
			if err == nil && !bytes.Equal(use.BodyDigest, bodyDigest) {
				return errKeyReused.New().At("Idempotency-Key")
			}
			if id = use.Message; !errors.Is(err, db.ErrNoRows) {
				return err
			}
		}
		if unfilled != nil {
			return problem.In("template_id", unfilled)
		}
		if id, err = enter(ctx, b, merchant, zone, filled); err != nil || key == "" {
			return err
		}
		return store.SaveKeyUse(ctx, b.Tx, merchant, keyDigest, store.KeyUse{BodyDigest: bodyDigest, Message: id}, b.Now)
	})
	if err != nil {
		return Message{}, err
	}
	return s.Get(ctx, merchant, id)
}

func enter(ctx context.Context, b *books.Books, merchant ident.Merchant, zone string, filled template.Filled) (ledger.MessageID, error) {
	batch, err := todaysBatch(ctx, b, merchant, zone, filled.Version)
	if err != nil {
		return ledger.MessageID{}, err
	}
	// The seq must pass every earlier one even if this node's clock is behind, or the dispatcher would not reach it.
	m := books.NewMessage(filled.Wording, filled.To, max(int64(ident.New()), batch.Newest()+1), b.Now)
	m.TraceID = trace.ID(ctx)
	return ledger.MessageID{Batch: batch.ID, Seq: m.Seq}, batch.Add(ctx, []ledger.Message{m})
}

var lanes = map[sms.Kind]store.Lane{sms.Code: store.CodeLane, sms.Notice: store.NoticeLane, sms.Marketing: store.BulkLane}

func todaysBatch(ctx context.Context, b *books.Books, merchant ident.Merchant, zone string, version store.Version) (*books.Batch, error) {
	rehearsal, err := channel.Choose(ctx, b.Tx, merchant, nil)
	if err != nil {
		return nil, err
	}
	id, err := store.BatchOfSingles(ctx, b.Tx, merchant, version.ID, rehearsal, b.Now.Truncate(24*time.Hour))
	if errors.Is(err, db.ErrNoRows) {
		return b.AddBatch(ctx, store.Batch{
			ID: ident.New(), Merchant: merchant, Version: version, Lane: lanes[version.Kind], Sandbox: rehearsal,
			Timezone: zone, State: ledger.BatchOpen,
		})
	}
	if err != nil {
		return nil, err
	}
	return b.Batch(ctx, merchant, id)
}

// ForgetOldKeys removes the idempotency keys that have run out.
func (s *Service) ForgetOldKeys(ctx context.Context) error {
	return store.DeleteKeyUses(ctx, s.keeper.DB, s.keeper.Now().Add(-keyLifetime))
}
