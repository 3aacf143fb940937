// Package batch is the delivery service's side of a campaign. It quotes and preflights a launch, stages its audience,
// applies its commands and returns its progress. It also keeps the holds that stop sending. Every call is safe to
// repeat. Nothing is sent from a batch until a command opens it.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const renderChunkSize = 500

var errLaunchOver = problem.Define(problem.Conflict, "launch_over", "this launch has been decided or given up", "本次启动已完成或已放弃")

// Service manages campaigns' batches.
type Service struct {
	ledger   *ledger.Ledger
	channels *channel.Service
	log      *slog.Logger
}

// New returns the service.
func New(ledger *ledger.Ledger, channels *channel.Service, log *slog.Logger) *Service {
	return &Service{ledger: ledger, channels: channels, log: log}
}

// Begin creates a batch in the staging state. It fails if the launch has already been decided or given up.
func (s *Service) Begin(ctx context.Context, merchant ident.Merchant, launch messaging.Launch) error {
	defer failpoint.Reach("batch.begun")
	return s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		batch, err := tx.Batch(ctx, merchant, launch.Batch)
		if errors.Is(err, db.ErrNoRows) {
			batch, err = createBatch(ctx, tx, merchant, launch)
		}
		if err != nil {
			return err
		}
		_, err = stagingWording(batch.Batch)
		return err
	})
}

func createBatch(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, launch messaging.Launch) (*ledger.Batch, error) {
	fresh, err := newBatch(ctx, tx.SQL, merchant, launch.SendOptions)
	if err != nil {
		return nil, err
	}
	fresh.ID = launch.Batch
	fresh.Source = launch.Campaign
	fresh.TraceID = trace.ID(ctx)
	fresh.ExpiresAt = launch.ExpiresAt
	fresh.State = messaging.BatchStaging
	if err := store.HoldIfOld(ctx, tx.SQL, launch.Batch, cmp.Or(launch.CopyOf, launch.Campaign)); err != nil {
		return nil, fmt.Errorf("apply old-copy hold: %w", err)
	}
	return tx.AddBatch(ctx, fresh)
}

// stagingWording returns the parsed text of a batch, or a problem if the batch is no longer staging.
func stagingWording(batch *store.Batch) (*sms.Template, error) {
	if batch.State != messaging.BatchStaging {
		return nil, errLaunchOver.New()
	}
	return batch.Version.Parse()
}

// Stage adds a page of recipients to a staging batch, and reserves their cost. Offset is how many recipients come
// before the page. A page that is already staged is ignored.
func (s *Service) Stage(ctx context.Context, merchant ident.Merchant, id ident.ID, offset int64, recipients []sms.Recipient) error {
	stored, err := store.GetBatch(ctx, s.ledger.DB, merchant, id)
	if err != nil {
		return fmt.Errorf("read batch: %w", err)
	}
	wording, err := stagingWording(&stored)
	if err != nil {
		return err
	}
	// The slow work comes before the transaction, which keeps other writers waiting.
	messages := renderMessages(wording, recipients, offset, stored.CreatedAt)
	if err := s.suppressUnsendable(ctx, stored, messages); err != nil {
		return err
	}
	defer failpoint.Reach("batch.staged")
	return s.ledger.WriteBatch(ctx, merchant, id, func(batch *ledger.Batch) error {
		switch {
		case batch.State != messaging.BatchStaging:
			return errLaunchOver.New()
		case batch.LastSeq >= offset+int64(len(messages)):
			return nil
		case batch.LastSeq != offset:
			return fmt.Errorf("a page after %d recipients does not follow the %d staged", offset, batch.LastSeq)
		}
		if err := s.cancelErased(ctx, batch, messages); err != nil {
			return fmt.Errorf("check for erasures: %w", err)
		}
		return batch.Add(messages...)
	})
}

// renderMessages makes the messages for a page of recipients, on several goroutines.
func renderMessages(wording *sms.Template, recipients []sms.Recipient, offset int64, at time.Time) []messaging.Message {
	messages := make([]messaging.Message, len(recipients))
	var workers sync.WaitGroup
	for first := 0; first < len(recipients); first += renderChunkSize {
		workers.Go(func() {
			for i := first; i < min(first+renderChunkSize, len(recipients)); i++ {
				messages[i] = ledger.NewMessage(wording, recipients[i], offset+int64(i)+1, at)
			}
		})
	}
	workers.Wait()
	return messages
}

// cancelErased cancels, and strips of their data, the messages to customers who were erased since the batch was begun.
func (s *Service) cancelErased(ctx context.Context, batch *ledger.Batch, messages []messaging.Message) error {
	erased, err := store.StagingErasures(ctx, batch.Tx.SQL, batch.Batch)
	if err != nil || len(erased) == 0 {
		return err
	}
	for i, m := range messages {
		if slices.Contains(erased, string(s.ledger.Digest(batch.Merchant, m.Recipient))) {
			messages[i] = messaging.Message{Seq: m.Seq, Status: m.To(messaging.Cancelled, messaging.Erased, "")}
		}
	}
	return nil
}

// suppressUnsendable suppresses the messages of a paid batch that would not be sent, so that the wallet need not cover
// them. In a free batch they stay pending, since they may pass the checks by the time that their turn comes.
func (s *Service) suppressUnsendable(ctx context.Context, batch store.Batch, messages []messaging.Message) error {
	if batch.Tariff.Reserve == 0 {
		return nil
	}
	batch.State = messaging.BatchOpen
	state, err := s.loadSendState(ctx, &batch, s.ledger.Now())
	if err != nil {
		return err
	}
	predictions, err := s.predict(ctx, batch.Merchant, state, messages)
	if err != nil {
		return err
	}
	for i, predicted := range predictions {
		if m := &messages[i]; predicted.final && m.State == messaging.Pending {
			m.Status = m.To(messaging.Suppressed, predicted.Reason, predicted.Code)
		}
	}
	return nil
}
