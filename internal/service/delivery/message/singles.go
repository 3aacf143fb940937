package message

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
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

// single is one request for a message, as an item of a grouped commit.
type single struct {
	// batch has the settings of the daily batch that the message belongs in.
	batch   store.Batch
	filled  template.Filled
	traceID string
	// The digests are nil if the request has no idempotency key.
	keyDigest, bodyDigest []byte
	// These refuse only a new message. A repeat gets its message even if the template has been deleted since.
	fillErr, admitErr error

	singleResult
}

// singleResult has one of its fields set.
type singleResult struct {
	added    Message
	repeatOf messaging.MessageID
	refusal  error
}

// singleGroup is one transaction that adds many single messages.
type singleGroup struct {
	routes *route.Reader
	keys   map[ident.Merchant]*idempotencyKeys
}

func singleSteps(ctx context.Context, items []*single) ledger.Steps {
	var g singleGroup
	return ledger.Steps{
		Reads: func(tx *ledger.Tx) []func() error { return g.reads(ctx, tx, items) },
		Write: func(tx *ledger.Tx) error {
			for _, item := range items {
				result, err := g.add(ctx, tx, item)
				if err != nil {
					return err
				}
				item.singleResult = result
			}
			for _, keys := range g.keys {
				if err := keys.save(ctx, tx); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

func (g *singleGroup) reads(ctx context.Context, tx *ledger.Tx, items []*single) (reads []func() error) {
	g.routes = route.NewReader()
	g.keys = map[ident.Merchant]*idempotencyKeys{}
	versions := map[ident.ID]bool{}
	for _, item := range items {
		merchant, version := item.batch.Merchant, item.batch.Version.ID
		if g.keys[merchant] == nil {
			keys := &idempotencyKeys{merchant: merchant}
			g.keys[merchant] = keys
			reads = append(reads, func() error { return keys.read(ctx, tx) })
		}
		g.keys[merchant].want(item.keyDigest)
		if item.fillErr == nil && !versions[version] {
			versions[version] = true
			reads = append(reads, g.routes.Reads(ctx, tx.SQL, merchant, version)...)
			reads = append(reads, func() error { return tx.ReadDailyBatches(ctx, &item.batch) })
		}
	}
	return reads
}

// add adds one message, unless it is a repeat or is refused. An error fails the whole transaction.
func (g *singleGroup) add(ctx context.Context, tx *ledger.Tx, item *single) (singleResult, error) {
	keys := g.keys[item.batch.Merchant]
	if use, used := keys.find(item.keyDigest); used {
		if !bytes.Equal(use.BodyDigest, item.bodyDigest) {
			return singleResult{refusal: errKeyReused.New().At("Idempotency-Key")}, nil
		}
		return singleResult{repeatOf: use.Message}, nil
	}
	wanted, m, refusal := g.prepare(tx, item)
	if refusal != nil {
		return singleResult{refusal: refusal}, nil //nolint:nilerr // A refusal changes nothing, so the others go on.
	}
	batch, err := tx.DailyBatch(ctx, wanted)
	if err != nil {
		return singleResult{}, err
	}
	m.Seq = batch.NewSeq()
	if err := batch.Add(m); err != nil {
		return singleResult{}, fmt.Errorf("add message: %w", err)
	}
	keys.use(store.KeyUse{KeyDigest: item.keyDigest, BodyDigest: item.bodyDigest, Message: messaging.MessageID{Batch: batch.ID, Seq: m.Seq}})
	return singleResult{added: view{batch.Batch, item.filled.Wording}.present(m)}, nil
}

// prepare returns a request's message and the settings of its batch, or why it is refused. It changes nothing.
func (g *singleGroup) prepare(tx *ledger.Tx, item *single) (wanted store.Batch, m messaging.Message, refusal error) {
	if item.fillErr != nil {
		return wanted, m, item.fillErr
	}
	wanted = item.batch
	if err := g.routes.Options(&wanted).Choose(&wanted); err != nil {
		return wanted, m, err
	}
	m = ledger.NewMessage(item.filled.Wording, item.filled.To, 0, tx.Now)
	m.TraceID = item.traceID
	if item.filled.Validity > 0 {
		m.ExpiresAt = tx.Now.Add(item.filled.Validity)
	}

	account := tx.Account(wanted.Merchant)
	unpaid := !wanted.Sandbox && wanted.Tariff.Reserve.Times(m.Parts) > account.Balance
	if unpaid && wanted.HasOwnChannel {
		route.UseOwnChannelsOnly(&wanted)
		unpaid = false
	}
	if err := checkQuota(&wanted, account, tx.Now); err != nil {
		return wanted, m, err
	}
	if unpaid && m.State == messaging.Pending {
		return wanted, m, ledger.ErrFunds.New()
	}
	return wanted, m, item.admitErr
}

func checkQuota(batch *store.Batch, account *store.Account, now time.Time) error {
	location := ledger.Zone(batch.Timezone)
	quota := account.Quota.On(now.In(location))
	if !batch.Metered() || quota.Left() > 0 {
		return nil
	}
	return errQuota.New(quota.Daily).After(quota.NextDay(location).Sub(now))
}
